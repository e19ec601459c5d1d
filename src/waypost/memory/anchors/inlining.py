"""Undoing the commonest refactoring: giving a part of a statement a name."""

from __future__ import annotations

import re
from collections import Counter

from waypost.code.definitions import VALUES
from waypost.memory.anchors.document import Document
from waypost.memory.anchors.statements import Statement


def with_new_names_inlined(document: Document, holder: str, known: set[str], old_names: set[str]) -> list[Statement]:
    """A holder's statements, as if each new variable or constant were written out where it is read."""
    held = document.holders[holder]
    new = {each for each in held if each.fingerprint not in known and not each.is_header}
    read = {token for each in new for token in each.tokens} - old_names
    constants = [name for name, each in document.definitions.items() if each.kind in VALUES and name in read]
    values = {name: _value(document.holders[name][0]) for name in constants if len(document.holders.get(name, ())) == 1}
    times = Counter(each.tokens[0] for each in held if each.tokens[1:2] in (["="], ["+="], ["-="]))
    inlined: dict[Statement, Statement] = {}
    assignments: dict[str, Statement] = {}
    used = set()
    for each in held:
        names = sorted(values.keys() & each.tokens[_assigns(each) :]) if each in new else []
        text = each.text
        for name in names:
            text = re.sub(rf"(?<![\w$.]){re.escape(name)}(?![\w$])", values[name].replace("\\", r"\\"), text)[:4_000]
            used.add(assignments.get(name))
        inlined[each] = each.reading(text, inlined.get(each.parent) if each.parent else None)
        # A message's variable is set again just before each use, and any other must be set only once.
        name = each.tokens[0] if each in new and _assigns(each) and "…" not in each.text else ""
        is_message = "".join(each.tokens[2:3]).startswith('"')
        if name in read and name in each.locals() and (times[name] == 1 or is_message):
            values[name], assignments[name] = _value(inlined[each]), each
    return [inlined[each] for each in held if each not in used]


def _assigns(statement: Statement) -> bool:
    return statement.tokens[1:2] == ["="]


def _value(assignment: Statement) -> str:
    return assignment.text.partition("=")[2].strip()
