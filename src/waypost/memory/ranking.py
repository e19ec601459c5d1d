"""Ranking memories for a query: by keywords and meaning, then by scope, use, trust and how each has fared."""

from __future__ import annotations

import json
from functools import lru_cache
from math import log1p

from waypost.base import db
from waypost.base.budget import clamp, counted
from waypost.base.words import match_expression
from waypost.memory.helpfulness import weights
from waypost.memory.library import IN_ROWS, Library
from waypost.memory.shown import Found
from waypost.memory.verdict import RECHECK, REFUTED, STALE, UNVERIFIED, VERIFIED

_CANDIDATES, _SPARE, _FEW_WORDS = 30, 2, 2
_KEYWORDS, _SYNONYM = 0.3, 0.7
"""What having every word adds to a cosine, and what a synonym is worth."""
_WITHOUT_A_VECTOR = 0.3
_SECONDS_FOR_VECTORS = 3
_IN_SCOPE, _EACH_USE, _MOST_FOR_USE = 1.15, 0.02, 0.06
_TRUST = {VERIFIED: 1.05, UNVERIFIED: 1.0, RECHECK: 0.95, STALE: 0.9, REFUTED: 0.9}


def best_for(
    library: Library, query: str, path: str | None, limit: int, *, by_meaning: bool = False
) -> tuple[Found, list[str]]:
    """With a path, only what applies to it or to everything. It also gives what the caller should be told."""
    limit, notes = clamp(limit), list[str]()
    scoped = set(library.rows_covering([path], inside=True)) if path is not None else set()
    unscoped = "SELECT row FROM files WHERE type = 'claim' AND NOT scoped"
    among = None if path is None else [*scoped, *(row for (row,) in db.rows(library.cache, unscoped))]
    most = max(_CANDIDATES, limit + 1)
    # A memory that has every word is a good answer, and spares the loading of a model.
    whole = library.matching(query, most, "AND", among)
    keywords = whole if len(whole) > limit else library.matching(query, most, "OR", among)
    best = max(keywords.values(), default=0) or 1
    relevance = {row: score / best + (row in whole) for row, score in keywords.items()}
    if (
        (by_meaning or not (whole or _are_known_keywords(library, query)))
        and any(map(str.isalpha, query))
        and (cosines := _cosines(library, query, most, keywords, among, notes))
    ):
        shares = _shares(library, query, [*cosines | keywords])
        relevance = {row: cosines.get(row, _WITHOUT_A_VECTOR) + _KEYWORDS * shares[row] ** 2 for row in shares}
    used = (
        "SELECT row, count FROM json_each(?) AS wanted JOIN files ON row = wanted.value JOIN uses ON uses.id = files.id"
    )
    for row, count in db.rows(library.cache, used, json.dumps([*relevance])):
        relevance[row] *= 1 + min(_EACH_USE * log1p(count), _MOST_FOR_USE)
    scores = {row: max(score, 0.01) * (_IN_SCOPE if row in scoped else 1) for row, score in relevance.items()}
    stored = library.at_rows(sorted(scores, key=scores.__getitem__, reverse=True)[: limit + _SPARE])
    judged = zip(stored, library.judged(stored.values()), strict=True)
    fared = weights(library.project, [claim.id for claim, _ in stored.values()])
    ranked = sorted(judged, key=lambda each: -scores[each[0]] * _TRUST[each[1].status] * fared[each[1].id])[:limit]
    return Found([memory for _, memory in ranked], len(scores) - len(ranked)), notes


def _are_known_keywords(library: Library, query: str) -> bool:
    """A couple of words that memories do use are a look-up, and not a question in other words."""
    words = query.split()
    has = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
    expressions = [match_expression(word, "AND") for word in words[: _FEW_WORDS + 1]]
    return len(words) <= _FEW_WORDS and all(each and db.value(library.cache, has, each) for each in expressions)


def _shares(library: Library, query: str, rows: list[int]) -> dict[int, float]:
    """How much of the query each memory has. A word that few of these candidates have counts for more."""
    from waypost.code.search.query import Question
    from waypost.code.search.widening import synonyms

    texts = db.rows(library.cache, f"SELECT row, content ->> 'text' FROM files WHERE {IN_ROWS}", json.dumps(rows))
    terms = {row: _stems_in(text) for row, text in texts}
    counts = {term: sum(term in each for each in terms.values()) for term in Question(query).terms}
    weights = {term: log1p(3 * len(terms) / (count + 0.5)) for term, count in counts.items()}
    senses = [(term, synonyms(term), weight / sum(weights.values())) for term, weight in weights.items()]
    return {
        row: sum(weight * (term in has or _SYNONYM * (not has.isdisjoint(alike))) for term, alike, weight in senses)
        for row, has in terms.items()
    }


@lru_cache(maxsize=20_000)
def _stems_in(text: str) -> frozenset[str]:
    from waypost.code.index.terms import stems

    return frozenset(stems(text))


def _cosines(
    library: Library, query: str, most: int, keywords: dict[int, float], among: list[int] | None, notes: list[str]
) -> dict[int, float]:
    if not db.value(library.cache, "SELECT 1 FROM files WHERE type = 'claim' LIMIT 1"):
        return {}
    from waypost.memory.embedders import Unavailable, embedder_of

    try:
        embedder = embedder_of(library.project)
        from waypost.memory.meaning import Meaning

        meaning = Meaning(library.cache, embedder)
        if missing := meaning.fill(_SECONDS_FOR_VECTORS, keywords):
            notes.append(
                f"{counted(missing, 'memory', 'memories')} can be found only by keywords until `waypost index` runs"
            )
        return meaning.nearest(query, most, keywords, among)
    except Unavailable as error:
        notes += [f"recall is by keywords only: {error}"] * bool(str(error))
    except db.UNWRITABLE:
        notes.append("recall is by keywords only: the cache is busy or read-only")
    return {}
