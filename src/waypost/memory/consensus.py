"""What the team's machines found about a memory, as of the last `sync`. No verdict here is ever made from it."""

from __future__ import annotations

import json
import os
from hashlib import sha256

from waypost.base.clock import ago
from waypost.base.drawer import Drawer
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.memory.claim import Claim
from waypost.memory.verdict import VERIFIED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MARK_LENGTH = 12
REPORTS = "reports"


class Finding(Result):
    holder: str
    commit: str
    status: str
    at: float


class Consensus(Result):
    branch: str
    verified: int
    total: int
    results: list[Finding]
    omitted: int
    """Checkouts that reported on this branch too long ago to be among those that were fetched."""

    @property
    def headline(self) -> str:
        return f"{self.verified} of {self.total} {'verifies' if self.verified == 1 else 'verify'} it on {self.branch}"

    def render(self) -> str:
        groups: dict[tuple[str, str], list[Finding]] = {}
        for each in self.results:
            groups.setdefault((each.status, each.commit), []).append(each)
        lines = [
            f"    {status} at {commit[:10]}: {', '.join(each.holder for each in group)} ({ago(group[0].at)})"
            for (status, commit), group in groups.items()
        ]
        rest = f" ({self.omitted:,} earlier reports are not counted)" * bool(self.omitted)
        return "\n".join([self.headline + rest, *lines])


def mark_of(claim: Claim) -> str:
    """Stands for all that a verdict is about, so a memory that is edited or confirmed starts with no votes."""
    grounds = [claim.id, claim.text, claim.paths, claim.evidence, claim.anchors, claim.earlier]
    return sha256(json.dumps(grounds, sort_keys=True).encode()).hexdigest()[:MARK_LENGTH]


def drawer_of(project: Project) -> Drawer:
    """It has the list of reports, and each report's sheet under its hash. A sheet lists marks by status."""
    return Drawer(project, "consensus-1")


def kept(project: Project, name: str) -> dict[str, Any]:
    return object_at(os.path.join(drawer_of(project).folder, name))


def consensus_on(project: Project, claim: Claim) -> list[Consensus]:
    return tallied(kept(project, REPORTS).get("branches", []), lambda sheet: kept(project, sheet), claim)


def tallied(branches: list[dict[str, Any]], read: Callable[[str], dict[str, str]], claim: Claim) -> list[Consensus]:
    """`read` gives the sheet that has a hash."""
    mark, statuses, found = mark_of(claim), dict[str, str](), []
    for branch in branches:
        for sheet in {each["sheet"] for each in branch["reports"]} - statuses.keys():
            statuses[sheet] = next((status for status, marks in read(sheet).items() if mark in marks), "")
        findings = [
            Finding(each["holder"], each["commit"], statuses[each["sheet"]], each["at"])
            for each in branch["reports"]
            if statuses[each["sheet"]]
        ]
        if findings:
            verified = sum(each.status == VERIFIED for each in findings)
            found.append(Consensus(branch["name"], verified, len(findings), findings, branch["omitted"]))
    return found
