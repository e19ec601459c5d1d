"""Splitting text and identifiers into the words that a search can match."""

from __future__ import annotations

import re

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_HUMP = r"([A-Z](?:(?<=[a-z0-9].)[A-Z]*(?![a-z])|(?<=[a-z0-9].)[a-z]+|(?<=[A-Z].)(?![sv]\d*\b)[a-z]+))"
_MOST_TERMS = 64
STOP_WORDS = frozenset(
    "a about an and are as at be by can did do does for from has have how i if in is it its me my of on or our "  # noqa: SIM905
    "should so that the their then there this to was we were what when where which who why will with you".split()
)


def split_words(text: str) -> list[str]:
    """Lower-case words. `parseHTTPHeader` gives itself and its parts; CJK, which has no spaces, gives pairs."""
    words = []
    for word in re.findall(r"[^\W_]+", _paired(text)):
        words.append(word.lower())
        if (
            not (word.islower() or word[1:].islower() or word.isupper())
            and len(parts := spaced(word).lower().split()) > 1
        ):
            words += parts
    return words


def spaced(text: str) -> str:
    """The text with a space at each hump, as in `parse HTTP Header`. It takes a whole file in one pass."""
    return " ".join(re.split(_HUMP, _paired(text)))


def searchable(text: str) -> str:
    return " ".join(split_words(text))


def match_expression(query: str, operator: str) -> str:
    """An FTS5 query in which no character of the user's text is syntax. Empty if there are no words."""
    words = list(dict.fromkeys(split_words(query[:4096])))
    terms = [word for word in words if word not in STOP_WORDS] or words
    # A lone CJK character is stored as the start of a pair.
    quoted = (f'"{term}"' + "*" * (len(term) == 1 and not term.isascii()) for term in terms[:_MOST_TERMS])
    return f" {operator} ".join(quoted)


def _paired(text: str) -> str:
    return text if text.isascii() else re.sub(f"[{_CJK}]+", _pairs, text)


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} "
