"""Sharing on a LAN. `share start` is a service of the command line."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, Text, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=PERSON, reaches_out=True)
def join(
    call: Call, url: str, *, token: Text, page: Sequence[str] = (), memories: bool = False, push: bool = False
) -> Result:
    """Merge a host's pages and memories into this project's, without duplicates, noting where each came from.

    Args:
        url: the address that `share start` printed
        token: the token that it printed
        page: take only this page, and no memories
        memories: with --page, take the memories too
        push: also send what the host lacks, as proposals

    Example: waypost share join https://192.168.1.20:40123 --token -
    """
    from waypost.team.share import joining
    from waypost.team.share.offering import Choice

    return joining.join(call.project, url, token, Choice.of(page, memories), push=push)


@operation(callers=ANYONE, read_only=True, checks_config=False)
def status(call: Call) -> Result:
    """Say whether this clone is sharing, what, and who has joined.

    Example: waypost share status
    """
    from waypost.team.share.state import Share

    return Share(call.project).status()


@operation(callers=PERSON, checks_config=False)
def stop(call: Call) -> Result:
    """Stop sharing. The token is worthless from then on.

    Example: waypost share stop
    """
    from waypost.team.share.state import Share

    return Share(call.project).stop()
