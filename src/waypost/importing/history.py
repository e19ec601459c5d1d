"""Unfinished work and past sessions, as the events that the journal would have recorded."""

from __future__ import annotations

import os
import re
import time

from waypost.base.clock import moment_of, stamp
from waypost.base.record import Record, plain
from waypost.clients.events import Event
from waypost.importing.piece import Piece, hashed
from waypost.importing.store import Store, stem

_LONGEST_SUMMARY, _LONGEST_STATE, _MOST_STEPS, _LONGEST_NOTE = 3800, 1500, 100, 1000
"""What the journal keeps whole."""


class Work(Record):
    goal: str
    steps: list[str] = []
    """Each starts with its box."""
    next: str = ""
    state: str = ""
    edited: list[str] = []
    decisions: list[str] = []
    branch: str = ""


def add_task(store: Store, source: str, work: Work) -> None:
    key = hashed("task", work.goal, work.branch)
    notes = {"goal": work.goal, "steps": work.steps, "next": work.next, "decisions": work.decisions, "dead_ends": []}
    events = [
        Event("edit", paths=work.edited, data={"new": True}),
        Event("said", work.state),
        Event("checkpoint", data=notes),
        Event("error", f"imported from {source}, last written {stamp(_written(store, source))[:10]}"),
    ]
    piece = Piece("task", source, key, hashed(plain(work)), target=key, events=events)
    for event in events:
        event.client, event.session, event.source = store.tool, f"{key}-imported", "call"
        event.branch = work.branch or store.project.branch()
    is_long = any(len(each) > _LONGEST_NOTE for each in (work.goal, work.next, *work.steps, *work.decisions))
    if is_long or len(work.state) > _LONGEST_STATE or len(work.steps) > _MOST_STEPS:
        piece.notes.append("It is shortened to fit a task; the file has all of it.")
    if work.branch not in ("", store.project.branch()):
        piece.notes.append(f"It is for the branch {work.branch}. `waypost resume {key}` shows it on any.")
    store.add(piece)


def add_summary(store: Store, source: str, text: str) -> None:
    """A long one becomes several, so that every word of it can be found."""
    if not text.strip():
        return store.leave(source, "It is empty.")
    key = hashed("summary", text.split())
    stated = re.search(r"(?im)^\W{0,4}date\W{1,4}(.{6,30})$", text)
    moment = (stated and moment_of(stated[1])) or moment_of(stem(source)) or _written(store, source)
    size = _LONGEST_SUMMARY
    parts = re.findall(rf"(?s).{{1,{size}}}(?:\s|\Z)|.{{{size}}}", text.strip())
    events = [Event("done", part, data={"new": True}, client=store.tool, source="call") for part in parts]
    for at, event in enumerate(events):
        event.at, event.session = min(moment, time.time()) - at / 1000, f"{key}-imported-{at}"
    return store.add(Piece("summary", source, key, events=events))


def _written(store: Store, source: str) -> float:
    return os.path.getmtime(store.project.confine(source))
