"""What each agent is doing, in every worktree."""

from __future__ import annotations

from waypost.base import db
from waypost.base.budget import clamp, one_line
from waypost.base.clock import ago
from waypost.base.result import Listing, Result
from waypost.clients.events import title_of
from waypost.handoff.board import Board, Session
from waypost.journal.reports import Entry, latest_of

_LATEST = 6


class Activity(Result):
    session: str
    client: str
    worktree: str
    """Empty for the main one."""
    updated: float
    entries: list[Entry]
    """The newest first."""
    task: str = ""
    title: str = ""
    branch: str = ""
    ending: str = ""
    """Why it stopped. Empty while it works, and after a kill."""
    running: list[str] = []

    def render(self) -> str:
        place = f" in {self.worktree}" * bool(self.worktree) + f" on {self.branch}" * bool(self.branch)
        head = f"{title_of(self.client)}{place}, {ago(self.updated)}" + f"; {self.ending}" * bool(self.ending)
        task = [f"task {self.task}: {one_line(self.title, 100)}"] * bool(self.task)
        return "\n  ".join([head, *task, *(each.render() for each in self.entries[:1])])


def activity(board: Board, offset: int, limit: int) -> Listing:
    working = "FROM sessions WHERE task != '' AND client NOT IN ('person', 'script')"
    newest = f"SELECT * {working} ORDER BY updated DESC LIMIT ? OFFSET ?"
    sessions = [Session(*row) for row in db.rows(board.journal.db, newest, clamp(limit), max(offset, 0))]
    total = db.value(board.journal.db, f"SELECT count(*) {working}")
    return Listing([_activity(board, each) for each in sessions], max(total - max(offset, 0) - len(sessions), 0))


def _activity(board: Board, session: Session) -> Activity:
    entries = latest_of(board.journal, session.id, _LATEST)
    found = Activity(session.id, session.client, session.worktree, session.updated, entries)
    if task := board.task(session.task):
        found.task, found.title, found.branch = task.id, task.title, task.visiting or task.branch
        is_the_last = task.sessions[-1:] in ([], [session.id])
        found.ending = task.ending if is_the_last else f"{title_of(task.client)} took the task over"
        found.ending = found.ending if task.summary is None else "the task is done"
        found.running = [command for command, by in task.running.items() if by == session.id]
    return found
