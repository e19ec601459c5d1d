"""One thing from another tool's store, in the form that Waypost will keep."""

from __future__ import annotations

from hashlib import sha256

from waypost.base.record import Record
from waypost.clients.events import Event
from waypost.memory.claim import Claim

PRIVATE = ("proposal", "task", "summary")
"""They stay in this clone. The rest travels with git."""


class Piece(Record):
    what: str
    """`memory`, `page`, `job`, `loop`, `skill`, or one of the private kinds."""
    source: str
    key: str
    """The same in every run and every clone."""
    version: str = ""
    """Differs once the source does."""
    notes: list[str] = []
    """What was lost or changed on the way."""
    target: str = ""
    files: dict[str, str] = {}
    claim: Claim | None = None
    is_doubted: bool = False
    """The source found the claim false, so today's code must not vouch for it."""
    rationale: str = ""
    events: list[Event] = []
    is_here: bool = False


def hashed(*parts: object) -> str:
    """As long as a memory's id, which it also serves as."""
    return sha256(ascii(parts).encode()).hexdigest()[:10]
