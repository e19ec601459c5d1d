"""The files that each member is changing."""

from __future__ import annotations

from collections.abc import Callable

from waypost.base.git import git, head
from waypost.base.project import FOLDER, Project
from waypost.swarm.members import Member, with_main

_MOST_ASKED = 200


def changing(checkout: Project, beside: str, paths: list[str]) -> set[str]:
    """Its uncommitted files, and those that it has committed and the commit `beside` lacks. With no paths, of all."""
    among = ("--", *([f":(literal){path}" for path in paths] or [".", f":!{FOLDER}"]))
    status = git(checkout, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", *among)
    fork = git(checkout, "merge-base", beside, "HEAD").strip() if beside else ""
    names = ("diff", "--name-only", "-z", "--no-renames")
    committed = set(git(checkout, *names, fork, "HEAD", *among).split("\0")[:-1]) if fork else set()
    # After a squash merge, both have the same content.
    committed &= set(git(checkout, *names, beside, "HEAD", *among).split("\0")) if committed else set()
    return committed | {entry[3:] for entry in status.split("\0")[:-1]}


def warnings_for(project: Project, paths: list[str]) -> list[str]:
    found = others_changing(project, paths[:_MOST_ASKED], lambda *_: False)
    return [f"{path} is also being changed by {other.name}." for path, others in found.items() for other in others][:5]


def others_changing(project: Project, paths: list[str], told: Callable[[Member, str], bool]) -> dict[str, list[Member]]:
    """By path. A pair for which `told` holds is not looked into."""
    everyone, found = with_main(project), dict[str, list[Member]]()
    if len(everyone) == 1 or project.worktree not in (each.worktree for each in everyone):
        return found
    ours = head(project)
    for other in everyone:
        checkout = project.sibling(other.worktree) if other.worktree != project.worktree else None
        untold = [path for path in paths if not told(other, path) and not path.startswith(f"{FOLDER}/")]
        for path in changing(checkout, ours, untold) if checkout and untold else ():
            found.setdefault(path, []).append(other)
    return found
