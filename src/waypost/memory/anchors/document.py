"""One file, as the statements that a claim can rest on."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, partial
from math import log

from waypost.code.definitions import CALLABLE, Definition
from waypost.code.index.terms import stems
from waypost.memory.anchors.settings import text_statements
from waypost.memory.anchors.statements import Statement, code_statements, has_grammar
from waypost.memory.anchors.tokens import is_prose

_NAMES = r"([\w$]++(?:, ?[\w$]++)*+)"
_BINDING = re.compile(
    rf"^(?:[\w<>\[\]*&]++ )*?\*?{_NAMES} ?:?=(?![=>])|\b(?:var|let|const|val) (?:mut )?[\[({{ ]*+{_NAMES}"
    rf"|\bfor \(?{_NAMES}\)? (?:in|of|:=) |\bas (\w++):|\bcatch \((\w++)\)"
)


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.is_code = has_grammar(path, text)
        self.statements, definitions = (
            code_statements(path, text) if self.is_code else (text_statements(path, text), [])
        )
        self.definitions: dict[str, Definition] = {each.qualified: each for each in definitions}
        self._locals: dict[str, frozenset[str]] = {}
        self.holders: dict[str, list[Statement]] = {}
        for each in self.statements:
            self.holders.setdefault(each.holder, []).append(each)
            each.locals = partial(self.locals_of, each.holder)

    def locals_of(self, holder: str) -> frozenset[str]:
        """The variables that a function binds. Its parameters are not among them, since callers may name those."""
        if holder not in self._locals:
            is_function = holder in self.definitions and self.definitions[holder].kind in CALLABLE
            held = self.holders[holder] if is_function else []
            bound = (found for each in held if not each.is_header for found in _BINDING.finditer(each.text))
            names = {name for found in bound for name in re.findall(r"[\w$]+", found[found.lastindex or 0])}
            self._locals[holder] = frozenset(names.difference(*(each.tokens for each in held if each.is_header)))
        return self._locals[holder]

    def has_name(self, name: str) -> bool:
        """In code or in a string that is not a message. A default export goes by the name of its file."""
        tokens = (token for each in self.statements if name in each.text for token in each.tokens if name in token)
        is_there = any(not is_prose(token) and name in re.findall(r"[\w$]+", token) for token in tokens)
        return is_there or f"/{name}." in f"/{self.path}"

    def is_class(self, holder: str) -> bool:
        return holder in self.definitions and self.definitions[holder].kind == "class"

    def mentions(self, holder: str, term: str) -> bool:
        return term in self.code_terms[holder] or term in self.comment_terms.get(holder, ())

    def rarity(self, term: str) -> float:
        """How well a term tells one holder from the others."""
        return log(1 + (len(self.holders) + 4) / (self._spread[term] + 0.5))

    @cached_property
    def code_terms(self) -> dict[str, set[str]]:
        return {
            name: set(stems(" ".join([name * (not self.is_code), *(each.text for each in held)])))
            for name, held in self.holders.items()
        }

    @cached_property
    def terms(self) -> set[str]:
        return set().union(*self.code_terms.values(), *self.comment_terms.values())

    @cached_property
    def holder_texts(self) -> dict[str, str]:
        return {name: "\n".join(each.text for each in held) for name, held in self.holders.items()}

    @cached_property
    def packages(self) -> set[str]:
        """What it imports from outside."""
        imports = "\n".join(each.text for each in self.statements if each.is_import)
        return set(re.findall(r"""(?m)(?:^import |^from |from ["']|require\(["'])(\w+)(?![\w ,]* from )""", imports))

    @cached_property
    def name_terms(self) -> dict[str, set[str]]:
        return {name: set(stems(name.rpartition(".")[2])) for name in self.holders}

    @cached_property
    def comment_terms(self) -> dict[str, set[str]]:
        """They help to find what a claim is about, though nothing rests on them."""
        lines = self.text.split("\n")
        spans = {name: (each.first - 1, each.last) for name, each in self.definitions.items() if name in self.holders}
        for each in self.definitions.values():  # a class has only what stands before its first member
            if (
                each.owner in spans
                and each.owner in self.definitions
                and self.definitions[each.owner].kind != "function"
            ):
                spans[each.owner] = (spans[each.owner][0], min(spans[each.owner][1], each.first - 1))
        return {name: set(stems("\n".join(lines[first:last]))) for name, (first, last) in spans.items()}

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(term for terms in self.code_terms.values() for term in terms)
