"""Which Python classes inherit from which, across files."""

from __future__ import annotations

from collections import defaultdict

from waypost.code.schema.changes import Fact
from waypost.code.schema.scan import nearness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeVar

    Kind = TypeVar("Kind", bound="Declared")

_FRAMEWORKS = ("models.Model", "db.Model")
_MOST_ANCESTORS = 100


class Declared(Fact):
    path: str
    line: int
    name: str
    bases: list[str]


def lineages(classes: Iterable[Kind]) -> list[tuple[Kind, list[Kind], list[str]]]:
    """Each class with its ancestors, nearest first, and the names of those that the project does not define.

    A base is taken to be the nearest class of its name.
    """
    by_name: dict[str, list[Kind]] = defaultdict(list)
    for each in classes:
        by_name[each.name].append(each)
    in_file = {(each.path, each.name): each for namesakes in by_name.values() for each in namesakes}

    def parent_of(child: Kind, base: str) -> Kind | None:
        if (own := in_file.get((child.path, base), child)) is not child:
            return own
        named = [] if base in _FRAMEWORKS else by_name.get(base.rpartition(".")[2], [])
        others = [each for each in named if each is not child]
        return max(others, key=lambda each: nearness(each.path, child.path), default=None)

    found = []
    for start in (each for namesakes in by_name.values() for each in namesakes):
        line, outside = [start], []
        for child in line:  # it grows meanwhile
            for base in child.bases:
                if (parent := parent_of(child, base)) is None:
                    outside.append(base)
                elif len(line) < _MOST_ANCESTORS and not any(parent is each for each in line):
                    line.append(parent)
        found.append((start, line[1:], outside))
    return found
