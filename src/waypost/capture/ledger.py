"""What has been mined, and the candidates that wait their turn. So a miner can stop at any moment and go on."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable
from typing import Any

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.base.redact import MASK, sanitize
from waypost.capture.candidate import Candidate, merits_of

MIGRATIONS = (
    """
    CREATE TABLE candidates (
        key TEXT NOT NULL, miner TEXT NOT NULL, origin TEXT NOT NULL, score REAL NOT NULL,
        shown INTEGER NOT NULL DEFAULT 0, candidate TEXT NOT NULL, UNIQUE (miner, origin, key)
    );
    CREATE INDEX candidates_by_key ON candidates (key);
    CREATE TABLE settled (key TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE origins (miner TEXT, origin TEXT, version TEXT NOT NULL, PRIMARY KEY (miner, origin)) WITHOUT ROWID;
    CREATE TABLE outcomes (
        memory TEXT, session TEXT, outcome TEXT NOT NULL, failure TEXT NOT NULL, PRIMARY KEY (memory, session)
    ) WITHOUT ROWID;
    CREATE TABLE spending (day TEXT PRIMARY KEY, tokens INTEGER NOT NULL) WITHOUT ROWID;
    """,
)
_WORTH_KEEPING = 0.3
"""A model may yet find something in one that is too weak to propose as it is."""
_LONGEST_TEXT, _LONGEST_PASSAGE = 700, 2_000


class Ledger:
    def __init__(self, project: Project, *, as_a_copy: bool = False) -> None:
        self.project, path = project, os.path.join(project.private, "capture.db")
        try:
            self.db = db.connect(path, MIGRATIONS, patience=20)
            if as_a_copy or self.db.readonly("main"):
                self.db = db.scratch_copy(path, MIGRATIONS)
        except db.UNWRITABLE:  # a sandbox; proposals are spooled, and what is mined again is found to be a duplicate
            self.db = db.scratch_copy(path, MIGRATIONS)
        except db.DAMAGED:
            raise Refused(f"{path} is damaged. Delete it, and mining starts afresh.") from None

    def versions(self, miner: str) -> dict[str, str]:
        """Of each origin that the miner has read."""
        return dict(db.rows(self.db, "SELECT origin, version FROM origins WHERE miner = ?", miner))

    def take(self, miner: str, origin: str, version: str, candidates: Iterable[Candidate]) -> None:
        """They replace what an earlier version of their origin gave. Nothing is stored unredacted."""
        origin = origin.encode(errors="replace").decode()
        kept = [redacted(each) for each in candidates if each.score >= _WORTH_KEEPING]
        adding = """
            INSERT OR IGNORE INTO candidates (key, miner, origin, score, candidate)
            SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?1 NOT IN settled
        """
        with self.db:
            self.db.execute("DELETE FROM candidates WHERE miner = ? AND origin = ?", (miner, origin))
            self.db.execute("REPLACE INTO origins VALUES (?, ?, ?)", (miner, origin, version))
            for each in kept:
                self.db.execute(adding, (each.key, miner, origin, each.score, json.dumps(plain(each))))

    def revise(self, candidate: Candidate) -> None:
        """For one whose passage or merits have grown."""
        candidate.passage = sanitize(candidate.passage, _LONGEST_PASSAGE)
        changes = (candidate.score, json.dumps(plain(candidate)), candidate.key, candidate.source)
        self.db.execute(
            "UPDATE candidates SET score = ?, candidate = ? WHERE key = ? AND candidate ->> 'source' = ?", changes
        )

    def keep_only(self, miner: str, origins: Collection[str]) -> None:
        """Forget what came from files that are gone."""
        gone = "WHERE miner = ? AND origin NOT IN (SELECT value FROM json_each(?))"
        with self.db:
            for table in ("candidates", "origins"):
                self.db.execute(f"DELETE FROM {table} {gone}", (miner, json.dumps([*origins])))

    def best(self, miner: str, most: int, origins: Collection[str] | None = None) -> list[Candidate]:
        among = "" if origins is None else "AND origin IN (SELECT value FROM json_each(?))"
        clause = f"WHERE miner = ? {among} ORDER BY score DESC, rowid LIMIT {most}"
        return self._select(clause, miner, *[json.dumps(list(origins or ()))] * (origins is not None))

    def next_to_show(self, most: int) -> list[Candidate]:
        """The best of those that have been shown least."""
        found = self._select(f"GROUP BY key ORDER BY shown, score DESC LIMIT {most}")
        self.db.executemany("UPDATE candidates SET shown = shown + 1 WHERE key = ?", [(each.key,) for each in found])
        return found

    def with_key(self, key: str) -> Candidate | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def count(self, miner: str, least_score: float) -> int:
        query = "SELECT count(DISTINCT key) FROM candidates WHERE miner = ? AND score >= ?"
        return int(db.value(self.db, query, miner, least_score))

    def is_settled(self, key: str) -> bool:
        return bool(db.value(self.db, "SELECT 1 FROM settled WHERE key = ?", key))

    def settle(self, keys: Iterable[str]) -> None:
        """These words are never proposed again, whatever becomes of the proposal."""
        with self.db:
            for key in keys:
                self.db.execute("DELETE FROM candidates WHERE key = ?; REPLACE INTO settled VALUES (?)", (key, key))

    def _select(self, clause: str, *values: Any) -> list[Candidate]:
        found = db.rows(self.db, f"SELECT candidate FROM candidates {clause}", *values)
        return [Candidate(**json.loads(each)) for (each,) in found]


def redacted(candidate: Candidate) -> Candidate:
    candidate.text = " ".join(sanitize(candidate.text, _LONGEST_TEXT).split())
    candidate.merits += merits_of((-0.1, "something like a secret was taken out of it", MASK in candidate.text))
    candidate.passage = sanitize(candidate.passage, _LONGEST_PASSAGE)
    candidate.source = " ".join(sanitize(candidate.source, 300).split())
    return candidate
