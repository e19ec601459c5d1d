"""The private database of requests, sweeps and browser errors."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import apsw

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.project import Project

MIGRATIONS = (
    """
    CREATE TABLE requests (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, command TEXT NOT NULL, method TEXT NOT NULL, url TEXT NOT NULL,
        status INTEGER NOT NULL, milliseconds INTEGER NOT NULL, note TEXT NOT NULL, body TEXT NOT NULL
    );
    CREATE VIRTUAL TABLE request_words USING fts5(words, content='', contentless_delete=1, tokenize=porter);
    CREATE TABLE swept (
        worktree TEXT, app TEXT, route TEXT, outcome TEXT NOT NULL, status INTEGER NOT NULL, path TEXT NOT NULL,
        PRIMARY KEY (worktree, app, route)
    ) WITHOUT ROWID;
    CREATE TABLE browser_errors (
        at REAL NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, message TEXT NOT NULL, place TEXT NOT NULL,
        page TEXT NOT NULL, count INTEGER NOT NULL, UNIQUE (kind, message, place, page)
    );
    """,
)


@contextmanager
def opened(project: Project) -> Iterator[apsw.Connection]:
    """In a sandbox where `.git` is read-only, what is written goes to a copy in memory."""
    path = os.path.join(project.private, "app.db")
    try:
        try:
            store = db.connect(path, MIGRATIONS, patience=20)
            if store.readonly("main"):
                store = db.scratch_copy(path, MIGRATIONS)
        except db.UNWRITABLE:
            store = db.scratch_copy(path, MIGRATIONS)
        with closing(store):
            yield store
    except db.DAMAGED:
        raise Refused(f"{path} is damaged. Delete it, and the app's history starts afresh.") from None


def warnings_about(store: apsw.Connection) -> list[str]:
    return ["this run is not in the history, since the private folder cannot be written"] * (not store.filename)
