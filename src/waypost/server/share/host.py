"""The host's side of a share. Guests read its feed, and cannot write to it: what they send goes to its review queue."""

from __future__ import annotations

import os
from typing import Any

from pydantic import Field
from starlette.routing import Route

from waypost.base.project import Project
from waypost.memory.library import Library
from waypost.memory.proposals import Proposals
from waypost.memory.synced.item import DELETED, Item
from waypost.server.accounts import MEMBER, READER
from waypost.server.endpoint import Input, Name, Visit, endpoint
from waypost.server.feed import Feed
from waypost.server.routes.items import pull
from waypost.team.share.offering import Choice, described, offered
from waypost.team.share.state import Share, Status
from waypost.team.sync.proposals import draft_in
from waypost.team.sync.withholding import fault_in

_MOST_GUESTS_NAMED = 100
_AT_ONCE = 1000


class Pushed(Input):
    name: Name = ""
    proposals: list[str] = Field(max_length=1000)


class Host:
    def __init__(self, project: Project, choice: Choice, share: Share, status: Status, items: dict[str, Item]) -> None:
        self._project, self._choice, self._share, self._status = project, choice, share, status
        self._offered = items
        self._stocked: dict[str, Item] = {}

    def routes(self) -> list[Route]:
        """Each POST holds the database's one write lock, so they take turns."""
        greet, receive = endpoint("POST", "/join", role=READER), endpoint("POST", "/proposals", role=MEMBER)
        return [greet(self.greet), pull, receive(self.receive)]

    def greet(self, visit: Visit) -> dict[str, Any]:
        self._restock(visit)
        self._status.guests = list(dict.fromkeys([*self._status.guests, visit.address]))[-_MOST_GUESTS_NAMED:]
        self._share.tell(self._status)
        return {"name": visit.key.name, "role": visit.key.role}

    def receive(self, visit: Visit, given: Pushed) -> dict[str, Any]:
        """The host picks the ids, so that a guest cannot write over a proposal that waits."""
        guest = f"{given.name[:80] or 'a guest'} at {visit.address}"
        items = [Item(f"proposal/{os.urandom(5).hex()}", "", [], each, guest) for each in given.proposals]
        for item in items:
            item.history = [item.digest]
        drafts = [draft for item in items if not fault_in(item, None) and (draft := draft_in(item)).action == "add"]
        for draft in drafts:
            draft.claim.source = f"shared by {guest}"
        twins = Library(self._project).twins_of([draft.claim for draft in drafts])
        drafts = [draft for draft, twin in zip(drafts, twins, strict=True) if not twin]
        new = {key for key, _ in Proposals(self._project).add(drafts)} & {draft.id for draft in drafts}
        self._status.proposals += len(new)
        self._share.tell(self._status)
        return {"new": sorted(new)}

    def _restock(self, visit: Visit) -> None:
        """Each guest gets the files as they are when it joins."""
        self._offered = offered(self._project, self._choice, self._offered)[0]
        now, before = self._offered, self._stocked
        self._status.offered = described(list(now))
        gone = [Item(key, before[key].file, [DELETED], None) for key in before.keys() - now.keys()]
        changes = []
        for item in (*now.values(), *gone):
            old = before.get(item.key, Item(item.key, "", [], None))
            if item.content != old.content:
                item.history = [*old.history, item.digest]
                changes.append((item, len(old.history)))
        for at in range(0, len(changes), _AT_ONCE):
            Feed(visit.db, visit.key.project_id).append(changes[at : at + _AT_ONCE], visit.site.limits.items)
        self._stocked |= {item.key: item for item, _ in changes}
