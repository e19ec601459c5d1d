"""Something that may be worth remembering, and why."""

from __future__ import annotations

from hashlib import blake2s

from waypost.base.record import Record
from waypost.memory.proposals import BASE_SCORE

Merit = tuple[float, str]
WORTH_PROPOSING = 0.6


class Candidate(Record):
    text: str
    kind: str
    source: str
    """Where a reviewer can read the original."""
    merits: list[Merit]
    paths: list[str] = []
    passage: str = ""
    """What it was taken from, for a model to read."""
    evidence: list[dict[str, str]] = []
    pinned: bool = False
    is_spoken: bool = False
    """A person said it, so it counts for more if they have had to say it again."""

    @property
    def score(self) -> float:
        return round(BASE_SCORE + sum(worth for worth, _ in self.merits), 2)

    @property
    def key(self) -> str:
        """The same for the same words, wherever they stand."""
        return blake2s(
            "".join(filter(str.isalnum, self.text.lower())).encode(errors="replace"), digest_size=5
        ).hexdigest()


def merits_of(*rules: tuple[float, str, object]) -> list[Merit]:
    """Of rules with a worth, a reason and a condition, those that apply."""
    return [(worth, why) for worth, why, applies in rules if applies]
