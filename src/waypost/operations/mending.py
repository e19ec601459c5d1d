"""What to do when SQLite fails in the middle of an operation, where no store's own opening could see it."""

from __future__ import annotations

import os

import apsw

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.files import names_in
from waypost.base.project import Project
from waypost.journal.store import path_of, set_aside
from waypost.memory.cache import discard_if_damaged


def mended(project: Project, error: Exception) -> bool:
    """True if a second try may work. What only a person can put right is refused."""
    if isinstance(error, db.UNWRITABLE):
        advice = "Check that the disk has room and is writable, then try again."
        raise Refused(f"Waypost's own files cannot be written ({error}). {advice}") from error
    if not isinstance(error, db.DAMAGED):
        return False
    if discard_if_damaged(project):
        return True
    stores = (os.path.join(project.private, name) for name in names_in(project.private) if name.endswith(".db"))
    damaged = next(filter(_is_damaged, stores), None)
    if damaged == path_of(project):
        set_aside(project, error)
    elif damaged:
        raise Refused(f"{damaged} is damaged. Move it away, and a new one is started.") from error
    return bool(damaged)


def _is_damaged(path: str) -> bool:
    try:
        return bool(db.value(apsw.Connection(path), "PRAGMA quick_check(1)") != "ok")
    except db.DAMAGED:
        return True
