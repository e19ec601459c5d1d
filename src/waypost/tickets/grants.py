"""A person's leave to ask one tracker, for one clone, with the token if one is kept.

The settings come through git and may name any host. So nothing is sent, with a token or without, unless a grant names
the same tracker and address. Nothing is written unless it names the same project too.
"""

from __future__ import annotations

import json
import os
from hashlib import sha256

from waypost.base.errors import Refused
from waypost.base.files import remove, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project, user_state
from waypost.base.record import Record, plain
from waypost.tickets.site import Site, checked_address
from waypost.tickets.trackers import TEAM

FORMAT = 1
TOKEN_VARIABLE, URL_VARIABLE = "WAYPOST_TICKET_TOKEN", "WAYPOST_TICKET_URL"
KEPT, VARIABLE, NONE = "kept", "variable", "none"


class Grant(Record):
    tracker: str
    url: str
    credential: str
    """`kept`, `variable`, `team` or `none`."""
    user: str = ""
    token: str = ""
    home: str = ""

    def is_for(self, site: Site) -> bool:
        return (self.tracker, self.url) == (site.tracker.name, site.url)

    def why_not_write(self, site: Site) -> str:
        """On a host that many share, another project may be a stranger's, or public."""
        if self.home == site.home:
            return ""
        change = f"the settings now name the project {site.home!r}, but this clone was connected to {self.home!r}"
        command = "waypost ticket connect team" if self.credential == TEAM else site.command
        return f"{change}, so nothing is written. If the change is right, a person can run `{command}`."

    def secret(self, site: Site) -> str:
        """The token, after `user:` where the tracker has one."""
        token = token_in_the_variable() if self.credential == VARIABLE else self.token
        if self.credential == VARIABLE and not token:
            raise Refused(f"{TOKEN_VARIABLE} is not set here. Set it, or keep a token with `{site.command}`.")
        return f"{self.user}:{token}" if self.user and ":" not in token else token


def grant_for(project: Project, site: Site) -> Grant:
    if not site.tracker.name:
        raise Refused("no tracker is connected. A person can run `waypost ticket connect`.")
    kept = stored(project)
    kept_here = kept if kept and kept.is_for(site) else None
    named, is_set = address_of_the_variable(), bool(token_in_the_variable())
    if named == site.url and (is_set or not kept_here):
        user, home = (kept_here.user, kept_here.home) if kept_here else ("", site.home)
        return Grant(site.tracker.name, site.url, VARIABLE if is_set else NONE, user, home=home)
    if kept and not kept_here:
        change = f"the settings now name {site.name}, but this clone was connected to {kept.tracker} at {kept.url}"
        raise Refused(f"{change}, so nothing was sent. If the change is right, a person can run `{site.command}`.")
    if not kept or (kept.credential == VARIABLE and named not in ("", site.url)):
        unused = f" {TOKEN_VARIABLE} goes there only if {URL_VARIABLE} names it." * is_set
        raise Refused(f"{site.name} is not connected on this machine. A person can run `{site.command}`.{unused}")
    return kept


def token_in_the_variable() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def address_of_the_variable() -> str:
    """Whoever sets the environment may say there whose token it is, as CI has to."""
    named = os.environ.get(URL_VARIABLE, "").strip()
    try:
        return named and checked_address(named)
    except Refused as error:
        raise Refused(f"{URL_VARIABLE}: {error}") from None


def stored(project: Project) -> Grant | None:
    entry = object_at(_path(project), newest=FORMAT, grant=dict)
    return Grant(**entry["grant"]) if entry else None


def keep(project: Project, grant: Grant) -> None:
    entry = {"format": FORMAT, "project": project.private, "grant": plain(grant)}
    write_atomically(_path(project), json.dumps(entry).encode())


def forget(project: Project) -> None:
    remove(_path(project))


def _path(project: Project) -> str:
    return os.path.join(user_state(), "trusted-trackers", sha256(os.fsencode(project.private)).hexdigest()[:32])
