"""What a tracker can be asked, whether directly or through the team's server."""

from __future__ import annotations

from typing import Protocol

from waypost.base.record import Record
from waypost.tickets.site import Site
from waypost.tickets.ticket import Ticket


class Source(Protocol):
    def read(self, key: str) -> Ticket: ...

    def create(self, title: str, description: str, type_: str) -> Ticket: ...

    def comment(self, key: str, text: str) -> Ticket: ...

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        """Also whether it had to move."""

    def hurry(self) -> None:
        """Wait for nothing that is slow."""

    def close(self) -> None: ...


class Offer(Record):
    """The tracker for which the team's server holds a credential."""

    tracker: str
    url: str
    project: str
    writes: bool
    """Whether members may create, comment and transition with it."""


class Team(Protocol):
    """The team's server. Its package is above this one, so operations hand it in."""

    def offer(self) -> Offer | None:
        """None if it has no credential, or this clone has no server."""

    def source(self, site: Site) -> Source: ...
