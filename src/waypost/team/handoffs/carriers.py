"""Where handoffs wait: on the team server if the project has one, and otherwise on the git remote."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from waypost.base.caller import Caller, is_for_the_gateway
from waypost.base.errors import Refused
from waypost.base.logins import has_team_server
from waypost.base.project import Project
from waypost.team.handoffs.parcel import Handoff, Label
from waypost.team.handoffs.remote import GitRemote, remote_of
from waypost.team.handoffs.workbench import workbench


class Carrier(Protocol):
    place: str
    """For a sentence, as in "shared on …"."""
    warnings: list[str]

    def labels(self) -> list[Label]: ...

    def has(self, key: str) -> bool: ...

    def handoff(self, key: str) -> Handoff: ...

    def patch(self, key: str) -> str: ...

    def put(self, handoff: Handoff, patch: str) -> None: ...

    def drop(self, key: str) -> None: ...


@contextmanager
def carrier_for(project: Project, caller: Caller) -> Iterator[Carrier]:
    if is_for_the_gateway():
        raise Refused("a shared handoff needs the network, so a file cannot ask for it. Ask the user.")
    # Never the remote for want of a login or of this branch's settings, since more people may be able to read there.
    if has_team_server(project):
        from waypost.team.handoffs.on_server import OnServer

        yield OnServer(project)
    elif remote := remote_of(project):
        with workbench(project) as bench:
            yield GitRemote(bench, remote, may_prompt=caller.is_person and caller.presence == "terminal")
    else:
        raise Refused("there is nowhere to share: no team server, and no git remote. Add one, or `waypost login`.")
