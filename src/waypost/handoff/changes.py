"""The files that a task changed, as git sees them now."""

from __future__ import annotations

import os

from waypost.base import git
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.handoff.task import Task

# File times come from a coarser clock than event times.
_CLOCK_SLACK = 0.02
_LONGEST_COMMIT = 120
_LITTER = ("__pycache__/", "node_modules/", ".pytest_cache/", ".DS_Store", ".waypost/")


class Change(Record):
    path: str
    state: str


class Changes(Record):
    files: list[Change]
    unrelated: int
    """Uncommitted files that were changed before the task began, or by another task."""


def changes_of(project: Project, task: Task, others: list[Task], uncommitted: dict[str, str]) -> Changes:
    if not project.git_dir or task.worktree != project.worktree:
        return Changes([Change(path, "edited") for path in reversed(task.edited)], 0)
    ours = set(task.edited)
    theirs = {path for other in others if other.updated > task.started for path in other.edited} - ours
    dirty = {
        path: state
        for path, state in uncommitted.items()
        if path in ours or state != "new" or not any(litter in path for litter in _LITTER)
    }
    states = {
        path: state
        for path, state in dirty.items()
        if path in ours or (path not in theirs and _changed_since(project, path, task.started))
    }
    unrelated = len(dirty) - len(states)
    for path, moment in git.committed_paths(project, task.started, task.base).items():
        if path in ours or (path not in theirs and moment <= task.updated + _LONGEST_COMMIT):
            states.setdefault(path, "committed")
    latest_first = [path for path in reversed(task.edited) if path in states]
    return Changes([Change(path, states[path]) for path in dict.fromkeys([*latest_first, *states])], unrelated)


def _changed_since(project: Project, path: str, moment: float) -> bool:
    try:
        status = os.lstat(os.path.join(project.root, path))
    except OSError:
        # A deletion has no time of its own, but it changed the folder.
        return not path or _changed_since(project, os.path.dirname(path), moment)
    return max(status.st_mtime, status.st_ctime) >= moment - _CLOCK_SLACK
