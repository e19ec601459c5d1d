"""This clone's copy of the team's items, and what each worktree is known to have done to its own."""

from __future__ import annotations

import json
import os

from waypost.base import db
from waypost.base.files import write_atomically
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.memory.scope_table import synced_edition_path
from waypost.memory.synced.item import DELETED, Item, digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_SCHEMA = (
    """
    CREATE TABLE items (
        key TEXT PRIMARY KEY, file TEXT NOT NULL, digest TEXT NOT NULL, history TEXT NOT NULL,
        versions INTEGER NOT NULL, on_server INTEGER NOT NULL, by TEXT NOT NULL, content TEXT
    );
    CREATE INDEX lost_by_the_server ON items (key) WHERE on_server < versions;
    CREATE TABLE place (server TEXT NOT NULL, cursor TEXT NOT NULL);
    INSERT INTO place VALUES ('', '');
    CREATE TABLE held (
        worktree TEXT, key TEXT, digest TEXT, times INTEGER NOT NULL, content TEXT, UNIQUE (worktree, key, digest)
    );
    CREATE TABLE meant (worktree TEXT, key TEXT, digest TEXT, PRIMARY KEY (worktree, key));
    CREATE TABLE outdated (worktree TEXT, key TEXT, digest TEXT, PRIMARY KEY (worktree, key));
    CREATE TABLE proposals (key TEXT PRIMARY KEY, was_queued INTEGER NOT NULL);
    """,
)
_PATIENCE = 10
_AMONG = "key IN (SELECT value FROM json_each(?))"


class Held(Record):
    """A version that a worktree had, which git may never have seen. A later edit may have started from it."""

    content: str | None
    times: int = 1
    """How often its digest is in the item's history once the server has it."""

    def is_in(self, history: list[str]) -> bool:
        return history.count(digest_of(self.content)) >= self.times


class Replica:
    def __init__(self, project: Project) -> None:
        self.project, self._worktree = project, project.worktree
        path = os.path.join(project.private, "synced.db")
        try:
            self.db = db.connect(path, _SCHEMA, patience=_PATIENCE)
        except db.DAMAGED:  # the next sync fills a new one
            db.discard(path)
            self.db = db.connect(path, _SCHEMA, patience=_PATIENCE)

    def announce(self) -> None:
        """Have every worktree's cache look again."""
        write_atomically(synced_edition_path(self.project), os.urandom(8).hex().encode())

    # The team's items.

    def place(self) -> tuple[str, str]:
        """The server that the items are from, and how far it has been read."""
        server, cursor = db.rows(self.db, "SELECT server, cursor FROM place")[0]
        return server, cursor

    def store(self, items: Iterable[Item], server: str, cursor: str) -> None:
        rows = [
            (each.key, each.file, each.digest, " ".join(each.history), len(each.history), each.by, each.content)
            for each in items
        ]
        with self.db:
            self.db.executemany("REPLACE INTO items VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7)", rows)
            self.db.execute("UPDATE place SET server = ?, cursor = ?", (server, cursor))

    def items(self, keys: Iterable[str]) -> dict[str, Item]:
        return self._select(_AMONG, json.dumps([*keys]))

    def proposals(self) -> dict[str, Item]:
        return self._select("key GLOB 'proposal/*'")

    def standing(self) -> list[tuple[str, str, str, bool]]:
        """Each memory and page that is not deleted: its key, file and digest, and whether it ever was."""
        columns = f"key, file, digest, instr(history, '{DELETED}')"
        return db.rows(self.db, f"SELECT {columns} FROM items WHERE digest != '{DELETED}' AND file != ''")

    def keys_of(self, files: Iterable[str]) -> dict[str, str]:
        query = "SELECT file, key FROM items WHERE file IN (SELECT value FROM json_each(?))"
        return dict(db.rows(self.db, query, json.dumps([*files])))

    def keys_like(self, name: str) -> list[str]:
        query = "SELECT key FROM items WHERE key IN (?1, 'page/' || ?1) OR instr(key, 'memory/' || ?1) = 1"
        return [key for (key,) in db.rows(self.db, query, name)]

    def clear(self) -> None:
        with self.db:
            self.db.execute("DELETE FROM items; DELETE FROM outdated; UPDATE place SET server = '', cursor = ''")

    # What a server that was restored from a backup no longer has.

    def doubt_the_server(self) -> None:
        with self.db:
            self.db.execute("UPDATE items SET on_server = 0; UPDATE place SET cursor = ''")

    def lost_by_the_server(self, among: Iterable[str] | None = None) -> dict[str, Item]:
        if among is None:
            return self._select("on_server < versions")
        return self._select(f"on_server < versions AND {_AMONG}", json.dumps([*among]))

    def note_on_server(self, key: str, versions: int) -> None:
        self.db.execute("UPDATE items SET on_server = ? WHERE key = ?", (versions, key))

    def versions_on_server(self, keys: Iterable[str]) -> dict[str, int]:
        return dict(db.rows(self.db, f"SELECT key, on_server FROM items WHERE {_AMONG}", json.dumps([*keys])))

    # This worktree's own.

    def held(self) -> dict[str, list[Held]]:
        """The latest last."""
        found: dict[str, list[Held]] = {}
        query = "SELECT key, content, times FROM held WHERE worktree = ? ORDER BY rowid"
        for key, content, times in db.rows(self.db, query, self._worktree):
            found.setdefault(key, []).append(Held(content, times))
        return found

    def hold(self, key: str, version: Held) -> None:
        row = (self._worktree, key, digest_of(version.content), version.times, version.content)
        self.db.execute("REPLACE INTO held VALUES (?, ?, ?, ?, ?)", row)

    def meant(self) -> dict[str, str]:
        """The digest that a Waypost command left each item with. Without this, an undo would pass for an old copy."""
        return dict(db.rows(self.db, "SELECT key, digest FROM meant WHERE worktree = ?", self._worktree))

    def mean(self, key: str, digest: str) -> None:
        self.db.execute("REPLACE INTO meant VALUES (?, ?, ?)", (self._worktree, key, digest))

    def settle(self, key: str, meant: str) -> None:
        """The server has the copy, so what led to it no longer matters. What was meant during the sync still does."""
        ours = "worktree = ?1 AND key = ?2"
        self.db.execute(f"DELETE FROM meant WHERE {ours} AND digest = ?3", (self._worktree, key, meant))
        self.db.execute(f"DELETE FROM held WHERE {ours}", (self._worktree, key))

    def outdated(self) -> dict[str, str]:
        """The digests of the files that the last sync found the team to have moved on from."""
        return dict(db.rows(self.db, "SELECT key, digest FROM outdated WHERE worktree = ?", self._worktree))

    def set_outdated(self, digests: dict[str, str]) -> None:
        with self.db:
            self.db.execute("DELETE FROM outdated WHERE worktree = ?", (self._worktree,))
            rows = [(self._worktree, *each) for each in digests.items()]
            self.db.executemany("INSERT INTO outdated VALUES (?, ?, ?)", rows)

    def _select(self, condition: str, *values: object) -> dict[str, Item]:
        found = db.rows(self.db, f"SELECT key, file, history, content, by FROM items WHERE {condition}", *values)
        return {key: Item(key, file, history.split(), content, by) for key, file, history, content, by in found}
