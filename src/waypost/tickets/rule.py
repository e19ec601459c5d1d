"""Holding branches to the naming rule."""

from __future__ import annotations

from collections.abc import Sequence

from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import printable
from waypost.base.result import Listing, Result
from waypost.tickets.ids import Ids
from waypost.tickets.naming import Naming
from waypost.tickets.site import site_of

_BRANCHES = "refs/heads/"


class Misnamed(Result):
    branch: str
    severity: str
    """`warn` or `block`."""
    advice: str

    def render(self) -> str:
        outcome = "cannot be pushed" if self.severity == "block" else "breaks the team's rule"
        return f"waypost: the branch {printable(self.branch)} {outcome}. {self.advice}"

    def has_findings(self) -> bool:
        return self.severity == "block"


class Judged(Listing):
    results: Sequence[Misnamed]
    rule: str = ""
    quiet: bool = False

    def render(self) -> str:
        if self.results or self.quiet:
            return "\n".join(each.render() for each in self.results)
        return "The naming rule is off." if self.rule == "off" else "The name is allowed."


def judge(project: Project, names: list[str], *, quiet: bool) -> Judged:
    site = site_of(project)
    naming = Naming(project, site)
    misnamed = [each for each in names if each and not naming.allows(each)] if naming.rule != "off" else []
    if misnamed:
        default = git(project, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD").strip()
        misnamed = [each for each in misnamed if f"origin/{each}" != default]
    example = naming.name(Ids(site).example(), naming.types[0], "short-title", "you")
    advice = f"Names are like {example}: `waypost branch TICKET --rename` renames the one that you are on."
    return Judged([Misnamed(each, naming.rule, advice) for each in misnamed], rule=naming.rule, quiet=quiet)


def pushed_branches(lines: str) -> list[str]:
    """From what git gives a pre-push hook. The name on the remote counts, and deleting one is always allowed."""
    updates = (fields[-3:-1] for line in lines.splitlines() if len(fields := line.split()) >= 4)
    return [ref.removeprefix(_BRANCHES) for commit, ref in updates if ref.startswith(_BRANCHES) and commit.strip("0")]
