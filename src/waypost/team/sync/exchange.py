"""Items to and from a server, in pages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.jsonlines import as_object, text_at
from waypost.base.record import Record
from waypost.base.team_server import TeamServer
from waypost.memory.synced.item import Item

_MOST_PAGES = 5000
_BATCH_ITEMS, _BATCH_CHARACTERS = 1000, MEGABYTE
"""JSON takes up to six bytes for a character, and a request may have 8 MB."""


class Arrival(Record):
    items: list[Item]
    cursor: str
    may_push: bool
    problems: list[str]
    """Why the other items were dropped."""


def pull(server: TeamServer, cursor: str = "") -> Iterator[Arrival]:
    """All that changed after the cursor. The items' keys and files are safe, but their content is not yet parsed."""
    for _ in range(_MOST_PAGES):
        answer = server.get("/items", cursor=cursor)
        before, cursor, entries = cursor, text_at(answer, "cursor"), answer.get("items")
        is_stuck = answer.get("more") and cursor == before
        if not isinstance(entries, list) or not cursor.isprintable() or len(cursor) > 200 or is_stuck:
            break
        arrival = Arrival([], cursor, answer.get("role") != "reader", [])
        for entry in entries:
            try:
                arrival.items.append(_item_in(as_object(entry)))
            except Refused as error:
                arrival.problems.append(f"the server sent an item that was dropped: {error}")
        yield arrival
        if not answer.get("more"):
            return
    raise Refused(f"{server.url} does not answer as a Waypost server does. Check the address.")


def push(server: TeamServer, items: Sequence[Item], seen: Mapping[str, int]) -> None:
    """`seen` is how many versions of each the server had. It passes over those that have had another since."""
    batch: list[dict[str, Any]] = []
    size = 0
    for item in items:
        history = " ".join(item.history)
        length = len(item.key) + len(item.file) + len(history) + len(item.content or "")
        if batch and (len(batch) == _BATCH_ITEMS or size + length > _BATCH_CHARACTERS):
            server.post("/items", {"items": batch})
            batch, size = [], 0
        batch.append(vars(item) | {"history": history, "seen": seen.get(item.key, 0)})
        size += length
    if batch:
        server.post("/items", {"items": batch})


def _item_in(entry: dict[str, Any]) -> Item:
    content = None if entry.get("content") is None else text_at(entry, "content").encode(errors="replace").decode()
    history = text_at(entry, "history").split()
    return Item(text_at(entry, "key"), text_at(entry, "file"), history, content, text_at(entry, "by")[:80]).checked()
