"""Reading a query. Any text is one."""

from __future__ import annotations

from itertools import pairwise

from waypost.base.words import STOP_WORDS
from waypost.code.definitions import dotted
from waypost.code.index.terms import stems, unsplit_stems, words_only

_LONGEST_QUERY = 4_000
_MOST_WORDS = 48
_QUESTION_WORDS = ("how", "where", "what", "which", "why", "when", "who", "does", "is")
_FILLER = STOP_WORDS | frozenset(
    "after all also any been before being both but code could each get gets got had happen happens into just like "  # noqa: SIM905
    "may more much must no not off one only other ours out over own same some such t than them these they those too "
    "under until up us use used using very whether while whose without would s".split()
)


class Question:
    def __init__(self, text: str) -> None:
        # Python's tracebacks end with what went wrong, and other languages' begin with it.
        text = text.strip().rpartition("\n")[2] if text.lstrip().startswith("Traceback (") else text
        self.text = " ".join(text[:_LONGEST_QUERY].split()).strip("\"'`")
        self.words = words_only(self.text).decode().split()[:_MOST_WORDS]
        self.asks = len(self.words) > 3 and self.words[0].lower() in _QUESTION_WORDS
        is_plain = self.text.islower() and self.text.replace(" ", "").isalnum() and STOP_WORDS.isdisjoint(self.words)
        self.may_be_a_message = len(self.words) > 2 and not (self.asks or is_plain)
        filler = _FILLER if len(self.words) > 5 else STOP_WORDS
        telling = [word for word in self.words if word.lower() not in filler] or self.words
        self.terms = list(dict.fromkeys(stems(" ".join(telling))))[:_MOST_WORDS]
        joined = " ".join(telling + [one + other for one, other in pairwise(self.words)]).replace("_", "")
        self.compounds = [term for term in dict.fromkeys(unsplit_stems(joined)) if term not in self.terms]
        """`ChangeList` as one word, and `user name` as `username`."""
        self.name = dotted(self.text) if " " not in self.text else ""
        """The whole query, if it could be the name of a definition."""
        self.identifiers = [word for word in telling if _looks_like_code(word)]


def _looks_like_code(word: str) -> bool:
    return "_" in word.strip("_") or not (word[1:].islower() or word.isupper() or word.isdigit() or len(word) < 4)
