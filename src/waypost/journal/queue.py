"""The journal's write side: one small file for each event, so that no writer ever waits for a lock."""

from __future__ import annotations

import json
import os
import time

from waypost.base.drawer import Drawer
from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.journal.digest import digest

FORMAT = 1


def queue_of(project: Project) -> Drawer:
    return Drawer(project, "queue")


def record(project: Project, event: Event, cwd: str = "") -> None:
    """Once this returns, the event survives any kill."""
    now = time.time_ns()
    event.at, event.branch = now / 1e9, project.branch()
    entry = {"format": FORMAT, "event": vars(digest(project, event, cwd))}
    queue_of(project).put(f"{now:020}-{os.urandom(4).hex()}", json.dumps(entry).encode())


def record_if_able(project: Project, event: Event, cwd: str = "") -> None:
    """For what nobody asked to have saved, so that a full or read-only disk keeps no answer from an agent."""
    try:
        record(project, event, cwd)
    except OSError as error:
        from waypost.base.faults import log_fault

        log_fault(project, "the journal", error)


def record_shown(
    project: Project, what: str, text: str, client: str, session: str, memories: list[str] | None = None
) -> None:
    """Note text that went into an agent's context, for `waypost tokens`, and the memories volunteered in it."""
    data: dict[str, object] = {"characters": len(text)}
    data |= {"memories": memories} if memories else {}
    record_if_able(project, Event("shown", what, data=data, client=client, session=session))
