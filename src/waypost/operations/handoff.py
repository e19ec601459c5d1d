"""Handing a task from one agent to the next."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def resume(call: Call, id: str | None = None) -> Result:
    """Show the unfinished task, as the last agent left it.

    Use it when the user says "continue": it has their request and corrections, the plan, the changed files and the
    failing commands.

    Args:
        id: a task or session id, to pick one of several

    Example: waypost resume
    """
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
) -> Result:
    """Save what the files do not show, for whoever continues this task.

    Give only what changed. Prompts, edits and commands are recorded without it.

    Args:
        goal: what the task is for
        step: the whole plan in order; start a step with [x] if done or [>] if under way
        decision: a choice made, and why
        dead_end: what was tried and failed, and why
        next: the very next thing to do

    Example: waypost checkpoint --dead-end "floats round wrongly" --next "switch total() to Decimal"
    """
    from waypost.handoff import requests

    if not any(text.strip() for text in (goal, next, *step, *decision, *dead_end)):
        raise Refused("the checkpoint is empty. Give a goal, a step, a decision, a dead end or what comes next.")
    notes = {"goal": goal, "steps": list(step), "decisions": list(decision), "dead_ends": list(dead_end), "next": next}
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

    return requests.done(call.project, call.caller, summary, task)


@operation(callers=ANYONE, read_only=True)
def status(call: Call) -> Result:
    """List this branch's tasks, and what waits for review.

    Example: waypost status
    """
    from waypost.handoff.overview import overview

    return overview(call.project)
