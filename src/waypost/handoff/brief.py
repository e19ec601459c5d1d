"""The brief: a task, checked against git, with the knowledge that bears on it."""

from __future__ import annotations

import os
import time

from waypost.base import git
from waypost.base.budget import fit
from waypost.base.clock import stamp
from waypost.base.files import write_in_project
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.handoff import sections
from waypost.handoff.backfill import with_last_moments
from waypost.handoff.board import Board
from waypost.handoff.changes import Change, Changes, changes_of
from waypost.handoff.choosing import likeliest
from waypost.handoff.task import Task
from waypost.memory.library import Library

LIMIT = 5_600
"""Leaves room under 6,000 characters for a nudge, or for the heading of `status.md`."""
STATUS_FILE = ".waypost/status.md"
_MOST_FILES = 200


class Brief(Result):
    text: str
    """Empty when there is no task and no knowledge."""
    task: Task | None = None
    files: list[Change] = []
    others: list[str] = []
    """The ids of the other open tasks on this branch."""
    memories: list[str] = []
    """The ids of those that it tells."""

    def render(self) -> str:
        return self.text or "No task is recorded on this branch yet."


def brief_of(
    board: Board, chosen: Task | None = None, *, own: bool = False, leave_out: Task | None = None, thorough: bool = True
) -> Brief:
    """The brief for a task, by default the one that "continue" means here. With `own`, for the agent that has it."""
    project, tasks = board.project, board.here()
    task = chosen or likeliest([task for task in tasks if task is not leave_out]) or leave_out
    others = [other for other in tasks if other is not task and other is not leave_out]
    uncommitted = git.ask_uncommitted(project) if task else dict
    library = Library(project, thorough=thorough)
    changes = Changes([], 0)
    parts = []
    if task:
        task = with_last_moments(board, task)
        changes = changes_of(project, task, others, uncommitted())
        if not chosen and _looks_finished(task, changes):
            parts, changes = [sections.looks_finished(task)], Changes([], 0)
        else:
            branch = project.branch() if any(other.id == task.id for other in tasks) else task.branch
            parts = sections.of_task(task, changes, branch, own=own and chosen is not None)
    parts[1:1] = sections.of_job(project) + sections.of_ticket(project)
    touched = [change.path for change in changes.files[:_MOST_FILES]] + (task.read[::-1] if task else [])
    knowledge, memories = sections.of_knowledge(library, touched, f"{task.request} {task.goal}" if task else "")
    parts += knowledge
    parts += sections.of_other_tasks(others, None if tasks else _latest_elsewhere(board))
    still_open = [other.id for other in others if other.summary is None]
    text = fit(parts, LIMIT)
    return Brief(text, task, changes.files, still_open, [key for line, key in memories.items() if line in text])


def publish(project: Project, brief: Brief) -> None:
    """Keep the brief as a file, for agents that can only read files."""
    if os.path.isdir(project.folder):
        heading = f"<!-- Written by Waypost at {stamp(time.time())}. `waypost resume` gives the current state. -->"
        write_in_project(project, STATUS_FILE, f"{heading}\n{brief.render()}\n", mode=0o600)


def _looks_finished(task: Task, changes: Changes) -> bool:
    return task.seems_complete() and {change.state for change in changes.files} == {"committed"}


def _latest_elsewhere(board: Board) -> Task | None:
    return likeliest(board.on_branch(board.project.worktree, ""))
