"""Choosing the line of a chunk that answers a query, and telling how closely it quotes the query."""

from __future__ import annotations

from waypost.code.hits import Hit, window
from waypost.code.index.catalog import File
from waypost.code.index.store import Index
from waypost.code.search.query import Question, synonyms
from waypost.code.search.ranking import Candidate

_SYNONYM = 0.3


class Reader:
    """It reads each file once, and so checks that what is shown is what is there."""

    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        self._lines: dict[int, list[str]] = {}
        self._phrase = question.text.lower()
        weights = {other: _SYNONYM for term in question.terms for other in synonyms(term)}
        weights |= dict.fromkeys(question.compounds + question.terms, 1.0)
        # A stem is the start of its word, but for `expiri` and the like.
        self._starts = [(term.removesuffix("i") or term, weight) for term, weight in weights.items()]

    def lines(self, file: File) -> list[str]:
        if file.id not in self._lines:
            self._lines[file.id] = self._index.text(file).split("\n")
        return self._lines[file.id]

    def hit(self, file: File, candidate: Candidate) -> Hit:
        first, after, *owner = self._index.chunks.place(candidate.address).split(" ", 4)
        lines = self.lines(file)[int(first) - 1 : int(after) - 1] or [""]
        at, column = self._best("\n".join(lines).lower())
        line = int(first) + at
        return Hit(file.path, line, window(lines[at], column), owner[2] if len(owner) > 2 else "")

    def _best(self, text: str) -> tuple[int, int]:
        """The line with the most of the query, where a word that is rare in the chunk counts for more."""
        if (found := text.find(self._phrase)) >= 0:
            return text.count("\n", 0, found), found - text.rfind("\n", 0, found) - 1
        lines = text.split("\n")
        scores, columns = [0.0] * len(lines), [0] * len(lines)
        for start, weight in self._starts:
            if start in text:
                holding = [at for at, line in enumerate(lines) if start in line]
                for at in holding:
                    columns[at] = columns[at] if scores[at] else lines[at].find(start)
                    scores[at] += weight * (1 + 1 / len(holding))
        at = scores.index(max(scores))
        return at, columns[at]
