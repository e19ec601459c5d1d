"""What a claim's text says about the code: the names, values and words in it."""

from __future__ import annotations

import re
from functools import cached_property

from waypost.base.words import STOP_WORDS
from waypost.code.index.terms import stems, unsplit_stems
from waypost.code.search.widening import synonyms

_QUOTED = re.compile(r"""`([^`\n]+)`|(?<!\w)["']([^"'\n]+)["'](?!\w)""")
_FILE = re.compile(r"[\w./-]*\w\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|cpp|c|h|sh|toml|ya?ml|cfg|ini)\b")
_NUMBERS = {"zero": "0", "once": "1", "two": "2", "twice": "2", "three": "3", "four": "4", "five": "5", "ten": "10"}
_FILLER = STOP_WORDS | frozenset(
    "after all also always any been before being both but cannot does each else even every exactly gotcha instead "  # noqa: SIM905
    "into just may more must never no not nothing only other otherwise over own rather s same simply some still such "
    "t than them these they those too unless until up use used uses using via whatever whenever whether while without "
    "would your give given pass passing get gets one self".split()
)
_EXHAUSTIVE = re.compile(r"\b(only|never|always|not|no|any|every|all|whenever|whatever|without|cannot|just|enough)\b")
_TRAP = re.compile(r"\b(gotcha|beware|silently|quietly|even|without|still)\b")
_ORDERING = re.compile(r"\b(before|after|first|last|then|order|precedence|overrides?|wins)\b")


class Wording:
    def __init__(self, claim: str) -> None:
        self._claim = claim
        text = _FILE.sub(" ", claim)
        quoted = [found[1] or found[2] for found in _QUOTED.finditer(text)]
        self._quoted, self._lowered = quoted, text.lower()
        self.words = re.findall(r"[\w$]+", text)
        joined = re.findall(r"[\w$]+(?:\.[\w$]+)+|[\w$]+(?=\()", text)
        marked = {word for each in quoted + joined for word in re.findall(r"[\w$]+", each)}
        self.names = [
            word for word in dict.fromkeys(self.words) if not word[0].isdigit() and (word in marked or is_code(word))
        ]
        """What is written as code."""
        telling = [word for word in self.words if word.lower() not in _FILLER or word in self.names]
        self.terms = dict.fromkeys(stems(" ".join(telling)), 1.0)
        """Each stem, and how surely code that has it bears on the claim."""
        self.terms |= dict.fromkeys(re.findall(r"\d+(?:\.\d+)+", text), 2.0)
        self.terms |= {f"{int(share) / 100:g}": 2.0 for share in re.findall(r"\b(\d\d?) ?%", text)}
        self.terms |= {_NUMBERS[word.lower()]: 1.0 for word in self.words if word.lower() in _NUMBERS}
        self.terms |= dict.fromkeys(unsplit_stems(" ".join(self.names + quoted).replace("_", "")), 1.5)
        self.terms = {term: weight for term, weight in self.terms.items() if term not in _FILLER or weight > 1}
        self.symbols = [name for name in self.names if is_code(name) or f"`{name}" in text or f"{name}(" in text]
        """The names that are surely not English, and so can be looked for without a path."""
        self.symbols += [".".join(each.split(".")[-2:]) for each in joined if "." in each and not each[0].isdigit()]
        self.is_closed = "only" in self.words

    @cached_property
    def synonyms(self) -> dict[str, str]:
        return {other: term for term in self.terms for other in synonyms(term) if other not in self.terms}

    @cached_property
    def numbers(self) -> set[str]:
        return {term for term in self.terms if term[0].isdigit()}

    @cached_property
    def is_exhaustive(self) -> bool:
        """Whether adding a case could make it false."""
        return bool(_EXHAUSTIVE.search(self._lowered))

    @cached_property
    def is_a_trap(self) -> bool:
        """Traps get fixed, mostly by adding code."""
        return bool(_TRAP.search(self._lowered))

    @cached_property
    def is_about_order(self) -> bool:
        return bool(_ORDERING.search(self._lowered))

    def quotes(self, token: str) -> bool:
        """Whether the claim has this very name or string, written as code."""
        return token in self.names or (token[0] == '"' and token[1:] in self._quoted)

    def places(self, path: str) -> bool:
        """Whether it says that something is in this file, or in this module."""
        name = path.rpartition("/")[2]
        return name in self._claim or bool(
            re.search(rf"\b(from|in) `?[\w.]+\.{re.escape(name.partition('.')[0])}\b", self._claim)
        )


def is_code(word: str) -> bool:
    """`get_user`, `getUser` or `GetUser`, but not `User`, `JSON` or `URLs`."""
    return "_" in word or (not word.islower() and bool(re.search(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}", word)))
