"""How a clone stands with its tracker."""

from __future__ import annotations

from urllib.parse import urlsplit

from waypost.base import config
from waypost.base.addresses import is_loopback
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.tickets import grants
from waypost.tickets.current import ticket_here
from waypost.tickets.desk import Desk
from waypost.tickets.grants import KEPT, NONE, TOKEN_VARIABLE, VARIABLE, Grant
from waypost.tickets.site import Site
from waypost.tickets.source import Offer, Team
from waypost.tickets.ticket import Heading
from waypost.tickets.trackers import TEAM, TRACKERS

_HOW = {
    KEPT: "with a token kept for this clone",
    VARIABLE: f"with the token in {TOKEN_VARIABLE}",
    TEAM: "through the team's server",
    NONE: "without a token",
}


class Status(Result):
    tracker: str
    """The one that the settings name, if any."""
    title: str
    url: str
    project: str
    connected: bool = False
    credential: str = ""
    """`kept`, `variable`, `team` or `none`."""
    writes: bool = False
    problem: str = ""
    """Why it is not connected, and what to do."""
    team: Offer | None = None
    ticket: Heading | None = None
    """This branch's."""
    rule: str = "off"
    warnings: list[str] = []

    def render(self) -> str:
        lines = [self.problem[:1].upper() + self.problem[1:]]
        if self.connected:
            where = f"{self.title} at {self.url}" + f" ({self.project})" * bool(self.project)
            lines = [f"Connected to {where}, {_HOW[self.credential]}{', to read only' * (not self.writes)}."]
        if self.team and self.credential != TEAM:
            held = f"The team's server holds a credential for {self.team.tracker} at {self.team.url}"
            lines.append(f"{held}: `waypost ticket connect team` uses it.")
        lines += [f"This branch is for {self.ticket.render()}"] if self.ticket else []
        lines += [f"The naming rule for branches is {self.rule}."] * (self.rule != "off")
        return "\n".join([*lines, *(f"warning: {each}" for each in self.warnings)])


def status_of(desk: Desk, team: Team, *, check: bool) -> Status:
    project, site = desk.project, desk.site
    status = Status(site.tracker.name, site.tracker.title, site.url, site.project)
    status.rule = config.load(project)["branch.rule"].lower()
    try:
        status.team = team.offer()
    except Refused as error:
        status.warnings.append(f"the team's server was not asked: {error}")
    try:
        grant = grants.grant_for(project, site)
        secret = grant.secret(site)
        if grant.credential == TEAM and not (status.team or status.warnings):
            raise Refused(f"the team's server no longer offers a credential. A person can run `{site.command}`.")
        if check and grant.credential != TEAM:
            from waypost.tickets.connecting import check_access

            check_access(site, secret)
    except Refused as error:
        status.problem = str(error)
    else:
        status.connected, status.credential = True, grant.credential
        may_write = (not status.team or status.team.writes) if grant.credential == TEAM else bool(secret)
        status.writes = site.tracker.writes and may_write and not grant.why_not_write(site)
        status.warnings += _cautions(site, grant)
    if site.tracker.name in TRACKERS and (key := ticket_here(project, site)):
        ticket = desk.glance([key]).get(key) if status.connected else desk.cache.get(key).ticket
        status.ticket = ticket.heading() if ticket else Heading(key)
    status.warnings += desk.warnings
    return status


def _cautions(site: Site, grant: Grant) -> list[str]:
    is_exposed = site.url.startswith("http:") and not is_loopback(urlsplit(site.url).hostname or "")
    is_unused = grant.credential != VARIABLE and bool(grants.token_in_the_variable())
    return [
        *filter(None, [grant.why_not_write(site) * site.tracker.writes]),
        *["the address is plain HTTP, so the network can read the token and the tickets"] * is_exposed,
        *[f"{TOKEN_VARIABLE} is not used, since it was not given for this address"] * is_unused,
    ]
