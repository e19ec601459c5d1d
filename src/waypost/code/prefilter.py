"""Using the index to rule out the files in which a regular expression cannot match."""

from __future__ import annotations

import re

from tantivy import Query

from waypost.code.index.catalog import File
from waypost.code.index.fulltext import all_of, any_of
from waypost.code.index.store import Index

_ATOM = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\[pPx](?:\{[^}]*\}|\w\w?)|\\\d+|\\.|\{\d+,?\d*\}|."
_UNKNOWN, _EDGE = "*", " "
_SHORTEST_PIECE = 3


def files_that_may_match(index: Index, pattern: str) -> list[File]:
    queries = [_query(index, branch) for branch in skeletons(pattern)]
    if None in queries:
        return index.catalog.files_under()
    return index.catalog.files(index.files.files_matching(any_of(filter(None, queries))))


def skeletons(pattern: str) -> list[str]:
    """For each alternative, the letters that every match has, with a space for a word's edge and `*` for anything."""
    if r"\Q" in pattern:
        return [_UNKNOWN]
    branches, depth = [[_UNKNOWN]], 0
    for atom in re.findall(_ATOM, pattern, re.DOTALL):
        depth += (atom == "(") - (atom == ")")
        marks = branches[-1]
        if depth or atom == ")":
            marks.append(_UNKNOWN)
        elif atom == "|":
            branches.append([_UNKNOWN])
        elif atom in ("?", "*") or (atom[0] == "{" and len(atom) > 1):
            marks[-1] = _UNKNOWN
        elif atom == "+":
            marks.append(_EDGE if marks[-1] == _EDGE else _UNKNOWN)
        else:
            marks.append(_mark(atom))
    return ["".join(marks) + _UNKNOWN for marks in branches]


def _mark(atom: str) -> str:
    if atom in ("^", "$", r"\b", r"\s"):
        return _EDGE
    letter = atom[-1]
    if not atom.isascii() or atom == "." or len(atom) > 2 or (len(atom) == 2 and (atom[0] != "\\" or letter.isalnum())):
        return _UNKNOWN
    return letter.lower() if letter.isalnum() or letter == "_" else _EDGE


def _query(index: Index, skeleton: str) -> Query | None:
    pieces = re.findall(r"(?<=(.))(\w+)(?=(.))", skeleton)
    queries = [index.files.term("identifiers", word) for before, word, after in pieces if before == after == _EDGE]
    partial = [piece for piece in pieces if _UNKNOWN in piece and len(piece[1]) >= _SHORTEST_PIECE]
    # A piece with an open start costs a pass over all the terms, so only the most telling one is used.
    if partial:
        before, word, after = max(partial, key=lambda piece: len(piece[1]) + 4 * (piece[0] == _EDGE))
        if not queries or before == _EDGE:
            regex = ".*" * (before == _UNKNOWN) + word[:60] + ".*" * (after == _UNKNOWN or len(word) > 60)
            queries.append(Query.regex_query(index.files.schema, "identifiers", regex))
    return all_of(queries) if queries else None
