"""What tickets add to the commits that name them: often the reason that the message leaves out."""

from __future__ import annotations

from waypost.base.budget import clip
from waypost.capture.candidate import Candidate, merits_of
from waypost.capture.messages import Commit, lesson_of
from waypost.capture.quirks import Quirks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.tickets.desk import Desk
    from waypost.tickets.ticket import Ticket

_FOR_A_MODEL = 1_000


def tickets_of(desk: Desk, commits: list[Commit]) -> dict[str, Ticket]:
    """By commit. Those of this branch that name no ticket have the branch's."""
    from waypost.tickets.current import own_commits
    from waypost.tickets.naming import Naming

    of_the_branch = Naming(desk.project, desk.site).ticket_of(desk.project.branch())
    keys = dict.fromkeys(own_commits(desk.project, "%H") if of_the_branch else (), of_the_branch)
    keys |= {each.hash: named[0] for each in commits if (named := desk.ids.in_text(f"{each.subject}\n\n{each.body}"))}
    tickets = desk.glance(keys.values())
    return {commit: tickets[key] for commit, key in keys.items() if key in tickets}


def lesson_in(ticket: Ticket, commit: Commit, quirks: Quirks) -> Candidate | None:
    """For a commit that gives no reason, the ticket's description is read as if it were the message's body."""
    if candidate := lesson_of(
        Commit(commit.hash, commit.time, commit.author, commit.subject, ticket.description), quirks
    ):
        candidate.passage = f"{commit.subject}\n\n{commit.body}".strip()
        candidate.merits += merits_of((-0.03, "its reason is in the words of the ticket's author", True))
    return candidate


def with_ticket(candidate: Candidate, ticket: Ticket) -> Candidate:
    candidate.evidence = [*candidate.evidence, {"ticket": ticket.id}]
    candidate.merits += merits_of((0.05, "its ticket is a bug", ticket.is_a_bug))
    if ticket.read_at:
        candidate.passage += f"\n\nTicket {ticket.id}: {ticket.summary()}\n{clip(ticket.description, _FOR_A_MODEL)}"
    return candidate
