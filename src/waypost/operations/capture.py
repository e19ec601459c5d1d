"""Mining proposals from what the team already has."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, FileText, Text, Words, operation
from waypost.operations.tickets import add_tickets, desk_if_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.capture.mining import Mining


@operation(callers=ANYONE)
def repo(call: Call, *, limit: int = 20, model: bool = False) -> Result:
    """Propose memories from rule files, decision records, warning comments and settings.

    It also lists the statements in those files that name a path, symbol or script which is gone.

    Args:
        limit: how many proposals; the rest wait for the next run
        model: have the configured model write them

    Example: waypost mine repo
    """
    from waypost.capture.repository import MINER, read_repository

    mining = _mining(call, limit, model)
    return mining.propose(MINER, read_repository(mining.ledger, mining.progress))


@operation(callers=ANYONE)
def commits(call: Call, *, last: int = 20_000, limit: int = 20, model: bool = False, auto: str = "") -> Result:
    """Propose memories from reverts, from fixes that give a cause, and from stated decisions.

    Args:
        last: how many commits back
        limit: how many proposals; the rest wait for the next run
        model: have the configured model write them
        auto: on or off: mine each new commit in the background, from a git hook

    Example: waypost mine commits --last 500
    """
    if auto:
        from waypost.agents.install import mine_after_commits

        return mine_after_commits(call.project, call.caller, auto)
    from waypost.capture.commits import MINER, read_commits
    from waypost.memory.proposals import Proposals

    mining = _mining(call, limit, model)
    mined = mining.propose(MINER, *read_commits(mining.ledger, max(last, 1), mining.progress, desk_if_any(call)))
    warnings = add_tickets(call, mined.results, Proposals(call.project).drafts if mined.results else [])
    mined.warnings += [each for each in warnings if each not in mined.warnings]
    return mined


@operation(callers=ANYONE, reaches_out=True)
def prs(call: Call, *, last: int = 100, limit: int = 20, model: bool = False, remote: str = "") -> Result:
    """Propose memories from review threads on GitHub or GitLab that led to a change.

    Args:
        last: how many merged pull requests back
        limit: how many proposals; the rest wait for the next run
        model: have the configured model write them
        remote: the git remote; by default upstream, or else origin

    Example: waypost mine prs --last 300
    """
    from waypost.capture.reviews import MINER, read_reviews

    mining = _mining(call, limit, model)
    return mining.propose(MINER, read_reviews(mining.ledger, remote, max(last, 1), mining.progress))


@operation(callers=ANYONE, reaches_out=True)
def chats(call: Call, *, excerpt: Text = "", limit: int = 20, model: bool = False) -> Result:
    """Propose memories from corrections, decisions and dead ends in this project's chats.

    Args:
        excerpt: mine this piece of a chat instead, with "User:" and "Agent:" before the turns
        limit: how many proposals; the rest wait for the next run
        model: have the configured model write them

    Example: waypost mine chats
    """
    from waypost.capture.chats import MINER, read_chats, read_excerpt

    mining = _mining(call, limit, model)
    if excerpt.strip():
        return mining.propose(MINER, *read_excerpt(mining.ledger, excerpt, call.caller.client))
    return mining.propose(MINER, read_chats(mining.ledger, mining.progress))


@operation(callers=ANYONE)
def inbox(call: Call, text: FileText | None = None, *, limit: int = 20, model: bool = False) -> Result:
    """Propose memories from the Markdown, text, PDF and DOCX files in .waypost/inbox/.

    Args:
        text: a text file to mine instead, or - for standard input
        limit: how many proposals; the rest wait for the next run
        model: have the configured model write them

    Example: waypost mine inbox
    """
    from waypost.capture.inbox import MINER, read_inbox, read_pasted

    mining = _mining(call, limit, model)
    if text is not None:
        return mining.propose(MINER, *read_pasted(mining.ledger, text))
    return mining.propose(MINER, read_inbox(mining.ledger, mining.progress))


@operation(callers=ANYONE)
def passages(call: Call, *, limit: int = 12) -> Result:
    """Show mined passages that no rule could make a claim of, for an agent to read.

    Args:
        limit: how many; each call gives the next ones

    Example: waypost mine passages
    """
    from waypost.capture.extraction import passages_for_an_agent

    return passages_for_an_agent(call.project, limit)


@operation(callers=ANYONE)
def note(call: Call, text: Words, *, passage: str = "", kind: str = "gotcha", path: Sequence[str] = ()) -> Result:
    """Hand in a fact. It is dropped if it is known, or names what does not exist.

    Args:
        text: one claim, with its reason
        passage: the id of the passage that it comes from
        kind: as for `remember`
        path: a file, folder or glob that it applies to

    Example: waypost mine note "The sandbox drops every tenth request" --passage 3fa9c1d07e
    """
    from waypost.capture.extraction import take_note

    return take_note(call.project, call.caller.client, text, kind, list(path), passage)


@operation(callers=ANYONE)
def dream(call: Call, *, apply: bool = False, limit: int = 20) -> Result:
    """Sum up the journal by topic, and find the failures worth remembering.

    Args:
        apply: make the proposals, and compact old days and summaries; without it, nothing changes
        limit: how many topics, and how many proposals

    Example: waypost dream --apply
    """
    from waypost.capture.dream import dream

    return dream(_mining(call, limit, False), apply=apply)


def _mining(call: Call, limit: int, model: bool) -> Mining:
    from waypost.capture.mining import Mining

    return Mining(call.project, call.caller, limit, call.progress, with_model=model)
