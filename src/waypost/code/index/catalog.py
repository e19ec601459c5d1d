"""The index's table of contents: each path with the version that was indexed, its outline and facts about it."""

from __future__ import annotations

import json
import marshal

from waypost.base import db
from waypost.base.record import Record
from waypost.code.definitions import Definition
from waypost.code.index.terms import all_folded
from waypost.code.sources import UNSETTLED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

FILE, FOLDER, RULES, ODD_NAME = range(4)
"""Folders and files of ignore rules are listed so that their changes are noticed."""

_NAME = "substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)"
_SCHEMA = (
    f"""
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, type INTEGER NOT NULL, version INTEGER NOT NULL,
        names INTEGER NOT NULL DEFAULT 0, skipped TEXT NOT NULL DEFAULT '', lines INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX always_checked ON entries (path, version) WHERE type = {RULES} OR version = {UNSETTLED};
    CREATE INDEX by_name ON entries ({_NAME});
    CREATE INDEX folders ON entries (path) WHERE type = {FOLDER};
    CREATE INDEX not_indexed ON entries (skipped) WHERE skipped != '';
    CREATE TABLE outlines (id INTEGER PRIMARY KEY, rows BLOB NOT NULL);
    CREATE TABLE facts (id INTEGER NOT NULL, topic TEXT NOT NULL, facts BLOB NOT NULL, UNIQUE (id, topic));
    """,
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_PATIENCE = 60.0
_MOST_FACTS = 200_000


class File(Record):
    id: int
    path: str
    version: int
    lines: int


class Catalog:
    def __init__(self, path: str | None) -> None:
        self.db = db.connect(path, _SCHEMA, patience=_PATIENCE) if path else db.scratch_copy("", _SCHEMA)
        self.db.execute("PRAGMA secure_delete = OFF")

    def generation(self) -> int:
        """A number that changes when another process writes."""
        return int(db.value(self.db, "PRAGMA data_version"))

    def is_empty(self) -> bool:
        return not db.value(self.db, "SELECT 1 FROM entries LIMIT 1")

    def versions(self, suspects: Collection[str] | None) -> list[tuple[str, int]]:
        """Every path, or only these and the few that no watcher covers."""
        query = "SELECT path, version FROM entries WHERE"
        if suspects is None:
            return db.rows(self.db, f"{query} type != {ODD_NAME}")
        found = db.rows(self.db, f"{query} type = {RULES} OR version = {UNSETTLED}")
        return found + db.rows(self.db, f"{query} path {_AMONG}", json.dumps([*suspects])) if suspects else found

    def entries(self, paths: Collection[str] | None = None) -> dict[str, tuple[int, int, int]]:
        """The type, version and checksum of names for each path."""
        clause, values = ("", ()) if paths is None else (f"WHERE path {_AMONG}", (json.dumps([*paths]),))
        found = db.rows(self.db, f"SELECT path, type, version, names FROM entries {clause}", *values)
        return {row[0]: row[1:] for row in found}

    def folders(self) -> list[str]:
        return [path for (path,) in db.rows(self.db, f"SELECT path FROM entries WHERE type = {FOLDER}")]

    def files(self, ids: Collection[int]) -> list[File]:
        return self._files(f"id {_AMONG}", json.dumps([*ids]))

    def files_under(self, folder: str = "") -> list[File]:
        """The indexed files in a folder and below, or the one file at that path, in order of path."""
        if folder in ("", "."):
            return self._files("1")
        return self._files("(path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')", folder)

    def files_like(self, pattern: str) -> list[File]:
        """The pattern is SQLite's GLOB, in which `*` also matches `/`."""
        return self._files("path GLOB ?", pattern)

    def file(self, path: str) -> File | None:
        return next(iter(self._files("path = ?", path)), None)

    def ending_in(self, tail: str, are_folders: bool) -> list[str]:
        """The paths whose last parts are these."""
        query = f"SELECT path FROM entries WHERE {_NAME} = ? AND type = ?"
        named = db.rows(self.db, query, tail.rpartition("/")[2], FOLDER if are_folders else FILE)
        return [path for (path,) in named if f"/{path}".endswith(f"/{tail}")]

    def children(self, folder: str) -> list[tuple[str, int, int, str]]:
        """A folder's entries as (name, files, lines, why it was skipped). A folder's name ends in a slash."""
        prefix = "" if folder == "." else f"{folder}/"
        query = f"""
            SELECT iif(instr(rest, '/'), substr(rest, 1, instr(rest, '/')), rest) AS name, count(*), sum(lines), skipped
            FROM (SELECT substr(path, length(?1) + 1) AS rest, * FROM entries WHERE path > ?1 AND path < ?2)
            WHERE type = {FILE} GROUP BY name ORDER BY name NOT LIKE '%/', name
        """
        return db.rows(self.db, query, prefix, f"{folder}0" if prefix else "\U0010ffff")

    def size(self) -> tuple[int, int]:
        """How many files and lines are indexed."""
        query = f"SELECT count(*), coalesce(sum(lines), 0) FROM entries WHERE type = {FILE} AND skipped = ''"
        return tuple(db.rows(self.db, query)[0])

    def skipped(self) -> list[tuple[str, str]]:
        return sorted(db.rows(self.db, "SELECT path, skipped FROM entries WHERE skipped != ''"))

    def outline(self, file: File, name: str = "") -> list[Definition]:
        """All of it, or the definitions of one name."""
        return unpacked_outline(self.packed_outline(file), name)

    def outline_where(self, file: File, likeness: Callable[[str], float]) -> list[tuple[Definition, float]]:
        """The definitions whose folded names have some likeness, and that likeness."""
        rows = marshal.loads(packed) if (packed := self.packed_outline(file)) else []
        names = all_folded([row[0] for row in rows])
        return [(Definition(*row), alike) for row, alike in zip(rows, map(likeness, names), strict=False) if alike]

    def packed_outline(self, file: File) -> bytes:
        return bytes(db.value(self.db, "SELECT rows FROM outlines WHERE id = ?", file.id) or b"")

    def facts(self, topic: str, files: Collection[File]) -> dict[int, bytes]:
        query = f"SELECT id, facts FROM facts WHERE topic = ? AND id {_AMONG}"
        return dict(db.rows(self.db, query, topic, json.dumps([file.id for file in files])))

    def keep_facts(self, topic: str, found: Iterable[tuple[File, bytes]]) -> None:
        """Facts last until their file changes. The oldest go when there are too many."""
        current = f"SELECT id, ?, ? FROM entries WHERE id = ? AND version = ? AND version != {UNSETTLED}"
        with self.db:
            rows = [(topic, facts, file.id, file.version) for file, facts in found]
            self.db.executemany(f"INSERT OR REPLACE INTO facts {current}", rows)
            self.db.execute("DELETE FROM facts WHERE rowid < (SELECT max(rowid) FROM facts) - ?", (_MOST_FACTS,))

    def unsettle(self, paths: Collection[str]) -> list[tuple[int, str]]:
        """Mark files as being worked on, and give their ids. After a kill, they are simply done again."""
        insert = f"INSERT INTO entries (path, type, version) SELECT value, {FILE}, {UNSETTLED} FROM json_each(?)"
        update = f"ON CONFLICT DO UPDATE SET version = {UNSETTLED}, type = {FILE} RETURNING id, path"
        with self.db:
            entries = db.rows(self.db, f"{insert} WHERE 1 {update}", json.dumps(sorted(paths)))
            for table in ("outlines", "facts"):
                self.db.execute(f"DELETE FROM {table} WHERE id {_AMONG}", (json.dumps([id for id, _ in entries]),))
        return entries

    def settle(self, number: int, version: int, skipped: str, lines: int, outline: bytes) -> None:
        change = "UPDATE entries SET version = ?, skipped = ?, lines = ? WHERE id = ?"
        self.db.execute(change, (version, skipped, lines, number))
        if outline:
            self.db.execute("INSERT INTO outlines VALUES (?, ?)", (number, outline))

    def empty_log(self) -> None:
        db.empty_log(self.db, patience=_PATIENCE)

    def drop(self, paths: Collection[str]) -> None:
        self.db.execute(f"DELETE FROM entries WHERE path {_AMONG}", (json.dumps([*paths]),))

    def put(self, others: dict[str, tuple[int, int, int]]) -> None:
        """Store entries that are not files."""
        reason = {ODD_NAME: "its name is not printable UTF-8"}
        rows = [(path, *entry, reason.get(entry[0], "")) for path, entry in others.items()]
        self.db.executemany("REPLACE INTO entries (path, type, version, names, skipped) VALUES (?, ?, ?, ?, ?)", rows)

    def _files(self, condition: str, *values: Any) -> list[File]:
        query = f"SELECT id, path, version, lines FROM entries WHERE type = {FILE} AND skipped = '' AND {condition}"
        return [File(*row) for row in db.rows(self.db, f"{query} ORDER BY path", *values)]


def unpacked_outline(packed: bytes, name: str = "") -> list[Definition]:
    return [Definition(*row) for row in marshal.loads(packed) if not name or row[0] == name] if packed else []
