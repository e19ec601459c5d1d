"""The tracker by way of the team's server, which holds the one credential."""

from __future__ import annotations

from contextlib import closing
from typing import Any

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.jsonlines import as_object, text_at
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.tickets.connecting import check_access, new_grant
from waypost.tickets.grants import grant_for
from waypost.tickets.ids import Ids
from waypost.tickets.site import Site, checked_site, site_of
from waypost.tickets.source import Offer
from waypost.tickets.ticket import Missing, Ticket, cleaned
from waypost.tickets.trackers import TEAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.base.team_server import TeamServer


class Shared(Result):
    offer: Offer | None

    def render(self) -> str:
        if not self.offer:
            return "The team's server holds no credential for a tracker now."
        may = "read and write" if self.offer.writes else "read"
        held = f"The team's server holds the credential for {self.offer.url}, and members may {may} tickets with it."
        return f"{held}\nEach of them runs `waypost ticket connect team`."


class TeamTracker:
    def __init__(self, project: Project) -> None:
        self._project = project

    def offer(self) -> Offer | None:
        if not config.load(self._project)["team.url"]:
            return None
        with closing(self._server()) as server:
            server.hurry()
            return _offer_in(server.get("/tracker"))

    def source(self, site: Site) -> _Relay:
        return _Relay(self._server(), site)

    def share(self, user: str, token: str, *, writes: bool) -> Shared:
        """Only a tracker that this clone is connected to, since the settings alone could name any host."""
        site = site_of(self._project)
        grant = grant_for(self._project, site)
        if why := grant.why_not_write(site):  # members could otherwise read a project that a pull had named
            raise Refused(why)
        if token.strip():
            grant = new_grant(self._project, site, user, token)
        elif grant.credential == TEAM:
            raise Refused("this clone holds no token to share. Pipe one in with `--token -`.")
        with closing(self._server()) as server:
            check_access(site, grant.secret(site))
            shared = _named(site) | {"secret": grant.secret(site), "writes": writes}
            return Shared(_offer_in(server.post("/tracker", shared)))

    def withdraw(self) -> Shared:
        with closing(self._server()) as server:
            return Shared(_offer_in(server.post("/tracker/remove")))

    def _server(self) -> TeamServer:
        from waypost.base.logins import team_server

        return team_server(self._project)


class _Relay:
    """Each request names the tracker that is meant, so that a server which has another can refuse it."""

    def __init__(self, server: TeamServer, site: Site) -> None:
        self._server, self._site = server, site

    def read(self, key: str) -> Ticket:
        return self._ask("read", id=key)[0]

    def create(self, title: str, description: str, type_: str) -> Ticket:
        return self._ask("create", title=title, text=description, type=type_)[0]

    def comment(self, key: str, text: str) -> Ticket:
        return self._ask("comment", id=key, text=text)[0]

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        return self._ask("transition", id=key, status=status)

    def hurry(self) -> None:
        self._server.hurry()

    def close(self) -> None:
        self._server.close()

    def _ask(self, action: str, **given: str) -> tuple[Ticket, bool]:
        answer = self._server.post(f"/tickets/{action}", _named(self._site) | given, once=action != "read")
        if missing := text_at(answer, "missing"):
            raise Missing(cleaned("", {"title": missing}).title)
        fields = {name: text for name, text in as_object(answer.get("ticket")).items() if isinstance(text, str)}
        return cleaned(Ids(self._site).typed(fields.get("id", "")), fields), answer.get("changed") is True


def _named(site: Site) -> dict[str, Any]:
    return {"tracker": site.tracker.name, "url": site.url, "project": site.project}


def _offer_in(answer: dict[str, Any]) -> Offer | None:
    if not (offer := as_object(answer.get("offer"))):
        return None
    site = checked_site(text_at(offer, "tracker"), text_at(offer, "url"), text_at(offer, "project"))
    return Offer(**_named(site), writes=offer.get("writes") is True)
