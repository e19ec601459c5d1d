"""Chaining other MCP servers behind Waypost's."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=PERSON)
def add(
    call: Call,
    name: str,
    server: Sequence[str],
    *,
    env: Sequence[str] = (),
    bearer: str = "",
    header: Sequence[str] = (),
    timeout: int = 0,
) -> Result:
    """Offer another MCP server's tools through Waypost's, as NAME__TOOL.

    It is started once to learn its tools, and is trusted on this machine.

    Args:
        name: what its tools' names will start with
        server: its URL, or after -- its command, which runs at the project's root
        env: the name of a variable that the command gets
        bearer: the name of the variable that holds the URL's token
        header: HEADER=VARIABLE, to send the URL that variable's value
        timeout: the seconds that a call may take; 0 means 60

    Example: waypost proxy add tracker --env TRACKER_TOKEN -- node tools/tracker.js
    """
    from waypost.proxies import managing

    return managing.add(call.project, name, server, env, bearer, header, timeout)


@operation(callers=ANYONE, read_only=True)
def list_(call: Call, *, refresh: bool = False) -> Result:
    """List the proxied MCP servers and their tools.

    Args:
        refresh: start each trusted server, and ask for its tools again

    Example: waypost proxy list
    """
    from waypost.proxies import managing

    if refresh and not call.caller.is_person:
        raise Refused("only a person may refresh the servers. Ask the user to run this at a terminal.")
    return managing.listing(call.project, refresh=refresh)


@operation(callers=PERSON)
def remove(call: Call, name: str) -> Result:
    """Stop offering a proxied MCP server, and take its trust back.

    Args:
        name: the server's name

    Example: waypost proxy remove tracker
    """
    from waypost.proxies import managing

    return managing.remove(call.project, name)
