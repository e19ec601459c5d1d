"""`.lex/`, and `.dmag/`, which is the same under another name."""

from __future__ import annotations

import os
import re

from waypost.base.record import Record
from waypost.importing.claims import add_proposal
from waypost.importing.history import Work, add_summary, add_task
from waypost.importing.pages import add_page
from waypost.importing.store import Store, stem
from waypost.jobs.documents import Part, parts_of

_REASONS = {
    "index.md": "It only lists the pages, as `waypost page` does.",
    "*.db *.db-wal *.db-shm links.json": "It is an index, and Waypost builds its own.",
    "audit.log": "It logs edits; git and the sessions have what they were.",
    "agent.json config.json": "These are the other tool's settings. See `waypost config`.",
    "ignore": "Copy the lines that you want to .waypost/ignore.",
    "agents.md claude.md gemini.md antigravity.md": "It tells agents how to use the other tool.",
    "skills": "They drive the other tool. `waypost skills list` shows Waypost's own.",
    "in out tasks live.json server.json token-ledger.json": "It is the state of a running tool.",
    "trash snapshots": "These are backups. Restore what you need with the other tool.",
    "docs": "It is a cache of other projects' docs.",
}
_ENTRY_KINDS = {"mistakes": "gotcha", "patterns": "convention"}
_BOOKKEEPING = ("when", "auto_captured", "promoted_from", "file")
_FIELD = re.compile(r"(?:[-*] )?\**(\w[\w ]{0,20})\**:\**(?: +(.*))?$")
_UNFILLED = re.compile(r"(?:[-*] ?)?(?:[\w /]{1,30}: ?)?(?:\(.*\)|[A-Z]+(?:_[A-Z]+)+(?: passing)?|YYYY-MM-DD.*|`{3}|)")


class _Fields(Record):
    values: dict[str, str]
    prose: list[str]


def read(store: Store) -> None:
    for path in store.entries(store.find("pages"), ".md"):
        with store.reading(path):
            _page(store, path)
    if wip := store.find("wip.md"):
        with store.reading(wip):
            _work_in_progress(store, wip)
    if status := store.find("status.md"):
        with store.reading(status):
            _status(store, status)
    sessions = store.find("sessions")
    for path in store.entries(sessions, ".md") + store.entries(sessions and store.find("archive", sessions), ".md"):
        with store.reading(path):
            add_summary(store, path, store.text(path))
    store.report_the_rest(_REASONS)


def _page(store: Store, path: str) -> None:
    text, name = store.text(path), stem(path).lower()
    # These speak to lex: how to write an entry, and which of its skills' overlays to load.
    body = re.sub(r"(?ms)^<!-- Format:.*?-->\n*|^## Stack Overlay$.*?(?=^#|\Z)", "", text)
    parts = parts_of(body)
    filled = [line for part in parts for line in part.lines if not _UNFILLED.fullmatch(line)]
    has_only_its_lead = "<!-- Format:" in text and len(filled) == 1 and len(parts) == 2 and not parts[1].items
    if not filled or has_only_its_lead:
        return store.leave(path, "Nothing is filled in.")
    for part in parts_of(text) if name in _ENTRY_KINDS else ():
        if part.level == 2 and part.lines:
            _entry(store, f"{path}#L{part.line}", part, _ENTRY_KINDS[name])
    return add_page(store, path, name, body)


def _entry(store: Store, source: str, part: Part, kind: str) -> None:
    """Agents write these and nobody reviews them, so each is only proposed."""
    fields, title = _fields(part.lines), re.sub(r"^\d+\.\s*", "", part.title)
    if "auto_captured" in fields.values and fields.values.get("rule", "TODO").startswith("TODO"):
        return store.leave(source, "It was captured automatically and has no lesson, so it is not proposed.")
    said = [
        value if key in ("what", "note") else f"{key.capitalize()}: {value}"
        for key, value in fields.values.items()
        if key not in _BOOKKEEPING and value
    ] + fields.prose
    sentences = [title] * (not any(each.startswith(title) for each in said)) + said
    text = " ".join(each if each[-1] in ".!?:`" else f"{each}." for each in sentences if each)
    places = _paths(store, re.split(r"[,\s]+", f"{fields.values.get('file', '')} {fields.values.get('where', '')}"))
    return add_proposal(store, source, text, kind, places, fields.values.get("when", ""))


def _work_in_progress(store: Store, path: str) -> None:
    parts = parts_of(store.text(path))
    heading = _fields([line for part in parts if part.level < 2 for line in part.lines])
    work = Work(heading.values.get("task", ""), next=heading.values.get("next", ""))
    state = [line for line in heading.prose if not re.match(r"\S+ +\[.?\]", line)]
    for part in parts:
        title, lines = part.title.lower(), [line for line in part.lines if not _UNFILLED.fullmatch(line)]
        steps = [each for each in part.items if each.box is not None or title in ("plan", "steps")]
        work.steps += [f"[{(each.box or ' ').lower()}] {each.text}" for each in steps]
        if title.startswith("files modified"):
            work.edited = _paths(store, [word for each in part.items for word in each.text.split()[:1]])
        elif title.startswith("decision"):
            work.decisions += [each.text for each in part.items] or lines
        elif title.startswith("next"):
            work.next = " ".join(line.lstrip("-* ") for line in lines)
        elif part.level > 1 and lines and not steps and not title.startswith("files read"):
            state += [f"{part.title}:"] * (title != "current state") + lines
    work.state = "\n".join(state)
    if not (work.goal or work.steps or work.state or work.next):
        return store.leave(path, "Nothing is filled in.")
    title = next((part.title for part in parts if part.level == 1 and part.title.lower() != "work in progress"), "")
    work.goal = work.goal or title or (state or work.steps or [work.next])[0]
    return add_task(store, path, work)


def _status(store: Store, path: str) -> None:
    """Its constraints last, so it is a page. Where no work is under way, what it has as next is the task."""
    kept = [line for line in store.text(path).split("\n") if not line.strip() or not _UNFILLED.fullmatch(line.strip())]
    parts = parts_of("\n".join(kept))
    if not any(part.lines for part in parts):
        return store.leave(path, "Nothing is filled in.")
    fields = _fields([line for part in parts if part.level < 2 for line in part.lines]).values
    step = fields.get("next", "")
    if step.lower().strip(".-") not in ("", "none", "n/a") and not any(each.what == "task" for each in store.pieces):
        state = [f"{key}: {fields[key]}" for key in ("phase", "tests", "last_session") if fields.get(key)]
        add_task(store, path, Work(step, state="\n".join(state)))
    return add_page(store, path, "status", "\n".join(kept))


def _fields(lines: list[str]) -> _Fields:
    fields = _Fields({}, [])
    for line in lines:
        if (found := _FIELD.match(line)) and found[1].lower() not in fields.values:
            fields.values[found[1].lower()] = found[2] or ""
        else:
            fields.prose.append(line)
    return fields


def _paths(store: Store, words: list[str]) -> list[str]:
    tried = (word.strip("`:,;()") for word in words if len(word) < 1000)
    paths = (store.project.relative(word) for word in tried if word)
    return [path for path in paths if path and path != "." and os.path.exists(os.path.join(store.project.root, path))]
