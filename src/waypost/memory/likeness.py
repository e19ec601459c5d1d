"""How two claims compare in their wording."""

from __future__ import annotations

import re
from functools import lru_cache

from waypost.base.words import STOP_WORDS, split_words

_NEGATIONS = frozenset({"not", "no", "never", "cannot", "don", "doesn", "isn", "aren", "mustn", "avoid", "without"})
_EMPTY = STOP_WORDS | _NEGATIONS | {"t", "s", "always", "must", "use", "uses", "all", "only"}
ALIKE = 0.5


@lru_cache(maxsize=4096)
def terms_in(text: str) -> frozenset[str]:
    """Rough stems, which need no stemmer to be loaded."""
    return frozenset(
        re.sub(r"(?<=...)(ing|ied|ies|ed|es|e|s|y)$", "", word)[:8] for word in split_words(text) if word not in _EMPTY
    )


def overlap(one: str, other: str) -> float:
    """From 0 to 1. Numbers are left out, so that a claim with another number is still found."""
    first, second = _words_in(one), _words_in(other)
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared or 1)


@lru_cache(maxsize=4096)
def _words_in(text: str) -> frozenset[str]:
    return frozenset(term for term in terms_in(text) if not term.isdigit())


@lru_cache(maxsize=4096)
def contradicts(one: str, other: str) -> bool:
    """Of two alike claims: only one is negated, or each has a number that the other lacks."""
    numbers = [set(re.findall(r"(?:\b[A-Z])?\d+(?:\.\d+)*", each)) for each in (one, other)]
    is_negated = [not _NEGATIONS.isdisjoint(split_words(each)) for each in (one, other)]
    return is_negated[0] != is_negated[1] or bool(numbers[0] - numbers[1] and numbers[1] - numbers[0])
