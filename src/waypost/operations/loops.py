"""Taking a job through its loops."""

from __future__ import annotations

from waypost.base.errors import Refused, unknown
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PRESENT, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE)
def start(call: Call, name: str, title: Words = "", *, job: str = "", base: str = "") -> Result:
    """Start a loop, and with it a job.

    Args:
        name: the loop; spec for a feature, plan for a hotfix
        title: what the job is for
        job: its folder's name in .waypost/jobs/, to take up one that exists
        base: the branch that it will be merged into, if not the default one; for a person

    Example: waypost loop start spec "Add tax to the cart total"
    """
    from waypost.loops.starting import start

    return start(call.project, call.caller, name, title, job, base)


@operation(callers=ANYONE, read_only=True)
def status(call: Call, *, wait: int = 0) -> Result:
    """Show where the job stands, and the next step.

    Args:
        wait: seconds to wait for validators that are running

    Example: waypost loop status --wait 25
    """
    from waypost.loops.driving import status

    return status(call.project, wait)


@operation(callers=ANYONE)
def advance(call: Call, *, wait: int = 25) -> Result:
    """Finish the current step. After the last skill, the validators run.

    Args:
        wait: seconds to wait for them; after that they go on in the background

    Example: waypost loop advance
    """
    from waypost.loops.driving import advance

    return advance(call.project, call.caller, wait)


@operation(callers=ANYONE, read_only=True)
def list_(call: Call) -> Result:
    """List the jobs that are under way, in every worktree.

    Example: waypost loop list
    """
    from waypost.loops.listing import under_way

    return under_way(call.project)


@operation(callers=ANYONE, read_only=True)
def gate(call: Call, path: str = "", *, limit: int = 20) -> Result:
    """Show what waits at the gate: the spec, the plan, or each file's diff.

    Args:
        path: only this file, from the project's root
        limit: how many files

    Example: waypost loop gate
    """
    from waypost.edit.gate_reading import at_gate

    return at_gate(call.project, path, limit)


@operation(callers=PRESENT)
def approve(call: Call, fingerprint: str = "") -> Result:
    """Pass the gate that waits. It needs a person at a terminal or at the dashboard.

    Args:
        fingerprint: from `loop status`; the approval is refused if anything has changed since

    Example: waypost loop approve
    """
    from waypost.loops.gates import approve

    return approve(call.project, call.caller, fingerprint)


@operation(callers=PRESENT)
def reject(call: Call, feedback: Words, *, fingerprint: str = "") -> Result:
    """Send the work back from the gate that waits.

    Args:
        feedback: what should change
        fingerprint: from `loop status`; it is refused if something else waits by now

    Example: waypost loop reject "Refunds are missing"
    """
    from waypost.loops.gates import reject

    return reject(call.project, call.caller, feedback, fingerprint)


@operation(callers=ANYONE)
def cancel(call: Call, reason: Words = "") -> Result:
    """End the job and stop its validators. Its files stay.

    Args:
        reason: why, for its record

    Example: waypost loop cancel "Replaced by the new checkout"
    """
    from waypost.loops.driving import cancel

    return cancel(call.project, call.caller, reason)


@operation(callers=ANYONE, read_only=True)
def check(call: Call, *, schema: bool = False) -> Result:
    """List the loops, or every fault in them and in their validators and skills.

    Args:
        schema: print the JSON Schema of a loop's file instead

    Example: waypost loop check
    """
    from waypost.loops.checking import check_loops, loop_schema

    return loop_schema() if schema else check_loops(call.project)


@operation(callers=ANYONE)
def learn(call: Call, text: Words, *, kind: str = "gotcha", path: Sequence[str] = ()) -> Result:
    """Note what this job has taught. It stays on the branch until it is proposed.

    Args:
        text: one claim, with its reason
        kind: as for `remember`
        path: a file, folder or glob that it applies to

    Example: waypost loop learn "Floats lose cents, so totals are Decimal" --path cart.py
    """
    from waypost.jobs.store import Jobs
    from waypost.loops.driving import job_in
    from waypost.loops.learnings import learn
    from waypost.memory.intake import one_claim

    claim = one_claim(call.project, call.caller, call.cwd, text, kind, path, "")
    with Jobs(call.project) as jobs:
        return learn(call.project, job_in(jobs), claim)


@operation(callers=ANYONE)
def harvest(call: Call, *, depth: str = "full") -> Result:
    """Turn the job's learnings into proposals for memory.

    Args:
        depth: light (the last commit's files), full (all, and checkpoints) or deep (also check memory and pages)

    Example: waypost loop harvest --depth deep
    """
    from waypost.jobs.store import job_here
    from waypost.loops.learnings import DEPTHS, harvest

    if depth.lower() not in DEPTHS:
        raise unknown("depth", depth, DEPTHS)
    job = job_here(call.project)
    if not job and depth.lower() != "deep":
        raise Refused("no job is here to learn from. `waypost propose` takes a claim at any time.")
    return harvest(call.project, job, depth.lower())
