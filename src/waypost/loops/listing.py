"""The jobs that are under way in this clone."""

from __future__ import annotations

import os

from waypost.base.budget import one_line
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.jobs.store import Jobs, path_of


class UnderWay(Result):
    job: str
    title: str
    loop: str
    state: str
    branch: str
    worktree: str
    """Empty for the main one."""
    is_checked_out: bool

    def render(self) -> str:
        place = f"on {self.branch or 'no branch'}" + f", in {self.worktree}" * bool(self.worktree)
        return f"{self.job}  loop {self.loop}, {self.state}  {one_line(self.title, 70)} ({place})"


def under_way(project: Project) -> Listing:
    found = []
    for job in Jobs(project).live() if os.path.exists(path_of(project)) else ():
        home = project.sibling(job.worktree)
        is_checked_out = home is not None and home.branch() == job.branch
        found.append(UnderWay(job.name, job.title, job.loop, job.state, job.branch, job.worktree, is_checked_out))
    return Listing(found)
