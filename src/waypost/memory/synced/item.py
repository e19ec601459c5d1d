"""A memory, page or proposal as the team holds it."""

from __future__ import annotations

import re
from hashlib import sha256

from waypost.base.errors import Refused
from waypost.base.record import Record
from waypost.memory.claim import id_from
from waypost.memory.pages import LONGEST_PAGE

DELETED = "-"
"""The digest of no content."""
_MOST_VERSIONS = 10_000
_NAME = r"[^./\\:][^/\\:]{0,199}"
_SHAPES = {
    "memory": (r".{1,200}", rf"memory/(?:{_NAME}/)?{_NAME}\.(?:md|MD)"),
    "page": (_NAME, rf"pages/{_NAME}\.(?:md|MD)"),
    "proposal": (r"[\da-f]{10}", ""),
}
"""For each type, its ids and its files."""


class Item(Record):
    key: str
    """`memory/ID`, `page/NAME` or `proposal/ID`."""
    file: str
    """Its place below `.waypost/`. A proposal has none."""
    history: list[str]
    """The digest of each version that it has had. This only grows, and tells an old copy from an edit."""
    content: str | None
    """None once it is deleted."""
    by: str = ""
    """The holder of the key that sent this version."""

    @property
    def digest(self) -> str:
        return digest_of(self.content)

    @property
    def is_proposal(self) -> bool:
        return self.key.startswith("proposal/")

    def continues(self, earlier: Item) -> bool:
        return self.history[: len(earlier.history)] == earlier.history

    def checked(self) -> Item:
        """The server and each client check for themselves, since keys and files become paths."""
        kind, _, name = self.key.partition("/")
        ids, files = _SHAPES.get(kind, ("(?!)", ""))
        is_named_well = re.fullmatch(ids, name) and re.fullmatch(files, self.file)
        if not is_named_well or not f"{self.key}{self.file}{self.by}".isprintable():
            raise Refused(f"{self.key[:80]!r} has an id or a file name that cannot be synced. Rename it.")
        if kind == "page" and key_of(self.file) != self.key:
            raise Refused(f"{self.key} names another page's file.")
        if len(self.content or "") > 2 * LONGEST_PAGE or "\0" in (self.content or ""):
            raise Refused(f"{self.key} is too long, or is not text. Shorten it.")
        if len(self.history) > _MOST_VERSIONS:
            raise Refused(f"{self.key} has had over {_MOST_VERSIONS:,} versions. Continue it under another name.")
        if self.digest not in self.history or not all(re.fullmatch(r"[\da-f]{16}|-", each) for each in self.history):
            raise Refused(f"{self.key} does not match its history.")
        return self


def digest_of(content: str | None) -> str:
    """Editors differ on the last newline, so it does not count."""
    return DELETED if content is None else sha256(content.strip().encode(errors="replace")).hexdigest()[:16]


def is_same(one: str | None, other: str | None) -> bool:
    return one == other or digest_of(one) == digest_of(other)


def key_of(file: str) -> str:
    """What a file below `.waypost/` holds, going by its name."""
    name = file.rpartition("/")[2]
    return f"page/{name[:-3].lower()}" if file.startswith("pages/") else f"memory/{id_from(name).lower()}"
