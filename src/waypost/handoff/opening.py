"""Bringing the board up to date, whatever state its store is in."""

from __future__ import annotations

import os
import time

from waypost.base import config, db
from waypost.base.clock import DAY
from waypost.base.errors import Refused
from waypost.base.files import names_in
from waypost.base.project import Project
from waypost.handoff.board import Board
from waypost.handoff.folding import fold
from waypost.journal.store import Journal, set_aside

_TRANSCRIPT_DAYS = 14


def open_board(project: Project, *, transcripts: bool = False, skip: str = "") -> Board:
    """With `transcripts`, first look for sessions that ran without hooks, other than the session `skip`."""
    try:
        return _updated(Journal(project), transcripts, skip)
    except db.DAMAGED as error:
        set_aside(project, error)
        return _updated(Journal(project), transcripts, skip)
    except db.UNWRITABLE:
        return _updated(Journal(project, in_memory=True), transcripts, skip)


def _updated(journal: Journal, transcripts: bool, skip: str) -> Board:
    board = Board(journal)
    fold(board)
    days = _retention_days(journal.project)
    today = f"{int(time.time() // DAY)} {days}"
    if days and not journal.in_memory and journal.mark("pruned") != today:
        # Age counts to the end of the last day of use, so that one day with a wrong clock deletes nothing new.
        last_day = int(str(journal.mark("pruned") or today).split()[0])
        oldest = min(time.time(), (last_day + 1) * DAY) - days * DAY
        journal.forget_before(oldest)
        _forget_markers(journal.project, oldest)
        journal.set_mark("pruned", today)
    if transcripts:
        from waypost.handoff.backfill import import_unhooked

        import_unhooked(board, time.time() - min(days or _TRANSCRIPT_DAYS, _TRANSCRIPT_DAYS) * DAY, skip=skip)
    return board


def _retention_days(project: Project) -> int:
    try:
        return int(config.load(project)["journal.retention_days"])
    except (Refused, OSError):
        return 0  # commands report a broken config; until it is fixed, handoff works and nothing is deleted


def _forget_markers(project: Project, moment: float) -> None:
    if not os.path.isdir(project.folder):
        return
    sessions = os.path.join(project.cache, "sessions")
    for name in names_in(sessions):
        if os.path.getmtime(os.path.join(sessions, name)) < moment:
            import shutil

            shutil.rmtree(os.path.join(sessions, name), ignore_errors=True)
