"""Where this checkout stands to a commit that another machine names."""

from __future__ import annotations

from waypost.base import git
from waypost.base.project import Project

SAME, AHEAD, BEHIND, DIVERGED, LACKING = "same", "ahead", "behind", "diverged", "lacking"


def standing(project: Project, commit: str) -> str:
    head = git.head(project)
    if commit in (head, ""):
        return SAME if commit == head else AHEAD
    if not git.git(project, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}"):
        return LACKING
    common = git.git(project, "merge-base", commit, head).strip() if head else ""
    return AHEAD if common == commit else BEHIND if common == head else DIVERGED
