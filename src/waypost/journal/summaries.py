"""The summaries of finished work, read without bringing the rest of the journal up to date."""

from __future__ import annotations

import os

import apsw

from waypost.base import db
from waypost.base.project import Project

_MOST = 200
_OPEN: dict[tuple[str, int], apsw.Connection] = {}
"""For a server, to which opening it would be a quarter of a recall."""


def summaries_with(project: Project, words: list[str]) -> list[tuple[str, str, str]]:
    """The session, text and client of the latest that hold one of the words. `done` stores them at once."""
    path = os.path.join(project.private, "journal.db")
    if not words or not os.path.exists(path):
        return []
    holding = " OR ".join(["instr(lower(rest ->> 'text'), ?)"] * len(words))
    query = f"SELECT session, rest ->> 'text', client FROM events WHERE kind = 'done' AND ({holding})"
    try:
        key = (path, os.stat(path).st_ino)
        journal = _OPEN[key] = _OPEN.get(key) or apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)
        return db.rows(journal, f"{query} ORDER BY at DESC LIMIT {_MOST}", *words)
    except (*db.DAMAGED, *db.UNWRITABLE, apsw.SQLError):
        return []  # the next brief repairs it, or says what is wrong
