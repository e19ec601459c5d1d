"""`memory edit` makes a new memory, so two edits of one meet as two successors and not in one file."""

from __future__ import annotations

from waypost.base import db
from waypost.base.budget import one_line
from waypost.memory.library import Library
from waypost.team.sync.report import Conflict


def predecessors(library: Library) -> dict[str, str]:
    """By key, the key of the memory that each replaces."""
    query = "SELECT 'memory/' || id, 'memory/' || supersedes FROM files WHERE supersedes != ''"
    return dict(db.rows(library.cache, query))


def forks_in(library: Library) -> list[Conflict]:
    replaced = predecessors(library)
    older = set(replaced.values())  # a guardrail in the tree stays in force beside its synced successor
    families: dict[str, list[str]] = {}
    for claim, _ in library.select("WHERE supersedes != '' AND +type = 'claim' ORDER BY +id"):
        line = [f"memory/{claim.id}"]
        while line[-1] in replaced and replaced[line[-1]] not in line:
            line.append(replaced[line[-1]])
        if not claim.refuted and line[0] not in older:
            families.setdefault(line[-1], []).append(f"{claim.id}  {one_line(claim.text, 180)}")
    way_out = "Keep one, and `waypost memory forget ID` the rest."
    return [
        Conflict(first, "it was edited in several ways, and all are in force.", way_out, sorted(heirs))
        for first, heirs in sorted(families.items())
        if len(heirs) > 1
    ]
