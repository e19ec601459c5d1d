"""Which task "continue" means."""

from __future__ import annotations

from waypost.base.clock import DAY
from waypost.handoff import prompts
from waypost.handoff.board import Board
from waypost.handoff.task import STOPPED, Task

_SAME_SITTING = 30 * 60
_SHORTEST_ID = 6


def likeliest(tasks: list[Task]) -> Task | None:
    """Of a branch's tasks, the newest first, the open one that the user most likely wants back."""
    still_open = [task for task in tasks if task.summary is None]
    work = [task for task in still_open if not task.is_only_a_question()] or still_open
    if not work:
        return None
    latest = work[0]
    if latest.seems_complete():
        recent = (task for task in work if task.updated > latest.updated - DAY)
        return next((task for task in recent if task.ending != STOPPED and task.has_progress()), latest)
    # Beside a session that may well be alive, one that is known to have been cut short needs the help.
    parallel = (task for task in work if task.updated > max(latest.started, latest.updated - _SAME_SITTING))
    return next((task for task in parallel if task.ending not in ("", STOPPED)), latest)


def continued_by(board: Board, prompt: str, current: Task | None, worktree: str, branch: str) -> Task | None:
    """The task that this prompt asks to carry on with, if it asks that. `current` is the session's own."""
    # A session's first "yes" answers the agent's offer to carry on.
    added = [] if current is None and prompts.agrees(prompt) else prompts.continuation(prompt)
    if added is None:
        return None
    for word in added[:2]:
        if len(word) >= _SHORTEST_ID and len(named := board.all_named(word)) == 1:
            return named[0]
    if current and not board.branches.holds(branch, current) and not board.branches.carries(branch, current):
        current = None
    if current and current.summary is None and not current.is_only_a_question():
        return current
    waiting = likeliest(board.on_branch(worktree, branch))
    if current and current.summary is not None and (not waiting or waiting.updated < current.updated):
        return current  # "go ahead" just after `done` is about the same work
    elsewhere = None if waiting or current else likeliest(board.on_branch(worktree, ""))
    return waiting or (elsewhere if elsewhere and board.branches.carries(branch, elsewhere) else current)
