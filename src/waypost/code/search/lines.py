"""Reading the chunks that ranked best: how closely each quotes the query, and which of its lines answers it."""

from __future__ import annotations

from itertools import pairwise

from waypost.code.definitions import MOST_SIGNATURE_LINES, Definition
from waypost.code.hits import Hit, window
from waypost.code.index.catalog import File
from waypost.code.index.store import Index
from waypost.code.index.terms import words_only
from waypost.code.search.query import Question
from waypost.code.search.ranking import Candidate
from waypost.code.search.widening import Sense


class Reader:
    """It reads each file once, and so checks that what is shown is what is there."""

    def __init__(self, index: Index, question: Question) -> None:
        self._index = index
        self._texts: dict[int, str] = {}
        self._phrase = question.text.lower()
        self._pairs = [f" {one} {other} ".lower().encode() for one, other in pairwise(question.words)]

    def definition(self, file: File, definition: Definition) -> Hit:
        lines = self._text(file).split("\n", min(definition.last, definition.line + MOST_SIGNATURE_LINES))
        signature = definition.signature(lines) if definition.line <= len(lines) else definition.name
        return Hit(file.path, definition.line, window(signature), definition.owner)

    def use(self, file: File, candidate: Candidate, name: str) -> Hit | None:
        first, lines, signature = self._chunk(file, candidate)
        at = next((at for at, line in enumerate(lines) if name in line), None)
        return None if at is None else Hit(file.path, first + at, window(lines[at], lines[at].find(name)), signature)

    def quoted_share(self, file: File, candidate: Candidate) -> float:
        """How much of the query's word order the chunk has, as the source of an error message does."""
        _, lines, _ = self._chunk(file, candidate)
        text = b" %b " % b" ".join(words_only("\n".join(lines).lower()).split())
        shared = sum(pair in text for pair in self._pairs)
        return shared / len(self._pairs) if shared > 1 else 0

    def hit(self, file: File, candidate: Candidate, senses: list[Sense]) -> Hit:
        first, lines, signature = self._chunk(file, candidate)
        at, column = self._best_line("\n".join(lines).lower(), senses)
        return Hit(file.path, first + at, window(lines[at], column), signature)

    def _chunk(self, file: File, candidate: Candidate) -> tuple[int, list[str], str]:
        first, after, signature = self._index.chunks.place(candidate.address).split(" ", 2)
        lines = self._text(file).split("\n", int(after) - 1)
        return int(first), lines[int(first) - 1 : int(after) - 1] or [""], signature

    def _text(self, file: File) -> str:
        if file.id not in self._texts:
            self._texts[file.id] = self._index.text(file)
        return self._texts[file.id]

    def _best_line(self, text: str, senses: list[Sense]) -> tuple[int, int]:
        """The line with the most of the query, where a word that is rare in the chunk counts for more."""
        if (found := text.find(self._phrase)) >= 0:
            return text.count("\n", 0, found), found - text.rfind("\n", 0, found) - 1
        lines = text.split("\n")
        scores, columns = [0.0] * len(lines), [0] * len(lines)
        for sense in senses:
            # A stem is the start of its word, but for `expiri` and the like.
            starts = (term[:-1] if len(term) > 3 and term[-1] == "i" else term for term, _ in sense)
            if start := next((start for start in starts if start in text), ""):
                holding = [at for at, line in enumerate(lines) if start in line]
                for at in holding:
                    columns[at] = columns[at] if scores[at] else lines[at].find(start)
                    scores[at] += 1 + 1 / len(holding)
        at = scores.index(max(scores))
        return at, columns[at]
