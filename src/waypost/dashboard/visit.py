"""One request for a view: its query, the links that vary it, and the paging of its lists."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlencode

from waypost.base.errors import Refused
from waypost.base.record import Record
from waypost.dashboard.desk import Desk
from waypost.operations.table import load

Shown = dict[str, Any]
"""What a view gives its template."""
_RANKINGS = ("search", "recall")


class Page(Record):
    items: list[Any]
    number: int
    size: int
    total: int
    listing: Any = None
    key: str = "page"
    """Its name in the query."""
    is_counted: bool = True
    """A ranking has no true total, since it looks further when it is asked for more."""

    @property
    def before(self) -> int:
        return (self.number - 1) * self.size

    @property
    def has_more(self) -> bool:
        return self.before + len(self.items) < self.total


class Visit:
    def __init__(self, desk: Desk, path: str, query: dict[str, str]) -> None:
        self.desk, self.path, self.query = desk, path, query
        self.ask = desk.ask

    def __getitem__(self, key: str) -> str:
        return self.query.get(key, "").strip()

    def number(self, key: str) -> int:
        return int(self[key]) if self[key].isdecimal() and len(self[key]) < 10 else 0

    def link(self, **changes: object) -> str:
        return address(self.path, **self.query | changes)

    def attempt(self, name: str, /, **arguments: Any) -> Any:
        """For one part of a view, which should not take the rest down with it."""
        try:
            return self.ask(name, **arguments)
        except Refused as error:
            return error

    def page(self, name: str, /, *, size: int = 50, key: str = "page", **arguments: Any) -> Page:
        """One that is past the end, as after its last item was decided, gives way to the first."""
        has_offset = any(each.key == "offset" for each in load(name).parameters)
        for number in (max(self.number(key), 1), 1):
            start = (number - 1) * size
            passed = start * has_offset
            span = {"offset": start, "limit": size} if has_offset else {"limit": start + size}
            listing = self.ask(name, **arguments, **span)
            if (items := list(listing.results[start - passed :])) or number == 1:
                break
        return Page(
            items, number, size, passed + len(listing.results) + listing.omitted, listing, key, name not in _RANKINGS
        )

    def page_of(self, items: list[Any], size: int, key: str = "page", *, holding: object = None) -> Page:
        usual = next((at // size + 1 for at, each in enumerate(items) if each is holding), 1)
        number = self.number(key) if 0 <= (self.number(key) - 1) * size < len(items) else usual
        return Page(items[(number - 1) * size : number * size], number, size, len(items), None, key)


def address(path: str, /, **query: object) -> str:
    return f"{path}?{urlencode({key: value for key, value in query.items() if value})}".removesuffix("?")
