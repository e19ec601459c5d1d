"""A replica's keyword index of a project. It is only a cache: each search first reads the feed to its end."""

from __future__ import annotations

import json
from contextlib import suppress
from threading import Lock

import apsw

from waypost.base import db, scopes
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.words import match_expression, searchable
from waypost.memory.claim import Claim
from waypost.memory.pages import Page
from waypost.memory.synced.item import Item
from waypost.memory.synced.overlay import parsed
from waypost.server.feed import Feed
from waypost.team.sync.proposals import draft_in

MEMORY, PASSAGE, PROPOSAL = "memory", "page", "proposal"
_SCHEMA = """
    CREATE TABLE entries (row INTEGER PRIMARY KEY, key TEXT, type TEXT, replaces TEXT, places TEXT, claim TEXT);
    CREATE INDEX by_key ON entries (key);
    CREATE INDEX by_what_it_replaces ON entries (replaces);
    CREATE VIRTUAL TABLE words USING fts5(text, paths, content='', contentless_delete=1, tokenize='porter unicode61');
"""
_IN_FORCE = "type = ?1 AND NOT EXISTS (SELECT 1 FROM entries AS heir WHERE heir.replaces = entries.key)"
_BY_WORDS = f"""
    SELECT row FROM words CROSS JOIN entries ON row = words.rowid
    WHERE words MATCH ?3 AND {_IN_FORCE} AND (?2 IS NULL OR places = '' OR applies(places, ?2))
    ORDER BY bm25(words, 1, 0.3)
"""
_BY_PATH = f"SELECT row FROM entries WHERE {_IN_FORCE} AND places != '' AND applies(places, ?2)"


class Index:
    def __init__(self) -> None:
        self._db, self._cursor, self._lock = apsw.Connection(""), "", Lock()  # in a temporary file
        self._db.execute(_SCHEMA)
        self._db.create_scalar_function("applies", _applies, 2, deterministic=True)

    def catch_up(self, feed: Feed) -> None:
        with self._lock:
            has_more = True
            while has_more:
                with self._db:
                    if (seq := feed.seq_at(self._cursor)) is None:  # the database was restored from a backup
                        self._db.execute("DELETE FROM entries; INSERT INTO words (words) VALUES ('delete-all')")
                    page, cursor, has_more = feed.after(seq or 0)
                    for each in page:
                        self._take_in(Item(each["key"], each["file"], [], each["content"], each["by"]))
                self._cursor = cursor or self._cursor

    def search(self, type: str, query: str, path: str | None, limit: int) -> tuple[list[Claim], int]:
        """The best, and how many more there are. What has every word comes first."""
        with self._lock:
            expressions = dict.fromkeys(filter(None, (match_expression(query, each) for each in ("AND", "OR"))))
            found = [row for each in expressions for row in db.rows(self._db, _BY_WORDS, type, path, each)]
            rows = list(dict.fromkeys(found if query else db.rows(self._db, _BY_PATH, type, path)))
            best = [db.value(self._db, "SELECT claim FROM entries WHERE row = ?", row) for (row,) in rows[:limit]]
        return [Claim(**json.loads(each)) for each in best], len(rows) - len(best)

    def _take_in(self, item: Item) -> None:
        for (row,) in db.rows(self._db, "DELETE FROM entries WHERE key = ? RETURNING row", item.key):
            self._db.execute("DELETE FROM words WHERE rowid = ?", (row,))
        type = item.key.partition("/")[0]
        for claim in _claims_in(item):
            replaces = f"memory/{claim.supersedes}" if type == MEMORY and claim.supersedes != claim.id else ""
            entry = (item.key, type, replaces, "\n".join(claim.places), json.dumps(vars(claim)))
            self._db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", entry)
            words = (self._db.last_insert_rowid(), searchable(claim.text), searchable(" ".join(claim.places)))
            self._db.execute("INSERT INTO words (rowid, text, paths) VALUES (?, ?, ?)", words)


def _claims_in(item: Item) -> list[Claim]:
    """A page is searched by paragraph. What cannot be read is for `sync` to report."""
    if item.content is None:
        return []
    with suppress(Refused):
        if item.is_proposal:
            draft = draft_in(item)
            draft.claim.author = draft.author
            return [draft.claim] * (draft.action == "add")
        if isinstance(found := parsed(item), Page):
            return [Claim(item.file, PASSAGE, one_line(each, 4000), found.paths) for each in found.text.split("\n\n")]
        if isinstance(found, Claim):
            return [found]
    return []


def _applies(*values: object) -> bool:
    places, path = map(str, values)
    return any(scopes.covers(each, path) or scopes.covers(path, each) for each in places.split("\n"))
