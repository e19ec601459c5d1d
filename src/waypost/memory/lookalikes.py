"""The accepted memories that say nearly what a text says. A server keeps each answer until a memory bears on it."""

from __future__ import annotations

from waypost.base import db
from waypost.base.record import Record
from waypost.memory.claim import Claim
from waypost.memory.library import KEPT_OPEN, Library
from waypost.memory.likeness import ALIKE, overlap

_CANDIDATES, _MOST_NEW = 5, 20


class _Answers(Record):
    edition: int | None = None
    digests: frozenset[tuple[int, int]] = frozenset()
    """Each memory's row, with the digest of its text."""
    rows: dict[str, list[int]] = {}


_KEPT: dict[str, _Answers] = {}


class Lookalikes:
    def __init__(self, library: Library) -> None:
        self._library, root = library, library.project.root
        self._rows: dict[str, list[int]] = {}
        if root in KEPT_OPEN:
            answers = _KEPT[root] = self._still_true(_KEPT.get(root, _Answers()))
            self._rows = answers.rows

    def of(self, text: str) -> list[Claim]:
        rows = self._rows[text] if text in self._rows else list(self._library.matching(text, _CANDIDATES))
        stored = self._library.at_rows(rows) if rows else {}
        alike = self._rows[text] = [
            row for row in rows if row in stored and overlap(text, stored[row][0].text) >= ALIKE
        ]
        return [stored[row][0] for row in alike]

    def _still_true(self, old: _Answers) -> _Answers:
        if (edition := self._library.edition()) == old.edition:
            return old
        digests = frozenset(db.rows(self._library.cache, "SELECT row, digest FROM files WHERE +type = 'claim'"))
        came, went = digests - old.digests, {row for row, _ in old.digests - digests}
        if len(came) > _MOST_NEW:
            return _Answers(edition, digests)
        new = [claim.text for claim, _ in self._library.at_rows(row for row, _ in came).values()]
        untouched = {
            text: rows
            for text, rows in list(old.rows.items())
            if went.isdisjoint(rows) and all(overlap(text, each) < ALIKE for each in new)
        }
        return _Answers(edition, digests, untouched)
