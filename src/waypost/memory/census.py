"""Every memory with its status. A server asks again and again, so it judges only those whose files have changed."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from functools import cache

from waypost.base import db
from waypost.base.project import Project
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
    stored: tuple[str, str]
    """Its file and its content, as the cache has them."""
    memory: Memory
    grounds: frozenset[tuple[str, int]] | None
    """The versions of what its verdict looked at. None if it also rests on a command, a commit or the time."""


class _Taken(Record):
    until: float = 0
    edition: int | None = None
    by_row: dict[int, Counted] = {}


_LAST: dict[str, _Taken] = {}


class _NotingTree(Tree):
    """It notes what a verdict asks, and not the files behind the version of a folder or a search."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.noted: dict[str, int] = {}

    def version(self, item: str) -> int:
        noted, self.noted = self.noted, {}
        version = noted[item] = super().version(item)
        self.noted = noted
        return version

    def is_unchanged(self, versions: dict[str, int]) -> bool:
        noted, self.noted = self.noted, {}
        is_unchanged = super().is_unchanged(versions)
        self.noted = noted | (versions if is_unchanged else {})
        return is_unchanged

    def holding(self, words: Iterable[str]) -> dict[str, list[str]]:
        noted, self.noted = self.noted, {}
        holders, self.noted = super().holding(words), noted
        return holders


def census(library: Library) -> dict[int, Counted]:
    """By row, in the order of their files."""
    last = _LAST.get(library.project.root, _Taken())
    last = last if time.monotonic() < last.until else _Taken(time.monotonic() + _LIFE)
    edition, plain = library.edition(), library.judge.tree
    tree = library.judge.tree = _NotingTree(library.project)
    if edition == last.edition:
        rows = {row: each.stored for row, each in last.by_row.items()}
    else:
        claims = db.rows(library.cache, "SELECT row, file, content FROM files WHERE +type = 'claim' ORDER BY file")
        rows = {row: (file, content) for row, file, content in claims}
    holds = cache(lambda grounds: tree.is_unchanged(dict(grounds)))
    found = {}
    for row, stored in rows.items():
        known = last.by_row.get(row)
        is_current = known and known.stored == stored and known.grounds is not None and holds(known.grounds)
        found[row] = known if known and is_current else _counted(library, tree, stored)
    library.judge.save()
    library.judge.tree = plain
    _LAST[library.project.root] = _Taken(last.until, edition, found)
    return found


def _counted(library: Library, tree: _NotingTree, stored: tuple[str, str]) -> Counted:
    claim, tree.noted = Claim(**json.loads(stored[1])), {}
    memory = library.shown(claim, stored[0])
    rests_on_files = all(type_of(each) in (*WATCHES, "ticket") for each in claim.evidence)
    return Counted(claim, stored, memory, frozenset(tree.noted.items()) if rests_on_files else None)
