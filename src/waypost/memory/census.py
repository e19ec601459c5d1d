"""Every memory with its status. A server asks again and again, so it judges only those whose files have changed."""

from __future__ import annotations

import json
import time

from waypost.base import db
from waypost.base.record import Record
from waypost.memory.claim import Claim
from waypost.memory.evidence import WATCHES, type_of
from waypost.memory.library import Library
from waypost.memory.shown import Memory
from waypost.memory.tree import Tree

_LIFE = 3_600
"""Seconds for which a judgement is kept, since confidence fades."""


class Counted(Record):
    claim: Claim
    memory: Memory
    versions: dict[str, int] | None
    """Of what its verdict looked at. None if it also rests on a command, a commit or the time."""


class _Taken(Record):
    until: float = 0
    by_content: dict[tuple[str, str], Counted] = {}


_LAST: dict[str, _Taken] = {}


class _NotingTree(Tree):
    noted: dict[str, int]

    def version(self, item: str) -> int:
        version = self.noted[item] = super().version(item)
        return version


def census(library: Library) -> dict[int, Counted]:
    """By row, in the order of their files."""
    last = _LAST.get(library.project.root, _Taken())
    last = last if time.monotonic() < last.until else _Taken(time.monotonic() + _LIFE)
    tree, noting = library.judge.tree, _NotingTree(library.project)
    rows = db.rows(library.cache, "SELECT row, file, content FROM files WHERE +type = 'claim' ORDER BY file")
    found, by_content = {}, {}
    library.judge.tree = noting
    for row, file, content in rows:
        known = last.by_content.get((file, content))
        if not known or known.versions is None or not tree.is_unchanged(known.versions):
            claim = known.claim if known else Claim(**json.loads(content))
            noting.noted = {}
            memory = library.shown(claim, file)
            is_settled = all(type_of(each) in (*WATCHES, "ticket") for each in claim.evidence)
            known = Counted(claim, memory, noting.noted if is_settled else None)
        found[row] = by_content[file, content] = known
    library.judge.save()
    library.judge.tree = tree
    _LAST[library.project.root] = _Taken(last.until, by_content)
    return found
