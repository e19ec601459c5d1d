"""Deciding which task each event belongs to, once, so that reading a task never rereads history."""

from __future__ import annotations

import os

from waypost.base import db
from waypost.clients.events import Event
from waypost.handoff import prompts
from waypost.handoff.board import Board, Session
from waypost.handoff.choosing import continued_by
from waypost.handoff.task import Task


def fold(board: Board) -> None:
    """Apply the events that arrived since last time."""
    journal = board.journal
    if (db.value(journal.db, "SELECT max(id) FROM events") or 0) <= journal.mark("folded"):
        return
    with journal.db:
        board.loaded.clear()  # another process may have folded while this one waited for the lock
        sessions: dict[str, Session] = {}
        touched: dict[str, Task] = {}
        fresh = journal.events("WHERE id > ?", journal.mark("folded"))
        for _, event in sorted(fresh, key=lambda numbered: numbered[1].at):
            if event.kind in ("prompt", "pick"):  # these look at the stored tasks
                board.save(touched.values())
                touched.clear()
            known = sessions.get(event.session) or board.session(event.session)
            session = sessions[event.session] = known or Session(event.session, event.client, event.worktree)
            _note(session, event)
            if task := _task_for(board, event, board.task(session.task)):
                if event.kind in ("prompt", "running", "ran", "edit", "pick", "adopt"):
                    board.branches.follow(task, event.branch, settle=event.kind in ("prompt", "pick", "adopt"))
                task.apply(event)
                session.task, touched[task.id] = task.id, task
        board.save(touched.values(), sessions.values())
        if fresh:
            journal.set_mark("folded", max(number for number, _ in fresh))


def _note(session: Session, event: Event) -> None:
    session.updated, session.worktree = max(session.updated, event.at), event.worktree
    session.transcript = event.data.get("transcript") or session.transcript
    if event.source == "hook" and event.kind != "shown":
        session.hooked_since = session.hooked_since or event.at


def _task_for(board: Board, event: Event, current: Task | None) -> Task | None:
    if "task" in event.data or "new" in event.data:
        task = board.task(event.data.get("task", "")) or _new(board, event)
        if event.data.get("absorbs") and current and current is not task:
            task.hear(current.request)
            board.delete(current)
        return task
    if event.kind == "prompt":
        event.text = prompts.own_words(event.text)
        return _prompted(board, event, current) if event.text else None
    if event.kind in ("start", "shown"):
        return None
    if current and current.summary is not None:
        return current if event.kind == "stop" else None  # its closing words may hold a question
    return current or (_new(board, event) if event.kind in ("edit", "plan") else None)


def _prompted(board: Board, event: Event, current: Task | None) -> Task | None:
    prompt, branches = event.text, board.branches
    if current and current.sessions and event.session not in current.sessions:
        # The agent only looked at this task; the user has not asked for it.
        wanted = prompts.continuation(prompt) is not None or prompts.agrees(prompt)
        current = current if wanted else None
    task = continued_by(board, prompt, current, event.worktree, event.branch)
    if not task and current and (branches.holds(event.branch, current) or branches.carries(event.branch, current)):
        reopens = prompts.objects(prompt) or (prompts.agrees(prompt) and current.last_words.endswith("?"))
        task = current if current.summary is None or reopens else None
    if task:
        task.summary = None
        return task
    return None if prompts.continuation(prompt) == [] or prompts.says_nothing(prompt) else _new(board, event)


def _new(board: Board, event: Event) -> Task:
    from hashlib import blake2s

    # Derived, not random, so that a read-only caller's copy of the journal gives the same id.
    key = blake2s(os.fsencode(f"{event.session} {event.at}"), digest_size=4).hexdigest()
    key = event.data["task"] if event.kind == "adopt" else key  # so that it is one task when it travels back
    task = board.loaded[key] = Task(key, event.worktree, event.branch, event.at, base=event.data.get("head", ""))
    return task
