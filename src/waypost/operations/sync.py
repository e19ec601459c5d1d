"""Syncing with the team server."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, reaches_out=True)
def sync(
    call: Call,
    *,
    adopt: bool = False,
    stow: bool = False,
    mine: Sequence[str] = (),
    theirs: Sequence[str] = (),
    prune: bool = False,
) -> Result:
    """Exchange memories, pages and proposals with the team server.

    What arrives is used at once and stays out of the tree. An agent's sync sends only proposals.

    Args:
        adopt: write what has arrived into the tree
        stow: take uncommitted files that the team has out of the tree, so that they block no pull; they stay in use
        mine: send this memory or page as it is here, over the team's; if it has no file here, delete it
        theirs: write the team's version of this memory or page over the one here
        prune: send the deletion of files that git had, even of more than 10

    Example: waypost sync --theirs page/rules
    """
    from waypost.base.logins import team_server
    from waypost.team.consensus.exchange import exchange_verdicts
    from waypost.team.sync.syncing import sync

    project, is_person = call.project, call.caller.is_person
    server = team_server(project)
    synced = sync(project, server, is_person=is_person, adopt=adopt, stow=stow, mine=mine, theirs=theirs, prune=prune)
    synced.warnings += exchange_verdicts(project, server)
    return synced
