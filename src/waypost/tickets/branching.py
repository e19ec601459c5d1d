"""Making a branch for a ticket."""

from __future__ import annotations

import re
import unicodedata

from waypost.base.errors import Refused, unknown
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import MASK, redact
from waypost.base.result import Result
from waypost.guard.diffs import commit_of
from waypost.tickets.desk import Desk
from waypost.tickets.naming import Naming
from waypost.tickets.ticket import Heading, Missing, Ticket

_LONGEST_SLUG = 40


class Branched(Result):
    branch: str
    action: str
    """`created`, `switched` or `renamed`."""
    ticket: Heading
    warnings: list[str]

    def render(self) -> str:
        done = {"created": "Switched to the new branch", "switched": "Switched to", "renamed": "Renamed this branch to"}
        lines = [f"{done[self.action]} {self.branch}", *[self.ticket.render()] * bool(self.ticket.read_at)]
        return "\n".join([*lines, *(f"warning: {each}" for each in self.warnings)])


def branch_for(desk: Desk, typed: str, title: str, type_: str, base: str, *, rename: bool) -> Branched:
    project, naming = desk.project, Naming(desk.project, desk.site)
    if not project.git_dir:
        raise Refused("this is not a git repository, so it has no branches.")
    if type_ and type_ not in naming.types:
        raise unknown("type of branch", type_, naming.types)
    if rename and (base or not project.branch() or naming.is_exempt(project.branch())):
        raise Refused("--rename is for the branch of a piece of work, and takes no base. Leave it out to make one.")
    ticket = _ticket(desk, desk.ids.typed(typed))
    user = _slug(git(project, "config", "user.email").partition("@")[0]) or "dev"
    name = naming.name(ticket.id, type_ or naming.usual_type(ticket.is_a_bug), _slug(title or ticket.title), user)
    if not naming.allows(name) or not git(project, "check-ref-format", "--branch", name):
        raise Refused(f"{name!r} would not do for a branch. Check the id, branch.format and tickets.project.")
    if rename:
        _rename(project, name)
        return Branched(name, "renamed", ticket.heading(), desk.warnings)
    local, remote = _branches(project, "heads", 2), _branches(project, "remotes", 3)
    if name not in local and not (title or type_ or base):  # a ticket's title can change, so its id finds the branch
        name = next((each for each in local if naming.allows(each) and naming.ticket_of(each) == ticket.id), name)
    if name not in (*local, *remote):
        git(project, "switch", "--no-track", "--create", name, *([commit_of(project, base)] if base else []))
        return Branched(name, "created", ticket.heading(), desk.warnings)
    if base:
        raise Refused(f"the branch {name} exists. Leave out --base to go on with it, or give another --title.")
    git(project, "switch", "--guess", name)
    return Branched(name, "switched", ticket.heading(), desk.warnings)


def _rename(project: Project, name: str) -> None:
    git(project, "branch", "--move", name)
    if project.branch() != name:
        raise Refused(f"git did not rename this branch. If {name} exists already, give another --title.")


def _branches(project: Project, kind: str, depth: int) -> list[str]:
    """The latest first."""
    form = f"--format=%(refname:lstrip={depth})"
    return git(project, "for-each-ref", "--sort=-committerdate", form, f"refs/{kind}").split()


def _ticket(desk: Desk, key: str) -> Ticket:
    """A branch can be made without the tracker, but not for a ticket that it says does not exist."""
    try:
        ticket = desk.show(key) if desk.site.tracker.name else Ticket(key)
    except Missing:
        raise
    except Refused as error:
        ticket = Ticket(key, warnings=[f"the ticket was not read: {error}"])
    desk.warnings += ticket.warnings
    return ticket


def _slug(text: str) -> str:
    bare = unicodedata.normalize("NFKD", redact(text[:1_000]).replace(MASK, " ").casefold())
    words = "-".join(re.findall(r"[a-z\d]+", re.sub("[\u0300-\u036f'\u2019]", "", bare), re.ASCII))
    return words if len(words) <= _LONGEST_SLUG else words[: _LONGEST_SLUG + 1].rsplit("-", 1)[0]
