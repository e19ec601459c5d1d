"""Where handoffs wait: on the team server for one who has logged in, and otherwise on the git remote."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from waypost.base.caller import Caller, is_for_the_gateway
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.team.handoffs.parcel import Handoff
from waypost.team.handoffs.remote import GitRemote, remote_of
from waypost.team.handoffs.workbench import workbench


class Carrier(Protocol):
    place: str
    """For a sentence, as in "shared on …"."""
    warnings: list[str]

    def handoffs(self) -> list[Handoff]: ...

    def patch(self, handoff: Handoff) -> str: ...

    def put(self, handoff: Handoff, patch: str) -> None: ...

    def drop(self, key: str) -> None: ...


@contextmanager
def carrier_for(project: Project, caller: Caller) -> Iterator[Carrier]:
    if is_for_the_gateway():
        raise Refused("a shared handoff needs the network, so a file cannot ask for it. Ask the user.")
    if not (remote := remote_of(project)):
        raise Refused("there is nowhere to share: no team server, and no git remote. Add one, or `waypost login`.")
    with workbench(project) as bench:
        yield GitRemote(bench, remote, may_prompt=caller.is_person and caller.presence == "terminal")
