"""The project's stored tasks and sessions."""

from __future__ import annotations

import json
import time

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.record import Record
from waypost.handoff.branches import Branches
from waypost.handoff.task import Task
from waypost.journal.store import Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_CONSIDERED = 20


class Session(Record):
    id: str
    client: str
    worktree: str
    task: str = ""
    transcript: str = ""
    hooked_since: float = 0
    """From this moment on, hooks recorded the session, and its transcript has nothing to add."""
    updated: float = 0


class Board:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.project = journal.project
        self.branches = Branches(self.project)
        self.loaded: dict[str, Task] = {}
        """Each task is read once, so that all who change it change the same object."""

    def task(self, key: str) -> Task | None:
        if key not in self.loaded and (state := db.value(self.journal.db, "SELECT state FROM tasks WHERE id = ?", key)):
            self.loaded[key] = Task(**json.loads(state))
        return self.loaded.get(key)

    def session(self, name: str) -> Session | None:
        found = db.rows(self.journal.db, "SELECT * FROM sessions WHERE id = ?", name)
        return Session(*found[0]) if found else None

    def latest_session(self, client: str, since: float) -> Session | None:
        query = "SELECT * FROM sessions WHERE updated > ? AND client = ? AND worktree = ? AND hooked_since"
        found = db.rows(self.journal.db, f"{query} ORDER BY updated DESC LIMIT 1", since, client, self.project.worktree)
        return Session(*found[0]) if found else None

    def task_of(self, name: str) -> Task | None:
        """The task that a session is working on."""
        session = self.session(name)
        return self.task(session.task) if session else None

    def all_named(self, name: str) -> list[Task]:
        """The tasks whose id, or whose session's id, starts so."""
        query = """
            SELECT id FROM tasks WHERE substr(id, 1, length(?1)) = ?1
            UNION SELECT task FROM sessions WHERE lower(substr(id, 1, length(?1))) = ?1 LIMIT 8
        """
        return [task for (key,) in db.rows(self.journal.db, query, name.strip().lower()) if (task := self.task(key))]

    def named(self, name: str) -> Task:
        found = self.all_named(name) if name.strip() else []
        if not found:
            raise Refused(f"no task or session has the id {name[:60]!r}. `waypost status` lists them.")
        if len(found) > 1:
            raise Refused(f"{name!r} could mean the tasks {', '.join(task.id for task in found)}. Give one of those.")
        return found[0]

    def ids_on_branch(self, worktree: str, branch: str) -> list[str]:
        """A branch's tasks, the newest first. With no branch, the worktree's."""
        latest = db.value(self.journal.db, "SELECT max(updated) FROM tasks WHERE worktree = ?", worktree) or 0
        # Once the clock has been set back, only the order of saving says which is newer.
        order = "rowid" if latest > time.time() else "updated"
        query = f"SELECT id, branch, visiting, updated FROM tasks WHERE worktree = ? ORDER BY {order} DESC"
        return [
            key
            for key, home, visiting, updated in db.rows(self.journal.db, query, worktree)
            if branch == visiting or self.branches.is_same(branch, home, updated)
        ]

    def on_branch(self, worktree: str, branch: str) -> list[Task]:
        return [task for key in self.ids_on_branch(worktree, branch)[:_CONSIDERED] if (task := self.task(key))]

    def here(self) -> list[Task]:
        return self.on_branch(self.project.worktree, self.project.branch())

    def save(self, tasks: Iterable[Task], sessions: Iterable[Session] = ()) -> None:
        self.journal.db.executemany(
            "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?)",
            [
                (task.id, task.worktree, task.branch, task.visiting, task.updated, json.dumps(vars(task)))
                for task in tasks
            ],
        )
        self.journal.db.executemany(
            "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)",
            [[getattr(session, name) for name in Session._fields] for session in sessions],
        )

    def delete(self, task: Task) -> None:
        self.journal.db.execute("DELETE FROM tasks WHERE id = ?", (task.id,))
        del self.loaded[task.id]
