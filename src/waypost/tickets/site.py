"""Which tracker a project uses, and where it is."""

from __future__ import annotations

import re

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.tickets.trackers import NO_TRACKER, PROJECT_KEYS, TEAM_KEYS, Tracker, tracker_named

_ADDRESS = r"(?ai)(?:(https?)://)?((?:[a-z\d_.-]{1,253}|\[[a-f\d:]+\])(?::\d{1,5})?)((?:/[\w%~+-][\w%~+.-]*){0,20})/*"


class Site(Record):
    tracker: Tracker
    url: str = ""
    project: str = ""
    pattern: str = ""
    """The team's own way to find ids."""

    @property
    def keys(self) -> list[str]:
        """What the ids of its tickets start with, where that is known."""
        has_keys = self.project and self.tracker.need("project") in (PROJECT_KEYS, TEAM_KEYS)
        return self.project.upper().split(",") if has_keys else []

    @property
    def home(self) -> str:
        """The repository or key where a new ticket goes, and that a bare number belongs to."""
        return self.project.partition(",")[0].lower()

    @property
    def name(self) -> str:
        return f"{self.tracker.title} at {self.url}"

    @property
    def command(self) -> str:
        """The one that connects it."""
        address = f" --url {self.url}" * (self.url != self.tracker.url)
        return f"waypost ticket connect {self.tracker.name}{address}"

    def settings(self) -> dict[str, str]:
        return {"tickets.tracker": self.tracker.name, "tickets.url": self.url, "tickets.project": self.project}


def site_of(project: Project) -> Site:
    """As the settings have it. They come through git, so this alone is no leave to send anything there."""
    settings = config.load(project)
    name, url, place, pattern = (settings[f"tickets.{key}"].strip() for key in ("tracker", "url", "project", "pattern"))
    try:
        site = checked_site(name, url, place) if name else Site(NO_TRACKER)
    except Refused as error:
        raise Refused(f"{config.PATH}, under [tickets]: {error}") from None
    site.pattern = pattern
    return site


def checked_site(name: str, url: str, project: str) -> Site:
    tracker = tracker_named(name)
    project = ",".join(project.replace(",", " ").split())
    address = checked_address(url) if url.strip() else tracker.url
    if project and not tracker.need("project"):
        raise Refused(f"{tracker.title} takes no project. Leave it out.")
    for field, value in (("url", address), ("project", project)):
        need = tracker.need(field)
        if need and (value or need.required) and not re.fullmatch(need.pattern, value, re.ASCII | re.IGNORECASE):
            example = f", such as {need.example}" * bool(need.example)
            raise Refused(f"{tracker.title} needs the {need.label} as its {field} (--{field}){example}.")
    return Site(tracker, address, project)


def checked_address(typed: str) -> str:
    """In one spelling, since tokens are bound to it. Plain HTTP has to be named as such."""
    found = re.fullmatch(_ADDRESS, typed.strip()) if len(typed) < 1_000 else None
    if not found:
        raise Refused("the tracker's address must be like https://host/path, with no password or query in it.")
    return f"{found[1] or 'https'}://{found[2]}".lower() + found[3]
