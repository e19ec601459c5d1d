"""The English by which Rails, Laravel and Flask-SQLAlchemy turn one name into another."""

from __future__ import annotations

import re

_UNCOUNTABLE = ("equipment", "information", "money", "species", "series", "fish", "sheep", "news", "data", "media")
_IRREGULAR = {"person": "people", "man": "men", "woman": "women", "child": "children", "quiz": "quizzes"}
_IRREGULAR |= {"index": "indices", "matrix": "matrices", "vertex": "vertices", "medium": "media", "datum": "data"}
_IRREGULAR |= {"movie": "movies", "cookie": "cookies", "cache": "caches", "analysis": "analyses", "life": "lives"}
_TO_PLURAL = (
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(?<=[lr])f$", "ves"),
    (r"(x|ch|ss|sh|us|alias)$", r"\1es"),
    ("s?$", "s"),
)
_TO_SINGULAR = (
    (r"(?<=[^aeiou])ies$", "y"),
    (r"(?<=[lr])ves$", "f"),
    (r"(x|ch|ss|sh|status|bus|campus|alias)es$", r"\1"),
    (r"(?<!s)(?<!statu)(?<!campu)(?<!alia)s$", ""),
)


def plural(name: str) -> str:
    return _inflected(name, _IRREGULAR, _TO_PLURAL)


def singular(name: str) -> str:
    return _inflected(name, {many: one for one, many in _IRREGULAR.items()}, _TO_SINGULAR)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _inflected(name: str, irregular: dict[str, str], rules: tuple[tuple[str, str], ...]) -> str:
    start, gap, word = name.rpartition("_")
    if word in irregular or word in _UNCOUNTABLE:
        return start + gap + irregular.get(word, word)
    return next((re.sub(rule, ending, name, count=1) for rule, ending in rules if re.search(rule, name)), name)
