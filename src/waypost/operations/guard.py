"""Judging a change or a plan."""

from __future__ import annotations

from waypost.base.errors import Refused, unknown
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, Text, operation


@operation(callers=ANYONE, read_only=True)
def check(call: Call, *, base: str = "", uncommitted: bool = False, format: str = "text") -> Result:
    """Check the staged change for broken guardrails, secrets and memories in doubt.

    Only a new violation fails it.

    Args:
        base: check the commits since this branch or commit, and their jobs, as in CI
        uncommitted: check the working tree, staged or not
        format: text, quiet (nothing if all is well), github or sarif

    Example: waypost check --base origin/main --format github
    """
    from waypost.guard.check import findings_in
    from waypost.guard.diffs import diff_of
    from waypost.guard.reports import FORMATS, Checked

    if format.lower() not in FORMATS:
        raise unknown("format", format, FORMATS)
    diff = diff_of(call.project, base, uncommitted=uncommitted)
    findings, warnings = findings_in(call.project, diff)
    if base:
        from waypost.loops.audit import audit

        about_jobs = audit(call.project, diff, base)
        findings, warnings = about_jobs[0] + findings, warnings + about_jobs[1]
    elif not uncommitted and not any(each.has_findings() for each in findings):
        from waypost.loops.learnings import harvest_at_commit

        harvest_at_commit(call.project, [each.path for each in diff.changes])
    return Checked(findings, 0, warnings, len(diff.changes), format.lower())


@operation(callers=ANYONE, read_only=True)
def critique(call: Call, text: Text = "", *, limit: int = 12) -> Result:
    """List the rules, failed approaches and other memories that a plan or a diff runs into.

    Args:
        text: a plan or a diff; by default, the uncommitted changes
        limit: how many memories

    Example: waypost critique "Cache the totals in Redis"
    """
    from waypost.guard.critique import critique

    return critique(call.project, text, limit)


@operation(callers=ANYONE, read_only=True)
def impact(call: Call, *, base: str = "", staged: bool = False, limit: int = 15) -> Result:
    """List the symbols, callers, routes, tests and memories that the uncommitted changes touch.

    Args:
        base: take in the commits since this branch or commit too
        staged: only what is staged
        limit: how many of each

    Example: waypost impact --base main
    """
    from waypost.code.index.access import ask
    from waypost.guard.diffs import diff_of
    from waypost.guard.impact import impact

    if base and staged:
        raise Refused("give --base or --staged, not both.")
    changes = diff_of(call.project, base, uncommitted=not staged).changes
    return ask(call.project, lambda index: impact(index, changes, limit), call.progress)


class Allowed(Result):
    id: str
    minutes: int

    def render(self) -> str:
        return f"Agents may pass guardrail {self.id} for {self.minutes} minutes."


@operation(callers=PERSON)
def allow(call: Call, id: str, *, minutes: int = 10) -> Result:
    """Say yes to an ask-first guardrail for a while, where a client cannot ask.

    Args:
        id: the guardrail's id, or the start of it
        minutes: for how long, up to a day

    Example: waypost allow 3fa9c1
    """
    from waypost.guard import rules
    from waypost.memory.library import Library

    claim, _ = Library(call.project).stored(id)
    if claim.level != rules.ASK_FIRST or not 0 <= minutes <= 24 * 60:
        raise Refused("only an ask-first guardrail can be allowed, and for a day at most.")
    rules.allow(call.project, claim.id, minutes)
    return Allowed(claim.id, minutes)
