"""The terms to look for: the query's own and, when those find little, their synonyms and corrections."""

from __future__ import annotations

import os
from functools import cache
from math import log, sqrt

from waypost.code.index.fulltext import Fulltext, all_of
from waypost.code.index.terms import unsplit_stems
from waypost.code.search.query import Question

Sense = list[tuple[str, float]]
"""The terms that can stand for one word of the query, with their weights. The likeliest is first."""

_COMPOUND, _SYNONYM, _CORRECTION = 0.5, 0.85, 0.8
_USUAL_RARITY = 4.0
_SHORTEST_MISSPELT = 5
_MOST_NEIGHBOURS = 3_000


def senses_of(chunks: Fulltext, question: Question) -> list[Sense]:
    total = chunks.searcher.num_docs

    @cache
    def rarity(term: str) -> float:
        """BM25's inverse document frequency, or 0 for a term that the code never uses."""
        count = chunks.frequency("body", term)
        return log(1 + (max(total - count, 0) + 0.5) / (count + 0.5)) if count else 0

    is_thin = question.asks or not chunks.has(all_of(chunks.term("body", term) for term in question.terms))
    senses = []
    for term, weight in [
        *((term, 1.0) for term in question.terms),
        *((term, _COMPOUND) for term in question.compounds),
    ]:
        others = [(other, _SYNONYM) for other in synonyms(term) if other not in question.terms] if is_thin else []
        if not (others or rarity(term) or question.asks) and weight == 1:
            others = [(other, _CORRECTION) for other in _corrections(chunks, term)]
        # A rare word may be the asker's and not the code's, so rarity counts less than in plain BM25.
        # A synonym never counts for more than the word that it stands for.
        worth = rarity(term) or log(2 * total + 1)
        sense = [
            (each, weight * share * sqrt(_USUAL_RARITY * min(worth, rarity(each))) / rarity(each))
            for each, share in [(term, 1.0), *others]
            if rarity(each)
        ]
        # A file's name may be a word that its text never uses.
        senses += [sense or [(term, weight)]] if sense or weight == 1 or question.name else []
    return senses


def _corrections(chunks: Fulltext, term: str) -> list[str]:
    """The word of the code that is nearest to one that it never uses. A slip is seldom in the first letters."""
    if len(term) < _SHORTEST_MISSPELT or not term.isalpha():
        return []
    from difflib import get_close_matches

    neighbours = [
        each for each in chunks.terms_from("body", term[:2], _MOST_NEIGHBOURS) if abs(len(each) - len(term)) < 4
    ]
    return get_close_matches(term, neighbours, 1, 0.8)


def synonyms(term: str) -> list[str]:
    return list(_synonyms().get(term, ()))


@cache
def _synonyms() -> dict[str, dict[str, None]]:
    table: dict[str, dict[str, None]] = {}
    with open(os.path.join(os.path.dirname(__file__), "synonyms.txt"), encoding="utf-8") as file:
        for group in map(unsplit_stems, file):
            for term in group:
                table.setdefault(term, {}).update((other, None) for other in group if other != term)
    return table
