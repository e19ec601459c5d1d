"""Connecting a clone to its tracker, and disconnecting it."""

from __future__ import annotations

from contextlib import closing, suppress

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.tickets import grants
from waypost.tickets.apis.api import api_for
from waypost.tickets.cache import Cache
from waypost.tickets.grants import KEPT, NONE, TOKEN_VARIABLE, VARIABLE, Grant
from waypost.tickets.site import Site, checked_address, checked_site, site_of
from waypost.tickets.source import Team
from waypost.tickets.trackers import NO_TRACKER, REPOSITORY, TEAM, tracker_named


class Disconnected(Result):
    was_connected: bool
    settings_stay: bool

    def render(self) -> str:
        done = (
            "Disconnected: no token or ticket is kept for this clone."
            if self.was_connected
            else "It was not connected."
        )
        return done + " The team's settings still name the tracker; --settings clears them." * self.settings_stay


def connect(project: Project, name: str, url: str, place: str, user: str, token: str, *, check: bool) -> None:
    """The address is never taken from the settings, or connecting again would vouch for whatever a pull had brought."""
    tracker, before = tracker_named(name), settled_site(project)
    if not url.strip() and before.tracker is tracker and before.url != tracker.url:
        raise Refused(f"the settings name {before.name}. If the token is for that, run `{before.command}`.")
    address = checked_address(url) if url.strip() else tracker.url
    site = checked_site(name, address, place or usual_project(project, Site(tracker, address)))
    grant = new_grant(project, site, user, token)
    with closing(api_for(site, grant.secret(site))) as api:  # making it refuses what could be no token
        if check:
            api.check()
    _settle(project, site, grant)


def connect_through(project: Project, team: Team) -> None:
    if not (offer := team.offer()):
        raise Refused("no team server offers a credential here. Run `waypost login`, or have an admin share one.")
    site = checked_site(offer.tracker, offer.url, offer.project)
    _settle(project, site, Grant(site.tracker.name, site.url, TEAM, home=site.home))


def new_grant(project: Project, site: Site, user: str, token: str) -> Grant:
    """With the token given, or else the variable's, or else the one that is kept for the same address."""
    user, token, kept = user.strip(), token.strip("\ufeff \t\r\n"), grants.stored(project)
    kept = kept if kept and kept.is_for(site) else Grant("", "", NONE)
    credential = KEPT if token else _credential_at_hand(project, site)
    token = (token or kept.token) * (credential == KEPT)
    need = site.tracker.need("token")
    if credential == NONE and need and need.required:
        raise Refused(f"the {need.label} is missing. Run this at a terminal, or pipe it in with `--token -`.")
    if user and not site.tracker.need("user"):
        raise Refused(f"{site.tracker.title} takes no user. Leave it out.")
    return Grant(site.tracker.name, site.url, credential, user or kept.user, token, site.home)


def token_at_hand(project: Project, site: Site) -> str:
    """In words, the one that is used if no other is given."""
    return {VARIABLE: TOKEN_VARIABLE, KEPT: "the one that is kept", NONE: ""}[_credential_at_hand(project, site)]


def check_access(site: Site, secret: str) -> None:
    with closing(api_for(site, secret)) as api:
        api.check()


def usual_project(project: Project, site: Site) -> str:
    """The one in the settings, or else the repository of the git remote."""
    before = settled_site(project)
    if (before.tracker, before.url) == (site.tracker, site.url):
        return before.project
    if site.tracker.need("project") is not REPOSITORY:
        return ""
    from waypost.base.hosting import remote_of

    _, origin, repository = remote_of(project)
    return repository if origin == site.url else ""


def settled_site(project: Project) -> Site:
    """Settings that are at fault count as none, so that connecting can mend them."""
    with suppress(Refused):
        return site_of(project)
    return Site(NO_TRACKER)


def disconnect(project: Project, *, settings: bool) -> Disconnected:
    was_connected, is_named = bool(grants.stored(project)), bool(config.load(project)["tickets.tracker"])
    grants.forget(project)
    Cache(project, Site(NO_TRACKER)).prune(older_than=0)
    if settings and is_named:
        config.save(project, Site(NO_TRACKER).settings())
    return Disconnected(was_connected or (settings and is_named), is_named and not settings)


def _credential_at_hand(project: Project, site: Site) -> str:
    if grants.token_in_the_variable() and grants.address_of_the_variable() in ("", site.url):
        return VARIABLE
    kept = grants.stored(project)
    return KEPT if kept and kept.is_for(site) and kept.token else NONE


def _settle(project: Project, site: Site, grant: Grant) -> None:
    if settled_site(project).settings() != site.settings():
        config.save(project, site.settings())
    grants.keep(project, grant)
    Cache(project, site).prune(older_than=0)  # another token may see other tickets
