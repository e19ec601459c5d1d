"""An organisation's shared loops, validators, skills and rules."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, operation


@operation(callers=ANYONE, read_only=True, reaches_out=True)
def list_(call: Call) -> Result:
    """List the shelves that this project has pinned, and those on the team server.

    Example: waypost shelf list
    """
    from waypost.team.shelves.pinning import listed

    return listed(call.project)


@operation(callers=PERSON, reaches_out=True)
def pin(call: Call, shelf: str) -> Result:
    """Copy one version of a shelf into the project, with its hash. Its commands wait for `waypost trust`.

    Args:
        shelf: NAME@VERSION, or NAME for the latest

    Example: waypost shelf pin acme@1.2.0
    """
    from waypost.team.shelves import pinning

    return pinning.pin(call.project, shelf)


@operation(callers=PERSON)
def unpin(call: Call, shelf: str) -> Result:
    """Take a shelf and its rules out of the project.

    Args:
        shelf: its name

    Example: waypost shelf unpin acme
    """
    from waypost.team.shelves import pinning

    return pinning.unpin(call.project, shelf)


@operation(callers=PERSON, reaches_out=True)
def publish(call: Call, shelf: str, *, dry_run: bool = False) -> Result:
    """Publish this project's loops, validators, skills, rules page and guardrails to every project on the server.

    It takes an admin's key. A version can never be changed.

    Args:
        shelf: NAME@VERSION
        dry_run: list the files and publish nothing

    Example: waypost shelf publish acme@1.2.0
    """
    from waypost.team.shelves import publishing

    return publishing.publish(call.project, shelf, dry_run=dry_run)
