"""Connecting and disconnecting single clients."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, checks_config=False, reaches_out=True)
def add(
    call: Call,
    name: Sequence[str] = (),
    *,
    detected: bool = False,
    all_: bool = False,
    user: bool = False,
    no_skills: bool = False,
    dry_run: bool = False,
) -> Result:
    """Connect clients, each with what it supports: hooks, an MCP entry, rules and skills.

    Args:
        name: a client, from `agents list`
        detected: each one found on this machine or in this project
        all_: every one
        user: also write the files in your home folder
        no_skills: leave the skills out
        dry_run: list the changes without making them

    Example: waypost agents add zed kiro
    """
    from waypost.agents import install
    from waypost.agents.clients import CLIENTS

    if bool(name) + detected + all_ != 1:
        raise Refused("give either clients' names, --detected or --all. `waypost agents list` has the names.")
    refuse_home_to_agents(call, user)
    names = None if detected else list(name or CLIENTS)
    return install.init(call.project_or_here(), names, None, user=user, skills=not no_skills, dry_run=dry_run)


@operation(callers=PERSON, checks_config=False)
def remove(
    call: Call, name: Sequence[str] = (), *, all_: bool = False, user: bool = False, dry_run: bool = False
) -> Result:
    """Disconnect clients. What another one shares stays.

    Args:
        name: a client, from `agents list`
        all_: every one
        user: also from the files in your home folder
        dry_run: list the changes without making them

    Example: waypost agents remove zed
    """
    from waypost.agents import install
    from waypost.agents.clients import CLIENTS

    if bool(name) == all_:
        raise Refused("give either clients' names or --all. `waypost agents list` has the names.")
    return install.disconnect(call.project, list(name or CLIENTS), user=user, dry_run=dry_run)


@operation(callers=ANYONE, read_only=True, checks_config=False, reaches_out=True)
def list_(call: Call) -> Result:
    """List the clients, what each gets, and which are connected.

    Example: waypost agents list
    """
    from waypost.agents.roster import listing

    return listing(call.project_or_here())


def refuse_home_to_agents(call: Call, user: bool) -> None:
    if user and not call.caller.is_person:
        raise Refused("only a person may change the home folder. Ask the user to run this at a terminal.")
