"""What a blocked change teaches, offered to memory."""

from __future__ import annotations

import time

from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.guard.findings import CRITICAL, Finding
from waypost.guard.secrets import PREFIX
from waypost.memory.claim import new_claim
from waypost.memory.library import Library
from waypost.memory.proposals import Draft, Proposals

AUTHOR = "guard"


def propose_gotcha(project: Project, findings: list[Finding]) -> None:
    """One proposal, about the first secret or else the first critical finding.

    It names no line, so the same mistake gives the same words, and is not proposed again once it waits, was accepted
    or was rejected.
    """
    blocked = [finding for finding in findings if finding.severity == CRITICAL]
    if not blocked:
        return
    first = min(blocked, key=lambda each: (not each.rule.startswith(PREFIX), each.path, each.rule))
    claim = new_claim(sanitize(_lesson(first), 1000), "gotcha", [first.path], "", AUTHOR)
    if not Library(project).twins_of([claim])[0]:
        Proposals(project).add([Draft(claim.id, "add", claim, "", AUTHOR, time.time(), project.worktree)])


def _lesson(finding: Finding) -> str:
    if finding.rule.startswith(PREFIX):
        kind = finding.rule.removeprefix(PREFIX).replace("-", " ")
        return f"A credential ({kind}) was once written into {finding.path}. Read such values from the environment."
    return f"A change to {finding.path} was blocked: {finding.message}"
