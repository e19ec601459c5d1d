"""Handing a task from one agent to the next."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def resume(call: Call, id: str | None = None, *, shared: bool = False) -> Result:
    """Show the unfinished task, as the last agent left it.

    Use it when the user says "continue": it has their request and corrections, the plan, the changed files and the
    failing commands.

    Args:
        id: a task or session id, to pick one of several
        shared: take up the task that another machine shared; the id is then a handoff's

    Example: waypost resume
    """
    if shared:
        from waypost.team.handoffs.receiving import take_up

        return take_up(call.project, call.caller, id)
    from waypost.handoff import requests

    return requests.resume(call.project, call.caller, id)


@operation(callers=ANYONE)
def checkpoint(
    call: Call,
    goal: Words = "",
    *,
    step: Sequence[str] = (),
    decision: Sequence[str] = (),
    dead_end: Sequence[str] = (),
    next: str = "",
    share: bool = False,
    patch: bool = False,
) -> Result:
    """Save what the files do not show, for whoever continues this task.

    Give only what changed. Prompts, edits and commands are recorded without it.

    Args:
        goal: what the task is for
        step: the whole plan in order; start a step with [x] if done or [>] if under way
        decision: a choice made, and why
        dead_end: what was tried and failed, and why
        next: the very next thing to do
        share: publish the redacted brief for another machine, on the team server or else the git remote
        patch: with share, publish the changes that are not pushed too

    Example: waypost checkpoint --dead-end "floats round wrongly" --next "switch total() to Decimal"
    """
    from waypost.handoff import requests

    is_empty = not any(text.strip() for text in (goal, next, *step, *decision, *dead_end))
    notes = {"goal": goal, "steps": list(step), "decisions": list(decision), "dead_ends": list(dead_end), "next": next}
    if share:
        from waypost.team.handoffs.sending import send

        return send(call.project, call.caller, None if is_empty else notes, with_patch=patch)
    if patch:
        raise Refused("--patch says what to share. Add --share.")
    if is_empty:
        raise Refused("the checkpoint is empty. Give a goal, a step, a decision, a dead end or what comes next.")
    return requests.checkpoint(call.project, call.caller, notes)


@operation(callers=ANYONE)
def done(call: Call, summary: Words = "", *, task: str | None = None) -> Result:
    """Mark the task finished, with a summary that can be searched later.

    Args:
        summary: what was done, and anything worth finding again
        task: a task or session id, if not the current one

    Example: waypost done "Cart totals include tax and use Decimal"
    """
    from waypost.handoff import requests
    from waypost.team.handoffs.finishing import after_done

    finished = requests.done(call.project, call.caller, summary, task)
    finished.notes = after_done(call.project, call.caller, finished.task)
    return finished


@operation(callers=ANYONE, read_only=True)
def status(call: Call) -> Result:
    """List this branch's tasks, and what waits for review.

    Example: waypost status
    """
    from waypost.handoff.overview import overview

    return overview(call.project)


@operation(callers=ANYONE, read_only=True, reaches_out=True)
def list_(call: Call) -> Result:
    """List the handoffs that have been shared between machines.

    Example: waypost handoff list
    """
    from waypost.team.handoffs.receiving import listed

    return listed(call.project, call.caller)


@operation(callers=ANYONE, reaches_out=True)
def apply(call: Call, id: str | None = None, *, preview: bool = False) -> Result:
    """Merge a shared handoff's patch into the working tree: all of it or none, and `undo` takes it back.

    Args:
        id: the handoff, if not the one that `resume --shared` picks
        preview: show the diff and write nothing

    Example: waypost handoff apply
    """
    from waypost.edit.transaction import editing
    from waypost.swarm.overlap import warnings_for
    from waypost.team.handoffs.applying import apply_patch
    from waypost.team.handoffs.receiving import patch_of

    handoff, patch = patch_of(call.project, call.caller, id)
    with editing(call.project, call.caller, warnings_for, preview=preview) as transaction:
        return apply_patch(transaction, handoff, patch)


@operation(callers=ANYONE, reaches_out=True)
def drop(call: Call, id: str | None = None) -> Result:
    """Withdraw a shared handoff. Only a person may withdraw one that another checkout shared.

    Args:
        id: the handoff, if not the one shared from this checkout and branch

    Example: waypost handoff drop
    """
    from waypost.team.handoffs.sending import withdraw

    return withdraw(call.project, call.caller, id)
