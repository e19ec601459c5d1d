"""Branches that are named after tickets."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, Text, operation
from waypost.operations.tickets import desk_of


@operation(callers=ANYONE, reaches_out=True)
def branch(call: Call, ticket: str, *, title: str = "", type: str = "", base: str = "", rename: bool = False) -> Result:
    """Switch to a ticket's branch, and make it if there is none.

    Its name follows the setting branch.format. `branch rule` and `branch check` hold other branches to that.

    Args:
        ticket: its id or link
        title: words for the name; by default the ticket's title
        type: one of branch.types; by default fix for a bug, and otherwise the first
        base: the branch or commit to start from; by default HEAD
        rename: give the name to the branch that you are on

    Example: waypost branch ABC-12
    """
    from waypost.tickets.branching import branch_for

    return branch_for(desk_of(call), ticket, title, type, base, rename=rename)


@operation(callers=ANYONE, read_only=True)
def check(call: Call, name: str = "", *, pushed: Text | None = None, quiet: bool = False) -> Result:
    """Judge a branch's name by the naming rule. It fails only where the rule is block.

    Args:
        name: by default, that of the branch that you are on
        pushed: the lines that git gives a pre-push hook
        quiet: print nothing for a name that is allowed

    Example: waypost branch check "$GITHUB_HEAD_REF"
    """
    from waypost.tickets.rule import judge, pushed_branches

    names = [name or call.project.branch()] if pushed is None else pushed_branches(pushed)
    return judge(call.project, names, quiet=quiet)


@operation(callers=PERSON)
def rule(call: Call, level: str) -> Result:
    """Set the team's naming rule for branches, and add the git hooks that apply it.

    Args:
        level: off; warn, after a checkout; or block, before a push

    Example: waypost branch rule block
    """
    from waypost.agents.install import set_naming_rule

    return set_naming_rule(call.project, level)
