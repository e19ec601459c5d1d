"""Where things stand on this branch."""

from __future__ import annotations

from waypost.base.budget import counted, one_line
from waypost.base.clock import ago
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.clients.events import title_of
from waypost.handoff.opening import open_board
from waypost.memory.library import Library
from waypost.memory.proposals import Proposals


class TaskLine(Result):
    id: str
    title: str
    state: str
    client: str
    sessions: list[str]
    updated: float

    def render(self) -> str:
        return f"{self.id}  {self.state:<8}  {one_line(self.title, 70)} ({title_of(self.client)}, {ago(self.updated)})"


class Overview(Listing):
    branch: str = ""
    memories: int = 0
    pages: int = 0
    proposals: int = 0

    def render(self) -> str:
        lines = [f"Tasks on {self.branch or 'this checkout'}:", *(task.render() for task in self.results)]
        lines += ["none yet"] * (not self.results) + [f"({self.omitted} older)"] * bool(self.omitted)
        kept = f"{counted(self.memories, 'memory', 'memories')}, {counted(self.pages, 'page')}"
        lines.append(f"{kept}, {counted(self.proposals, 'proposal')} to review")
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])


def overview(project: Project) -> Overview:
    board, library, branch = open_board(project, transcripts=True), Library(project), project.branch()
    lines = []
    for task in board.here():
        state = "done" if task.summary is not None else "answered" if task.is_only_a_question() else "open"
        lines.append(TaskLine(task.id, task.summary or task.title, state, task.client, task.sessions, task.updated))
    omitted = len(board.ids_on_branch(project.worktree, branch)) - len(lines)
    counts = library.count(), len(library.pages()), len(Proposals(project).cards)
    return Overview(lines, omitted, library.warnings(), branch, *counts)
