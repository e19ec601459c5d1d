"""An agent's plan, as each client's todo tool changes it."""

from __future__ import annotations

import apsw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Step = dict[str, str]
"""`id`, `text` and `status`."""

_MOST_STEPS = 100
_STATUSES = {
    "completed": "done",
    "done": "done",
    "in_progress": "doing",
    "in-progress": "doing",
    "doing": "doing",
    "blocked": "blocked",
}
_DROPPED = ("cancelled", "deleted")
_BOXES = {"[x]": "done", "[>]": "doing", "[~]": "doing", "[ ]": "pending"}
_COPILOT_TABLES = """
CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT, created_at TEXT, updated_at TEXT);
CREATE TABLE todo_deps (todo_id TEXT, depends_on TEXT);
"""
_ROW_ACTIONS = (
    *(apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE),
    *(apsw.SQLITE_READ, apsw.SQLITE_SELECT, apsw.SQLITE_FUNCTION),
)


def changed(plan: list[Step], change: dict[str, Any]) -> list[Step]:
    steps: list[Step] = change.get("steps", plan)
    if "sql" in change:
        steps = _replay(plan, change["sql"])
    elif step := change.get("step"):
        by_id = {old["id"]: old for old in plan}
        by_id[step["id"]] = by_id.get(step["id"], step) | {key: value for key, value in step.items() if value}
        steps = list(by_id.values())
    kept = [step for step in steps if step["text"] and step["status"] not in _DROPPED]
    return [step | {"status": _STATUSES.get(step["status"], "pending")} for step in kept[:_MOST_STEPS]]


def written(lines: list[str]) -> list[Step]:
    """Steps as `checkpoint` takes them: `[x] done`, `[>] under way`, or plain text."""
    steps = []
    for at, line in enumerate(lines):
        line = line.strip().removeprefix("- ")
        status = _BOXES.get(line[:3].lower())
        steps.append({"id": str(at), "text": line[3:].strip() if status else line, "status": status or "pending"})
    return steps


def _replay(plan: list[Step], sql: str) -> list[Step]:
    """Copilot keeps its plan in SQL. The statement runs on a throwaway table, and may only touch rows."""
    db = apsw.Connection(":memory:")
    db.execute(_COPILOT_TABLES)
    db.executemany("INSERT OR REPLACE INTO todos (id, title, status) VALUES (:id, :text, :status)", plan)
    db.limit(apsw.SQLITE_LIMIT_LENGTH, 10_000)
    db.set_progress_handler(lambda: True, 100_000)
    db.authorizer = lambda action, *_: apsw.SQLITE_OK if action in _ROW_ACTIONS else apsw.SQLITE_DENY
    try:
        db.execute(sql).fetchall()
        rows = db.execute("SELECT id, coalesce(title, description, id), status FROM todos").fetchall()
    except apsw.Error:
        return plan
    return [{"id": str(key), "text": str(text), "status": str(status)} for key, text, status in rows]
