"""Who in the swarm is doing what."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from waypost.base.budget import first_few, one_line
from waypost.base.clock import ago
from waypost.base.git import head
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.clients.events import title_of
from waypost.handoff.choosing import likeliest
from waypost.handoff.opening import open_board
from waypost.swarm.members import Member, members_of, with_main
from waypost.swarm.overlap import changing

_MOST_NAMED = 8


class Worker(Result):
    name: str
    path: str = ""
    """Empty if its folder is gone."""
    branch: str = ""

    def render(self) -> str:
        return f"{self.name}  {self.branch or '(no branch)'}  {self.path or '(its folder is gone)'}"


class Working(Worker):
    task: str = ""
    state: str = ""
    client: str = ""
    updated: float = 0
    files: list[str] = []

    def render(self) -> str:
        who = f"{title_of(self.client)}, {ago(self.updated)}"
        task = f"{self.state}: {one_line(self.task, 100)} ({who})" if self.task else "no task"
        files = [f"changing {first_few(self.files, _MOST_NAMED)}"] * bool(self.files)
        return "\n  ".join([super().render(), task, *files])


class Swarm(Listing):
    results: Sequence[Worker]

    def render(self) -> str:
        return super().render() if self.results else "There is no swarm. `waypost swarm create NAME TASK` starts one."


def listing(project: Project) -> Swarm:
    return Swarm([Worker(**_place(each, project.sibling(each.worktree))) for each in members_of(project)])


def status(project: Project) -> Swarm:
    everyone = with_main(project)
    if len(everyone) == 1:
        return Swarm([])
    board, trunk = open_board(project), head(project.sibling(everyone[0].worktree) or project)
    lines, changers = [], dict[str, list[str]]()
    for member in everyone:
        checkout = project.sibling(member.worktree)
        line = Working(**_place(member, checkout), files=sorted(changing(checkout, trunk, []) if checkout else ()))
        tasks = board.on_branch(member.worktree, line.branch)
        if task := likeliest(tasks) or next(iter(tasks), None):
            line.task, line.state = task.summary or task.goal or task.title, "open" if task.summary is None else "done"
            line.client, line.updated = task.client, task.updated
        for path in line.files:
            changers.setdefault(path, []).append(member.name)
        lines.append(line)
    shared = [f"{path} is being changed by {' and '.join(names)}" for path, names in changers.items() if names[1:]]
    return Swarm(lines, warnings=shared)


def _place(member: Member, checkout: Project | None) -> dict[str, Any]:
    branch = checkout.branch() if checkout else member.branch
    return {"name": member.name, "path": checkout.root if checkout else "", "branch": branch}
