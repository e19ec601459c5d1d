"""What a caller can ask about a task: to take it up, to add notes to it, or to finish it."""

from __future__ import annotations

import time
from contextlib import suppress

from waypost.base import git
from waypost.base.budget import one_line
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.clients.events import Event
from waypost.handoff import prompts
from waypost.handoff.backfill import with_last_moments
from waypost.handoff.board import Board
from waypost.handoff.brief import Brief, brief_of, publish
from waypost.handoff.choosing import likeliest
from waypost.handoff.opening import open_board
from waypost.handoff.task import Task
from waypost.journal.queue import record
from waypost.memory.proposals import ASK_FOR_LESSONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_JUST_NOW = 120
UNNAMED = "unnamed "
"""Starts the session id that a door makes up for a client which gave none."""


class Saved(Result):
    task: str
    title: str
    state: str
    notes: list[str] = []

    def render(self) -> str:
        verb = "Finished" if self.state == "done" else "Saved a checkpoint for"
        lines = [f"{verb} task {self.task}: {one_line(self.title, 100)}", *self.notes]
        return "\n".join(lines + [ASK_FOR_LESSONS] * (self.state == "done"))


def resume(project: Project, caller: Caller, name: str | None) -> Brief:
    board = open_board(project, transcripts=True)
    session = _session_of(board, caller)
    own = _open(board.task_of(session)) if not caller.is_person else None
    # An agent that has only been asked about the earlier work wants that work, and not its own question back.
    chosen = board.named(name) if name else own if own and own.has_progress() else None
    brief = brief_of(board, chosen, leave_out=own if own and not chosen else None)
    with suppress(OSError):  # reading works where nothing can be written
        # A request that looks back was about the earlier task all along, however it was worded.
        absorbs = bool(own and not own.has_progress() and prompts.looks_back(own.request))
        if brief.task and brief.task.summary is None and not caller.is_person and (name or not own or absorbs):
            record(project, Event("pick", data={"task": brief.task.id, "absorbs": absorbs}, **_author(caller, session)))
        if not name:
            publish(project, brief)
    return brief


def checkpoint(project: Project, caller: Caller, notes: dict[str, Any]) -> Saved:
    board = open_board(project, transcripts=True)
    session = _session_of(board, caller)
    task = _current(board, caller, session)
    if notes["goal"] and task:
        # A goal starts a new task when a person's task has another, or when an agent's session has no task yet.
        is_new = task.goal not in ("", notes["goal"]) if caller.is_person else not board.task_of(session)
        task = None if is_new else task
    data = notes | ({"task": task.id} if task else {"new": True, "head": git.head(project)})
    return _save(project, Event("checkpoint", data=data, **_author(caller, session)))


def current_task(project: Project, caller: Caller) -> Task | None:
    board = open_board(project, transcripts=True)
    task = _current(board, caller, _session_of(board, caller))
    return task and with_last_moments(board, task)


def done(project: Project, caller: Caller, summary: str, name: str | None) -> Saved:
    board = open_board(project, transcripts=True)
    session = _session_of(board, caller)
    task = board.named(name) if name else _current(board, caller, session)
    if not task and not summary.strip():
        raise Refused("no task is open on this branch. To note finished work all the same, give a summary.")
    data: dict[str, Any] = {"task": task.id} if task else {"new": True}
    return _save(project, Event("done", summary or (task.title if task else ""), data=data, **_author(caller, session)))


def _save(project: Project, event: Event) -> Saved:
    record(project, event)
    board = open_board(project)
    task = board.task_of(event.session)
    assert task is not None
    publish(project, brief_of(board, _open(task)))
    return Saved(task.id, task.title if task.request or task.goal else event.text, "open" if _open(task) else "done")


def _session_of(board: Board, caller: Caller) -> str:
    """Where a client does not name its session, the one whose hook fired for this very call is the caller."""
    if caller.session and not caller.session.startswith(UNNAMED):
        return caller.session
    hooked = board.latest_session(caller.client, time.time() - _JUST_NOW)
    return hooked.id if hooked else caller.session or f"{UNNAMED}{caller.client} {board.project.worktree}"


def _current(board: Board, caller: Caller, session: str) -> Task | None:
    """A real session has its own task. The made-up one of a command line stands for whoever is there."""
    own = _open(board.task_of(session))
    return own if own and (caller.session or not session.startswith(UNNAMED)) else likeliest(board.here())


def _open(task: Task | None) -> Task | None:
    return task if task and task.summary is None else None


def _author(caller: Caller, session: str) -> dict[str, Any]:
    return {"client": caller.client, "session": session, "source": "call"}
