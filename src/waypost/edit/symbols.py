"""Finding the lines of the one definition that a patch names."""

from __future__ import annotations

import re

from waypost.base.errors import Refused, unknown
from waypost.base.syntax import language_of, parse
from waypost.code.definitions import Definition, dotted
from waypost.code.grammars import GRAMMARS
from waypost.code.outline import outline
from waypost.code.sources import LARGEST_FILE
from waypost.edit.document import Document

_ONLY_KEYWORDS = re.compile(r"[\w\s]*")
_ONLY_AN_ENDING = re.compile(r"[\s;,]*((//|#|--|/\*).*)?")


def find_symbol(document: Document, symbol: str, line: int) -> tuple[int, int]:
    """The lines that `read` shows for it, with its comments and decorators. `line` picks among namesakes."""
    definitions = outline(document.path, document.text) if len(document.text) <= LARGEST_FILE else []
    named = [each for each in definitions if each.name == symbol or each.is_called(dotted(symbol))]
    if not named:
        error = unknown("symbol", symbol, {each.name for each in definitions})
        advice = "`waypost symbols` lists what it does define; an anchor works anywhere."
        raise (
            error if "Did you mean" in str(error) else Refused(f"{document.path} defines no {symbol[:80]!r}. {advice}")
        )
    chosen = [each for each in named if each.first <= line <= each.last] if line else named
    if len(chosen) != 1:
        choices = "; ".join(f"line {each.line}: {each.qualified}" for each in named[:20])
        raise Refused(f"say which {symbol} in {document.path}, by its full name or with --line N: {choices}.")
    if _shares_a_line(document, chosen[0]):
        raise Refused(f"{symbol} shares a line with other code in {document.path}. Use an anchor instead.")
    return document.span_of_lines(chosen[0].first, chosen[0].last)


def _shares_a_line(document: Document, definition: Definition) -> bool:
    grammar = GRAMMARS.get(language_of(document.path, document.text))
    if grammar is None:
        return False
    lines = document.text.split("\n")
    for node in parse(document.path, document.text).find_all(any=[{"kind": kind} for kind in grammar.shapes]):
        start, end = node.range().start, node.range().end
        is_there = definition.first <= start.line + 1 <= definition.line <= end.line + 1 <= definition.last
        if is_there and definition.name in (node.field("name") or node.field("left") or node).text():
            before, after = lines[start.line][: start.column], lines[end.line][end.column :]
            return not (_ONLY_KEYWORDS.fullmatch(before) and _ONLY_AN_ENDING.fullmatch(after))
    return False
