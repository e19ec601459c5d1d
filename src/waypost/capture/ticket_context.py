"""What tickets add to the commits that name them: often the reason that the message leaves out."""

from __future__ import annotations

from waypost.base.budget import clip
from waypost.capture.candidate import Candidate, merits_of
from waypost.capture.ledger import Ledger
from waypost.capture.messages import Commit, lesson_of
from waypost.capture.quirks import Quirks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.tickets.desk import Desk
    from waypost.tickets.ticket import Ticket

_BEST, _FOR_A_MODEL = 50, 1_000
_EXPLAINED = "its ticket has been read"


def tickets_of(desk: Desk, commits: list[Commit], *, ask: bool) -> dict[str, Ticket]:
    """By commit. Those of this branch that name no ticket have the branch's."""
    from waypost.tickets.current import own_commits
    from waypost.tickets.naming import Naming

    of_the_branch = Naming(desk.project, desk.site).ticket_of(desk.project.branch())
    keys = dict.fromkeys(own_commits(desk.project, "%H") if of_the_branch else (), of_the_branch)
    keys |= {each.hash: named[0] for each in commits if (named := desk.ids.in_text(f"{each.subject}\n\n{each.body}"))}
    tickets = desk.glance(keys.values(), ask=ask)
    return {commit: tickets[key] for commit, key in keys.items() if key in tickets}


def lesson_in(ticket: Ticket, commit: Commit, quirks: Quirks) -> Candidate | None:
    """For a commit that gives no reason, the ticket's description is read as if it were the message's body."""
    explained = Commit(commit.hash, commit.time, commit.author, commit.subject, ticket.description)
    if candidate := lesson_of(explained, quirks):
        candidate.passage = f"{commit.subject}\n\n{commit.body}".strip()
        candidate.merits += merits_of((-0.03, "its reason is in the words of the ticket's author", True))
    return candidate


def explain_the_best(ledger: Ledger, miner: str, desk: Desk) -> None:
    """Put the ticket in the passage, which is what a model or an agent reads."""
    bare = [each for each in ledger.best(miner, _BEST) if all(why != _EXPLAINED for _, why in each.merits)]
    cited = [(each, evidence["ticket"]) for each in bare for evidence in each.evidence if "ticket" in evidence]
    tickets = desk.glance(key for _, key in cited)
    for candidate, key in cited:
        if (ticket := tickets.get(key)) and ticket.read_at:
            candidate.merits += merits_of((0.01, _EXPLAINED, True), (0.04, "its ticket is a bug", ticket.is_a_bug))
            candidate.passage += f"\n\nTicket {key}: {ticket.summary()}\n{clip(ticket.description, _FOR_A_MODEL)}"
            ledger.revise(candidate)
