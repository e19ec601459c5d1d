"""`trust`: showing a person what arrived from elsewhere, before any of it may run."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.base.trust import distrust, is_trusted, trust
from waypost.memory.embedders import to_trust
from waypost.memory.evidence import commands_in
from waypost.memory.library import Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Command(Result):
    command: str
    used_by: list[str]

    def render(self) -> str:
        lines = [f"    {line}" for line in self.command.split("\n")]
        return "\n".join([f"  for {', '.join(self.used_by[:5])}{' and more' * (len(self.used_by) > 5)}:", *lines])


class Trusted(Listing):
    heading: str = ""

    def render(self) -> str:
        return (
            "\n".join([self.heading, *(each.render() for each in self.results)]) if self.results else "Nothing to do."
        )


def commands_in_memory(project: Project, keys: Sequence[str], *, with_refuted: bool) -> dict[str, list[str]]:
    """Each command, and what uses it."""
    library = Library(project)
    users: dict[str, list[str]] = {} if keys else {each: ["the settings"] for each in to_trust(project)}
    with_evidence = "WHERE type = 'claim' AND content ->> 'evidence' NOT NULL ORDER BY kind, file"
    for claim, _ in [library.stored(key) for key in keys] or library.select(with_evidence):
        for command in commands_in(claim.evidence) if with_refuted or not claim.refuted else ():
            users.setdefault(command, []).append(claim.id)
    return users


def change_trust(project: Project, users: dict[str, list[str]], *, revoke: bool, dry_run: bool) -> Trusted:
    found = [Command(*each) for each in users.items() if is_trusted(project, each[0]) == revoke]
    if dry_run:
        _SHOWN[project.root] = {each.command for each in found}
        warning = "These would run with your rights, and so would any script that they call:"
        return Trusted(found, heading="These would no longer run:" if revoke else warning)
    if not revoke and not all(each.command in _SHOWN.get(project.root, [each.command]) for each in found):
        raise Refused("the commands changed while you read them. Run `waypost trust` again.")
    for each in found:
        (distrust if revoke else trust)(project, each.command)
    return Trusted(found, heading="No longer trusted:" if revoke else "Trusted on this machine:")


_SHOWN: dict[str, set[str]] = {}
"""By root, what this process has put before the person."""
