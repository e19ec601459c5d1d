"""A project's tickets: asked for where a person has given leave, and remembered."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import closing

from waypost.base.caller import is_for_the_gateway
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.tickets.cache import Cache
from waypost.tickets.current import ticket_here
from waypost.tickets.grants import grant_for
from waypost.tickets.ids import Ids
from waypost.tickets.outgoing import checked_text, checked_title
from waypost.tickets.site import site_of
from waypost.tickets.source import Source, Team
from waypost.tickets.ticket import Missing, Ticket, Written
from waypost.tickets.trackers import TEAM

_FRESH = 15 * 60
_MOST_AT_A_GLANCE, _AT_ONCE, _A_GLANCE = 50, 4, 3


class Desk:
    def __init__(self, project: Project, team: Callable[[], Team]) -> None:
        self.project, self.site, self._team = project, site_of(project), team
        self.ids, self.cache = Ids(self.site), Cache(project, self.site)
        self.warnings: list[str] = []
        self._may_ask = not is_for_the_gateway()

    def show(self, typed: str) -> Ticket:
        """As it was last read, if the tracker does not answer."""
        with closing(self._source()) as source:
            key = self._key(typed)
            self.cache.prune()
            try:
                return self._read(source, key)
            except Refused as error:
                if not (ticket := self.cache.get(key).ticket):
                    raise
                ticket.warnings = [f"{error} This is the ticket as it was last read."]
                return ticket

    def create(self, title: str, description: str, type_: str) -> Written:
        title, description = checked_title(title), checked_text("description", description)
        with closing(self._source(to_write=True)) as source:
            return self._written("created", source.create(title, description, type_.strip()))

    def comment(self, typed: str, text: str) -> Written:
        with closing(self._source(to_write=True)) as source:
            return self._written("commented", source.comment(self.ids.typed(typed), checked_text("comment", text, 1)))

    def transition(self, typed: str, status: str) -> Written:
        with closing(self._source(to_write=True)) as source:
            ticket, has_moved = source.transition(self.ids.typed(typed), status)
            return self._written("moved" if has_moved else "unchanged", ticket)

    def glance(self, keys: Iterable[str], *, ask: bool = True) -> dict[str, Ticket]:
        """For tickets that only accompany something else: it takes a few seconds at most, and never fails.

        One that could not be read has only its id. One that does not exist is left out.
        """
        entries = {key: self.cache.get(key) for key in dict.fromkeys(keys)}
        due = [key for key, entry in entries.items() if time.time() - entry.asked_at > _FRESH][:_MOST_AT_A_GLANCE]
        if due and ask and self._may_ask:
            self._refresh(due)
            entries |= {key: self.cache.get(key) for key in due}
        return {key: entry.ticket or Ticket(key) for key, entry in entries.items() if not entry.is_missing}

    def _refresh(self, keys: list[str]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        deadline, problems = time.monotonic() + _A_GLANCE, list[str]()

        def refresh(source: Source, key: str) -> None:
            if len(problems) >= _AT_ONCE:  # the fault is not one ticket's, and the next look should not wait for it
                self.cache.put(key, self.cache.get(key).ticket)
            elif time.monotonic() < deadline:
                try:
                    self._read(source, key)
                except Missing:
                    pass
                except Refused as error:
                    problems.append(str(error))

        try:
            with closing(self._source()) as source, ThreadPoolExecutor(_AT_ONCE) as pool:
                source.hurry()
                list(pool.map(refresh, [source] * len(keys), keys))
        except Refused as error:
            problems.append(str(error))
        if problems:
            self._may_ask = False
            self.warnings.append(f"not every ticket was read: {problems[0]}")

    def _read(self, source: Source, key: str) -> Ticket:
        try:
            ticket = source.read(key)
        except Refused as error:
            is_missing = isinstance(error, Missing)
            self.cache.put(key, None if is_missing else self.cache.get(key).ticket, is_missing=is_missing)
            raise
        self.cache.put(key, ticket)
        return ticket

    def _written(self, action: str, ticket: Ticket) -> Written:
        self.cache.put(ticket.id, ticket)
        return Written(action, ticket.heading())

    def _key(self, typed: str) -> str:
        if key := self.ids.typed(typed) if typed.strip() else ticket_here(self.project, self.site):
            return key
        raise Refused(f"neither this branch nor its commits name a ticket. Give an id, such as {self.ids.example()}.")

    def _source(self, *, to_write: bool = False) -> Source:
        grant = grant_for(self.project, self.site)
        if to_write and (why := grant.why_not_write(self.site)):
            raise Refused(why)
        if grant.credential == TEAM:
            return self._team().source(self.site)
        from waypost.tickets.apis.api import api_for

        return api_for(self.site, grant.secret(self.site))
