"""What the files say about a claim."""

from __future__ import annotations

from waypost.base.record import Record

VERIFIED, UNVERIFIED, RECHECK, STALE, REFUTED = "verified", "unverified", "recheck", "stale", "refuted"
STATUSES = (VERIFIED, UNVERIFIED, RECHECK, STALE, REFUTED)
DOUBTFUL = (RECHECK, STALE)


class Verdict(Record):
    status: str
    reason: str
    diff: list[str] = []
    """The lines that went and came."""
    moved: dict[str, str] = {}
    """Where the code of each path, and of each `path:symbol`, is now."""
    passed: float = 0
    """When evidence last bore it out."""
