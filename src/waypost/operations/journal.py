"""Looking into the journal."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.journal.store import Journal


@operation(callers=ANYONE, read_only=True)
def recent(call: Call, *, offset: int = 0, limit: int = 20) -> Result:
    """Show the latest prompts, edits and commands in this worktree.

    Args:
        offset: how many of the latest to pass over
        limit: how many entries

    Example: waypost recent --limit 50
    """
    from waypost.journal import reports

    return reports.recent(_journal(call), offset, limit)


@operation(callers=ANYONE, read_only=True)
def search(call: Call, query: Words, *, offset: int = 0, limit: int = 10) -> Result:
    """Find past prompts, commands, errors and session summaries.

    Args:
        query: words that must all occur
        offset: how many entries to pass over
        limit: how many entries

    Example: waypost journal search rounding error
    """
    from waypost.journal import reports

    return reports.search(_journal(call), query, offset, limit)


@operation(callers=ANYONE, read_only=True)
def sessions(call: Call, *, offset: int = 0, limit: int = 10) -> Result:
    """List the agents' sessions in every worktree, each with its task and what it last did.

    Args:
        offset: how many sessions to pass over
        limit: how many sessions

    Example: waypost journal sessions
    """
    from waypost.handoff.activity import activity
    from waypost.handoff.opening import open_board

    return activity(open_board(call.project, transcripts=True), offset, limit)


@operation(callers=ANYONE, read_only=True)
def summaries(call: Call, *, offset: int = 0, limit: int = 20) -> Result:
    """List the summaries of finished work, the newest first.

    Args:
        offset: how many summaries to pass over
        limit: how many summaries

    Example: waypost journal summaries
    """
    from waypost.journal import reports

    return reports.summaries(_journal(call), offset, limit)


@operation(callers=ANYONE, read_only=True)
def brief(call: Call, id: str = "") -> Result:
    """Show the brief that the next agent would get. Unlike `resume`, it takes no task up.

    Args:
        id: a task or session id, to pick one of several

    Example: waypost journal brief
    """
    from waypost.handoff.brief import brief_of
    from waypost.handoff.opening import open_board

    board = open_board(call.project, transcripts=True)
    return brief_of(board, board.named(id) if id else None)


@operation(callers=ANYONE, read_only=True)
def stats(call: Call) -> Result:
    """Count what the journal holds.

    Example: waypost journal stats
    """
    from waypost.journal import reports

    return reports.stats(_journal(call))


@operation(callers=ANYONE, read_only=True)
def tokens(call: Call, *, session: str = "") -> Result:
    """Show how much text Waypost has put into agents' context.

    Args:
        session: only the session whose id starts so

    Example: waypost tokens
    """
    from waypost.journal import reports

    return reports.spending(_journal(call), session)


def _journal(call: Call) -> Journal:
    from waypost.handoff.opening import open_board

    return open_board(call.project, transcripts=True).journal
