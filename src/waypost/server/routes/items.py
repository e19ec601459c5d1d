"""The two halves of a sync."""

from __future__ import annotations

from typing import Any

from pydantic import Field
from starlette.exceptions import HTTPException

from waypost.memory.synced.item import Item
from waypost.server.accounts import MEMBER, READER
from waypost.server.endpoint import Input, Name, Visit, endpoint
from waypost.server.feed import Feed


class Since(Input):
    cursor: Name = ""


class Change(Input):
    key: str
    file: str
    history: str
    content: str | None
    seen: int = Field(ge=0)
    """How many of the history's versions the sender believes the server to have."""


class Push(Input):
    items: list[Change] = Field(max_length=1000)


@endpoint("GET", "/items", role=READER)
def pull(visit: Visit, given: Since) -> dict[str, Any]:
    feed = Feed(visit.db, visit.key.project_id)
    if (seq := feed.seq_at(given.cursor)) is None:
        raise HTTPException(410, "the cursor is from another database, or from before a restore. Start again.")
    page, cursor, more = feed.after(seq)
    return {"items": page, "cursor": cursor or given.cursor, "more": more, "role": visit.key.role}


@endpoint("POST", "/items", role=MEMBER, audit="sync.push")
def push(visit: Visit, given: Push) -> dict[str, Any]:
    changes = [
        (Item(each.key, each.file, each.history.split(), each.content, visit.key.name).checked(), each.seen)
        for each in given.items
    ]
    taken = Feed(visit.db, visit.key.project_id).append(changes, visit.site.limits.items)
    names = (item.key + " deleted" * (item.content is None) for item in taken[:20])
    visit.subject = f"{len(taken):,} of {len(changes):,} taken: {', '.join(names)}".rstrip(": ")
    return {"taken": [item.key for item in taken]}


ROUTES = [pull, push]
