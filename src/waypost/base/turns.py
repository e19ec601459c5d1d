"""Taking turns, for callers that read a file and then write it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import apsw

from waypost.base.errors import Refused
from waypost.base.project import Project

_PATIENCE = 120
# An open SQLite transaction is a lock that works on every system, and that a kill releases.
_TAKE = "PRAGMA journal_mode = OFF; BEGIN IMMEDIATE"


@contextmanager
def turn(project: Project, task: str) -> Iterator[None]:
    """Hold it from the first read to the last write, so that no caller loses another's change."""
    path = os.path.join(project.cache, f"{task.replace(' ', '-')}.lock")
    if os.path.exists(path) and os.path.getsize(path):
        os.truncate(path, 0)  # nothing is ever stored there, and SQLite refuses a file that is no database
    with closing(apsw.Connection(path)) as lock:
        lock.set_busy_timeout(_PATIENCE * 1000)
        try:
            lock.execute(_TAKE).fetchall()
        except apsw.BusyError:
            raise Refused(f"another {task} has been running for {_PATIENCE} s. Wait for it, then try again.") from None
        yield
