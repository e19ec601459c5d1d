"""The ticket that each proposal came from."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from waypost.base.errors import Refused
from waypost.memory.proposals import Draft
from waypost.memory.review import Proposal
from waypost.tickets.desk import Desk
from waypost.tickets.naming import Naming


def put_beside(desk: Desk, proposals: Sequence[Proposal], drafts: Sequence[Draft]) -> list[str]:
    """It gives warnings."""
    naming, by_id = Naming(desk.project, desk.site), {each.id: each for each in drafts}
    keys = {each.id: _key_of(by_id[each.id], desk, naming) for each in proposals if each.id in by_id}
    tickets = desk.glance(filter(None, keys.values()))
    for proposal in proposals:
        if ticket := tickets.get(keys.get(proposal.id, "")):
            proposal.ticket = ticket.heading()
            proposal.evidence = [each for each in proposal.evidence if each != f"ticket: {ticket.id}"]
    return desk.warnings


def _key_of(draft: Draft, desk: Desk, naming: Naming) -> str:
    """The one that it cites, or else that of the commit or the branch that it came from."""
    for evidence in draft.claim.evidence:
        with suppress(KeyError, Refused):
            return desk.ids.typed(evidence["ticket"])
    cited = desk.ids.in_text(draft.claim.source) if draft.claim.source.startswith("commit ") else []
    return cited[0] if cited else naming.ticket_of(draft.branch)
