"""Questions that people and agents ask of the journal."""

from __future__ import annotations

import os

from waypost.base import db
from waypost.base.budget import clamp, counted, one_line
from waypost.base.clock import stamp
from waypost.base.result import Listing, Result
from waypost.base.words import match_expression
from waypost.clients.events import Event
from waypost.journal.store import Journal

_CHARACTERS_PER_TOKEN = 4
_BOOKKEEPING = ("transcript", "head", "new")
_ACTIVITY = "kind NOT IN ('start', 'running', 'shown', 'end')"


class Entry(Result):
    time: str
    client: str
    session: str
    kind: str
    text: str
    exit: int | None
    output: str

    def render(self) -> str:
        label = "done (unreviewed)" if self.kind == "done" and self.client != "person" else self.kind
        outcome = f" -> exit {self.exit}: {one_line(self.output, 160)}" if self.exit else ""
        return f"{self.time}  {self.client}  {label}: {one_line(self.text, 400)}{outcome}"


class Stats(Result):
    events: int
    sessions: int
    tasks: int
    bytes: int
    oldest: str | None
    by_client: dict[str, int]
    by_kind: dict[str, int]

    def render(self) -> str:
        totals = ", ".join(map(counted, (self.events, self.sessions, self.tasks), ("event", "session", "task")))
        lines = [f"{totals}; {self.bytes / 1e6:.1f} MB" + (f"; since {self.oldest}" if self.oldest else "")]
        for counts in filter(None, (self.by_client, self.by_kind)):
            lines.append(", ".join(f"{name} {count:,}" for name, count in counts.items()))
        return "\n".join(lines)


class Spending(Result):
    what: str
    times: int
    characters: int
    estimated_tokens: int

    def render(self) -> str:
        size = f"{counted(self.characters, 'character')} (about {counted(self.estimated_tokens, 'token')})"
        return f"{self.what}: {counted(self.times, 'time')}, {size}"


def search(journal: Journal, query: str, offset: int, limit: int) -> Listing:
    """Entries with every word, the newest first."""
    expression = match_expression(query, "AND")
    if not expression:
        return Listing([])
    matching = "FROM event_words WHERE event_words MATCH ?"
    newest = f"WHERE id IN (SELECT rowid {matching} ORDER BY rowid DESC LIMIT ? OFFSET ?) ORDER BY at DESC"
    return _page(journal, newest, matching, [expression], offset, limit)


def recent(journal: Journal, offset: int, limit: int) -> Listing:
    """The oldest of them first."""
    newest = _newest(journal, f"worktree = ? AND {_ACTIVITY}", [journal.project.worktree], offset, limit)
    return Listing(newest.results[::-1], newest.omitted)


def summaries(journal: Journal, offset: int, limit: int) -> Listing:
    return _newest(journal, "kind = 'done'", [], offset, limit)


def latest_of(journal: Journal, session: str, limit: int) -> list[Entry]:
    found = journal.events(f"WHERE session = ? AND {_ACTIVITY} ORDER BY at DESC LIMIT ?", session, limit)
    return [_entry(event) for _, event in found]


def stats(journal: Journal) -> Stats:
    counts = db.rows(journal.db, "SELECT kind, client, count(*) FROM events GROUP BY kind, client ORDER BY 3 DESC")
    by_kind: dict[str, int] = {}
    by_client: dict[str, int] = {}
    for kind, client, count in counts:
        by_kind[kind] = by_kind.get(kind, 0) + count
        by_client[client] = by_client.get(client, 0) + count
    sessions, tasks = (db.value(journal.db, f"SELECT count(*) FROM {table}") for table in ("sessions", "tasks"))
    size = sum(os.path.getsize(path) for path in (journal.path, f"{journal.path}-wal") if os.path.exists(path))
    oldest = db.value(journal.db, "SELECT min(at) FROM events")
    return Stats(sum(by_kind.values()), sessions, tasks, size, oldest and stamp(oldest), by_client, by_kind)


def spending(journal: Journal, session: str) -> Listing:
    """Characters are counted exactly. Tokens depend on each vendor's tokenizer, so they are an estimate."""
    query = """
        SELECT rest ->> 'text', count(*), sum(rest ->> '$.data.characters') FROM events
        WHERE kind = 'shown' AND substr(session, 1, length(?1)) = ?1 GROUP BY 1 ORDER BY 3 DESC
    """
    found = db.rows(journal.db, query, session)
    return Listing([Spending(what, times, size, size // _CHARACTERS_PER_TOKEN) for what, times, size in found])


def _newest(journal: Journal, condition: str, values: list[str], offset: int, limit: int) -> Listing:
    newest = f"WHERE {condition} ORDER BY at DESC LIMIT ? OFFSET ?"
    return _page(journal, newest, f"FROM events WHERE {condition}", values, offset, limit)


def _page(journal: Journal, page: str, whole: str, values: list[str], offset: int, limit: int) -> Listing:
    found = journal.events(page, *values, clamp(limit), max(offset, 0))
    total = db.value(journal.db, f"SELECT count(*) {whole}", *values)
    return Listing([_entry(event) for _, event in found], max(total - max(offset, 0) - len(found), 0))


def _entry(event: Event) -> Entry:
    text = event.text or ", ".join(event.paths) or _describe(event.data)
    return Entry(stamp(event.at), event.client, event.session, event.kind, text, event.exit, event.output)


def _describe(value: object) -> str:
    if isinstance(value, dict) and "status" in value:
        return f"{value['text'] or 'step ' + value['id']} ({value['status'] or 'pending'})"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_describe(item)}" for key, item in value.items() if item and key not in _BOOKKEEPING)
    return ", ".join(map(_describe, value)) if isinstance(value, list) else str(value)
