"""Looking into the journal."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.journal.store import Journal


@operation(callers=ANYONE, read_only=True)
def recent(call: Call, *, limit: int = 20) -> Result:
    """Show the latest prompts, edits and commands in this worktree.

    Args:
        limit: how many entries

    Example: waypost recent --limit 50
    """
    from waypost.journal import reports

    return reports.recent(_journal(call), limit)


@operation(callers=ANYONE, read_only=True)
def search(call: Call, query: Words, *, limit: int = 10) -> Result:
    """Find past prompts, commands, errors and session summaries.

    Args:
        query: words that must all occur
        limit: how many entries

    Example: waypost journal search rounding error
    """
    from waypost.journal import reports

    return reports.search(_journal(call), query, limit)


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
