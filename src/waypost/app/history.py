"""Every request that was sent, redacted, so that a reply can be looked at again without asking for it."""

from __future__ import annotations

import time
from collections.abc import Sequence

import apsw

from waypost.app.store import opened
from waypost.base import db
from waypost.base.budget import clamp, one_line
from waypost.base.clock import ago
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.base.words import match_expression, searchable, split_words

LONGEST_BODY = 2_000
_MOST_KEPT = 10_000
_SHOWN = 200


class Exchange(Result):
    at: float
    command: str
    method: str
    url: str
    status: int
    milliseconds: int
    note: str
    body: str
    excerpt: str = ""

    def render(self) -> str:
        answer = f"{self.status or 'no reply'} in {self.milliseconds} ms"
        line = f"{self.method} {self.url}  {answer}  ({self.command}, {ago(self.at)})  {self.note}".rstrip()
        return f"{line}\n  > {self.excerpt}" if self.excerpt else line


def record(store: apsw.Connection, exchanges: Sequence[Exchange]) -> None:
    with store:
        for each in exchanges:
            row = (each.command, each.method, each.url, each.status, each.milliseconds, each.note, each.body)
            store.execute("INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (each.at or time.time(), *row))
            words = searchable(f"{each.command} {each.method} {each.url} {each.status} {each.note} {each.body}")
            store.execute("INSERT INTO request_words (rowid, words) VALUES (last_insert_rowid(), ?)", (words,))
        oldest = (db.value(store, "SELECT max(id) FROM requests") or 0) - _MOST_KEPT
        store.execute("DELETE FROM requests WHERE id <= ?; DELETE FROM request_words WHERE rowid <= ?", [oldest] * 2)


def search(project: Project, query: str, limit: int) -> Listing:
    """Those with every word, the newest first."""
    expression = match_expression(query, "AND")
    among = "WHERE id IN (SELECT rowid FROM request_words WHERE request_words MATCH ?)" * bool(expression)
    values = [expression] * bool(expression)
    with opened(project) as store:
        rows = db.rows(store, f"SELECT * FROM requests {among} ORDER BY id DESC LIMIT ?", *values, clamp(limit))
        total = db.value(store, f"SELECT count(*) FROM requests {among}", *values)
    found = [Exchange(*row[1:]) for row in rows]
    for each in found:
        places = (each.body.lower().find(word) for word in split_words(query[:200]))
        start = next((max(place - _SHOWN // 4, 0) for place in places if place >= 0), 0)
        each.excerpt = "…" * bool(start) + one_line(each.body[start:], _SHOWN)
    return Listing(found, total - len(found))
