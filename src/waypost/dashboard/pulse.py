"""Noticing that something on show may have changed. It says only that; the page then asks for its view again."""

from __future__ import annotations

import os
import time
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.files import version_at
from waypost.code.index.access import KEPT_WARM
from waypost.dashboard.desk import Desk
from waypost.memory.library import Library

_BEAT = 0.25
_AT_LEAST_EVERY = 15
"""Seconds. Times age, and an app starts or stops with no file to show it."""
_PRIVATE = ("queue", "journal.db-wal", "jobs.db-wal", "proposals", "app.db", "app.db-wal")


async def changes(desk: Desk) -> AsyncIterator[dict[str, str]]:
    last = None
    while True:
        state = await anyio.to_thread.run_sync(_state, desk)
        if state != last:
            last = state
            yield {"data": "changed"}
        await anyio.sleep(_BEAT)


def _state(desk: Desk) -> list[object]:
    project = desk.project
    files = [os.path.join(project.private, name) for name in _PRIVATE]
    files += [os.path.join(project.git_dir or project.root, "HEAD"), os.path.join(project.folder, "spool", "queue")]
    state: list[object] = [time.monotonic() // _AT_LEAST_EVERY, *map(version_at, files)]
    state += [(run.started, run.done, run.seconds) for run in list(desk.runs.values())]
    if code := KEPT_WARM.get(project.root):
        state.append(code.generation)
        with suppress(Refused, *db.UNWRITABLE):
            state.append(Library(project).edition())
    return state
