"""The worktrees of the swarm."""

from __future__ import annotations

import json
import os

from waypost.base.errors import unknown
from waypost.base.files import names_in, remove, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import SWARM, Project
from waypost.base.record import Record, plain

FORMAT = 1
MAIN = "(main worktree)"


class Member(Record):
    name: str
    worktree: str = ""
    """Git's name for it, which survives a move."""
    branch: str = ""
    base: str = ""
    """The commit that it began at."""


def members_of(project: Project) -> list[Member]:
    members = []
    for name in sorted(names_in(os.path.join(project.private, SWARM))):
        entry = object_at(_path(project, name), newest=FORMAT, member=dict)
        members += [Member(**entry["member"])] if entry else []
    return members


def with_main(project: Project) -> list[Member]:
    return [Member(MAIN), *members_of(project)]


def member_named(project: Project, name: str) -> Member:
    members = {each.name: each for each in members_of(project)}
    if name.lower() not in members:
        raise unknown("swarm member", name, members)
    return members[name.lower()]


def enrol(project: Project, member: Member) -> None:
    write_atomically(_path(project, member.name), json.dumps({"format": FORMAT, "member": plain(member)}).encode())


def strike_off(project: Project, member: Member) -> None:
    remove(_path(project, member.name))


def _path(project: Project, name: str) -> str:
    return os.path.join(project.private, SWARM, name)
