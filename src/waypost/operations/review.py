"""A person's verdict on what agents proposed."""

from __future__ import annotations

from waypost.base import config
from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.result import Listing, Result
from waypost.operations.memory import changed
from waypost.operations.spec import ANYONE, PERSON, Call, Words, operation
from waypost.operations.tickets import add_tickets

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
    from waypost.memory.review import Queue

    queue = Queue(call.project)
    shown, omitted = queue.best(clamp(limit), tidy=not call.only_looks)
    return Listing(shown, omitted, add_tickets(call, shown, queue.proposals.drafts))


@operation(callers=PERSON)
def approve(call: Call, id: Sequence[str] = (), *, all_: bool = False, min_score: float = 0.0) -> Result:
    """Accept proposals.

    Args:
        id: a proposal's id, or the start of it
        all_: every one that waits
        min_score: with --all, only those that score at least this, from 0 to 1

    Example: waypost review approve --all --min-score 0.7
    """
    from waypost.memory.review import Queue

    if bool(id) == all_ or (min_score and not all_) or not 0 <= min_score <= 1:
        raise Refused("give either ids, or --all with a --min-score from 0 to 1.")
    queue = Queue(call.project)
    keys = id or [each.id for each in queue.ranked() if each.score >= min_score]
    return changed(call, Listing(queue.approve(queue.named(keys))))


@operation(callers=PERSON)
def reject(call: Call, id: Sequence[str]) -> Result:
    """Turn proposals down. Those like them will score lower.

    Args:
        id: a proposal's id, or the start of it

    Example: waypost review reject 3fa9c1
    """
    from waypost.memory.review import Queue

    queue = Queue(call.project)
    return Listing(queue.reject(queue.named(id)))


@operation(callers=PERSON)
def edit(call: Call, id: str, text: Words) -> Result:
    """Put a proposal in your own words. It goes on waiting, under a new id.

    Args:
        id: the proposal's id, or the start of it
        text: the new claim

    Example: waypost review edit 3fa9c1 "Uploads retry 5 times"
    """
    from waypost.memory.review import Queue

    queue = Queue(call.project)
    draft = queue.proposals.get(id)
    if draft.action not in ("add", "refute"):
        raise Refused(f"{draft.id} asks to {draft.action} a memory, and has no words of its own. Approve or reject it.")
    key = queue.reword(draft, text)
    reworded = Queue(call.project)
    return reworded.scored(reworded.proposals.get(key))


@operation(callers=PERSON)
def trust(call: Call, id: Sequence[str] = (), *, base: str = "", revoke: bool = False, dry_run: bool = False) -> Result:
    """Allow memories' checks, loops' validators and proxied MCP servers to run on this machine.

    It shows each one first. A command that changes must be trusted again.

    Args:
        id: only these memories' commands
        base: only the validators that `check --base` runs for this branch or commit
        revoke: take the trust back
        dry_run: only show them

    Example: waypost trust
    """
    from waypost.loops.definitions import validators_to_trust
    from waypost.memory.trusting import change_trust, commands_in_memory
    from waypost.proxies.stored import servers_to_trust

    users = {} if base and not id else commands_in_memory(call.project, id, with_refuted=revoke)
    if config.load(call.project)["model.provider"] and not (id or base):
        from waypost.capture.models import to_trust

        users |= {each: ["the settings"] for each in to_trust(call.project)}
    users |= {} if id or base else servers_to_trust(call.project)
    for command, validators in ({} if id else validators_to_trust(call.project, base)).items():
        users.setdefault(command, []).extend(validators)
    return change_trust(call.project, users, revoke=revoke, dry_run=dry_run)
