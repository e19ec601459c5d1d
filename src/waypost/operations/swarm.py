"""Several agents at once, each in a worktree of its own."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation


@operation(callers=ANYONE, reaches_out=True)
def create(call: Call, name: str, task: Words = "", *, base: str = "") -> Result:
    """Make a worktree for one agent, beside the repository, with its index built and its task waiting.

    Args:
        name: also names its folder, and its branch swarm/NAME
        task: what its agent is to do
        base: the branch or commit to begin at; by default, HEAD

    Example: waypost swarm create tax "Add 20% tax to the cart"
    """
    from waypost.swarm import worktrees

    return worktrees.create(call.project, call.caller, name, task, base)


@operation(callers=ANYONE, read_only=True)
def list_(call: Call) -> Result:
    """List the swarm's worktrees.

    Example: waypost swarm list
    """
    from waypost.swarm.status import listing

    return listing(call.project)


@operation(callers=ANYONE, read_only=True)
def status(call: Call) -> Result:
    """Show each worktree's task and changed files, and the files that several are changing.

    Example: waypost swarm status
    """
    from waypost.swarm.status import status

    return status(call.project)


@operation(callers=ANYONE, reaches_out=True)
def remove(call: Call, name: str, *, force: bool = False) -> Result:
    """Remove a worktree and its branch, unless it has uncommitted or unmerged work.

    Args:
        name: the member
        force: drop its uncommitted work, and keep a branch with its unmerged commits; only for a person

    Example: waypost swarm remove tax
    """
    from waypost.swarm import worktrees

    if force and not call.caller.is_person:
        raise Refused("only a person may drop work. Ask the user to run this at a terminal.")
    return worktrees.remove(call.project, name, force=force)
