"""A person's verdict on what agents proposed."""

from __future__ import annotations

from waypost.base.budget import clamp
from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, PERSON, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def list_(call: Call, *, limit: int = 50) -> Result:
    """List the proposals that wait for a person, best first.

    Args:
        limit: how many proposals

    Example: waypost review list
    """
    from waypost.memory.proposals import Proposals

    ranked = Proposals(call.project).ranked()
    return Listing(ranked[: clamp(limit)], len(ranked[clamp(limit) :]))


@operation(callers=PERSON)
def approve(call: Call, id: Sequence[str]) -> Result:
    """Accept proposals into memory.

    Args:
        id: a proposal's id, or the start of it

    Example: waypost review approve 3fa9c1
    """
    from waypost.memory import intake

    return Listing(intake.review(call.project, id, accept=True))


@operation(callers=PERSON)
def reject(call: Call, id: Sequence[str]) -> Result:
    """Turn proposals down.

    Args:
        id: a proposal's id, or the start of it

    Example: waypost review reject 3fa9c1
    """
    from waypost.memory import intake

    return Listing(intake.review(call.project, id, accept=False))
