"""The journal's database, which takes in the queue whenever it is opened."""

from __future__ import annotations

import json
import os
import time

from waypost.base import db
from waypost.base.files import remove
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.words import searchable
from waypost.clients.events import Event
from waypost.journal.queue import FORMAT, queue_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MIGRATIONS = (
    """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, at REAL NOT NULL, kind TEXT NOT NULL,
        client TEXT NOT NULL, session TEXT NOT NULL, worktree TEXT NOT NULL, rest TEXT NOT NULL
    );
    CREATE INDEX events_by_time ON events (at);
    CREATE INDEX events_by_kind ON events (kind, client);
    CREATE VIRTUAL TABLE event_words USING fts5(words, content='', contentless_delete=1, tokenize='porter unicode61');
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, client TEXT NOT NULL, worktree TEXT NOT NULL, task TEXT NOT NULL,
        transcript TEXT NOT NULL, hooked_since REAL NOT NULL, updated REAL NOT NULL
    );
    CREATE INDEX sessions_by_time ON sessions (updated);
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, worktree TEXT NOT NULL, branch TEXT NOT NULL, visiting TEXT NOT NULL,
        updated REAL NOT NULL, state TEXT NOT NULL
    );
    CREATE INDEX tasks_by_time ON tasks (worktree, updated);
    CREATE TABLE marks (name TEXT PRIMARY KEY, value NOT NULL);
    """,
    "CREATE INDEX events_by_session ON events (session, at)",
)
_COLUMNS = ("at", "kind", "client", "session", "worktree")
_PATIENCE = 1.0


class Journal:
    def __init__(self, project: Project, *, in_memory: bool = False) -> None:
        """With `in_memory`, work on a copy and leave the queue as it is, for when the store is locked or read-only."""
        self.project = project
        self.path = path_of(project)
        self.in_memory = in_memory
        if in_memory:
            self.db = db.scratch_copy(self.path, MIGRATIONS)
        else:
            self.db = db.connect(self.path, MIGRATIONS, patience=_PATIENCE)
        self._take_in_queue()

    def add(self, key: str, event: Event) -> None:
        """Store a digested event, unless its key is there already."""
        rest = {name: value for name, value in vars(event).items() if name not in _COLUMNS and (value or value == 0)}
        self.db.execute(
            f"INSERT OR IGNORE INTO events (key, {', '.join(_COLUMNS)}, rest) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (key, *(getattr(event, name) for name in _COLUMNS), json.dumps(rest)),
        )
        if self.db.changes() and event.kind not in ("start", "running", "shown"):
            words = searchable(" ".join([event.text, event.output, *event.paths, *_texts(event.data)]))
            self.db.execute("INSERT INTO event_words (rowid, words) VALUES (last_insert_rowid(), ?)", (words,))

    def events(self, clause: str, *values: object) -> list[tuple[int, Event]]:
        """The events that an SQL clause selects, with their ids."""
        found = db.rows(self.db, f"SELECT id, rest, {', '.join(_COLUMNS)} FROM events {clause}", *values)
        return [
            (number, Event(**dict(zip(_COLUMNS, columns, strict=True)), **json.loads(rest)))
            for number, rest, *columns in found
        ]

    def merge(self, numbers: list[int], merged: Event) -> None:
        """Put one event in the place of several. It keeps the last one's id, so no task takes it for news."""
        listed, rest = json.dumps(numbers), json.dumps({"text": merged.text})
        with self.db:
            self.db.execute("DELETE FROM event_words WHERE rowid IN (SELECT value FROM json_each(?))", (listed,))
            self.db.execute(
                "DELETE FROM events WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(numbers[:-1]),)
            )
            self.db.execute("UPDATE events SET kind = ?, rest = ? WHERE id = ?", (merged.kind, rest, numbers[-1]))
            self.db.execute(
                "INSERT INTO event_words (rowid, words) VALUES (?, ?)", (numbers[-1], searchable(merged.text))
            )

    def mark(self, name: str) -> Any:
        return db.value(self.db, "SELECT value FROM marks WHERE name = ?", name) or 0

    def set_mark(self, name: str, value: float | str) -> None:
        self.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))

    def forget_before(self, moment: float) -> None:
        """Apply the retention setting. Summaries of finished work stay."""
        old = "FROM events WHERE at < ? AND kind != 'done'"
        with self.db:
            self.db.execute(f"DELETE FROM event_words WHERE rowid IN (SELECT id {old})", (moment,))
            self.db.execute(f"DELETE {old}", (moment,))
            self.db.execute("DELETE FROM tasks WHERE updated < ?", (moment,))
            self.db.execute("DELETE FROM sessions WHERE updated < ?", (moment,))

    def _take_in_queue(self) -> None:
        waiting = queue_of(self.project).items()
        if not waiting:
            return
        taken = []
        with self.db:
            for name, path in waiting.items():
                # A file that is gone was taken in by another process; an empty one was torn by a power cut.
                entry = object_at(path)
                if entry.get("format") == FORMAT and isinstance(entry.get("event"), dict):
                    self.add(name, Event(**entry["event"]))
                if entry.get("format", FORMAT) == FORMAT:
                    taken.append(path)
        # A kill before this line only means that the same keys are offered, and ignored, next time.
        for path in () if self.in_memory else taken:
            remove(path)


def path_of(project: Project) -> str:
    return os.path.join(project.private, "journal.db")


def set_aside(project: Project, error: Exception) -> None:
    """Keep a damaged journal for recovery, and let a new one start."""
    from waypost.base.faults import log_fault

    path = path_of(project)
    aside = f"{path}.damaged-{int(time.time())}"
    log_fault(project, f"the journal, now kept as {os.path.basename(aside)}", error)
    db.let_go(path)
    for suffix in ("-shm", "-wal", ""):
        if os.path.exists(path + suffix):
            os.replace(path + suffix, aside + suffix)


def _texts(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("transcript", "head", "id", "status", "task")]
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [value] if isinstance(value, str) else []
