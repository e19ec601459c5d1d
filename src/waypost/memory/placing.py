"""The memories that apply to one file, each on the lines that it rests on."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from waypost.base import db, scopes
from waypost.base.budget import clamp
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.code.patterns import lines_matching
from waypost.code.sources import UNSETTLED
from waypost.memory.anchors.anchor import Anchor
from waypost.memory.anchors.locating import likeness, locate, recalled
from waypost.memory.anchors.statements import Statement
from waypost.memory.anchors.wording import Wording
from waypost.memory.claim import Claim
from waypost.memory.judge import Judge
from waypost.memory.library import IN_ROWS, Library
from waypost.memory.shown import Memory
from waypost.memory.tree import Tree
from waypost.memory.verdict import DOUBTFUL, Verdict

_RECOGNISABLE = 0.45
_AT_A_TIME = 50


class Placed(Record):
    memory: Memory
    lines: list[int]
    """Empty for one that applies to the file as a whole. The first is the one to mark."""
    in_doubt: bool
    """Because of this file, and not of another in the same folder."""


class _EditedTree(Tree):
    """The working tree, with one file as an editor has it."""

    def __init__(self, project: Project, path: str, text: str) -> None:
        super().__init__(project)
        if self.text(path) is not None:  # a file that is kept closed stays so
            self._texts[path], self._versions[path] = text, UNSETTLED


class _JudgeOfEdits(Judge):
    def __init__(self, library: Library, path: str, text: str) -> None:
        super().__init__(library.cache, _EditedTree(library.project, path, text))
        self._of_saved = library.judge
        self._given: dict[str, Verdict] = {}

    def verdict(self, claim: Claim) -> Verdict:
        """A guardrail's would search all its files at every key, and new violations are found apart."""
        if claim.id not in self._given:
            judge = self._of_saved.verdict if claim.kind == "guardrail" else super().verdict
            self._given[claim.id] = judge(claim)
        return self._given[claim.id]

    def save(self) -> None:
        """Nobody else sees unsaved text, so a verdict on it is not kept."""
        self._of_saved.save()


def placed_in(library: Library, path: str, unsaved: str | None, limit: int) -> tuple[list[Placed], int]:
    """All that name the file, and `limit` of those for its folders and globs. Then how many more there are."""
    if unsaved is not None:
        library.judge = _JudgeOfEdits(library, path, unsaved)
    own = {row for (row,) in db.rows(library.cache, "SELECT row FROM scopes WHERE is_glob = 0 AND scope = ?", path)}
    rows = _standing(library, library.rows_covering([path]))
    wider = [row for row in rows if row not in own]
    wanted = [row for row in rows if row in own] + wider[: clamp(limit)]
    by_row = library.at_rows(wanted)
    stored = [by_row[row] for row in wanted if row in by_row]
    judged = zip(stored, library.judged(stored), strict=True)
    placed = (_placed(library.judge, claim, memory, path) for (claim, _), memory in judged)
    return list(filter(None, placed)), len(wider[clamp(limit) :])


def following_moves(project: Project) -> Iterator[bool]:
    """Judge every scoped memory, a few at each step. Only that tells the cache where their code has gone."""
    library = Library(project)
    rows = [row for (row,) in db.rows(library.cache, "SELECT row FROM files WHERE type = 'claim' AND scoped")]
    for start in range(0, len(rows), _AT_A_TIME):
        for claim, _ in library.at_rows(rows[start : start + _AT_A_TIME]).values():
            library.judge.on_files(claim)
        library.judge.save()
        yield True


def _standing(library: Library, rows: list[int]) -> list[int]:
    query = f"SELECT row FROM files WHERE +type = 'claim' AND {IN_ROWS} AND content ->> 'refuted' IS NULL"
    standing = {row for (row,) in db.rows(library.cache, query, json.dumps(rows))}
    return [row for row in rows if row in standing]


def _placed(judge: Judge, claim: Claim, memory: Memory, path: str) -> Placed | None:
    """None if its code has left the file."""
    moved = judge.verdict(claim).moved
    anchors = [Anchor(**each) for each in claim.anchors]
    here = [each for each in anchors if moved.get(f"{each.path}:{each.symbol}", each.path) == path]
    if not here and not any(scopes.covers(scope, path) for scope in memory.paths):
        return None
    is_doubtful = memory.status in DOUBTFUL and claim.kind != "guardrail"
    blamed = re.search(rf" at {re.escape(path)}:(\d+)$", memory.reason) if is_doubtful else None
    lines = [int(blamed[1])] if blamed else []
    lines += [line for anchor in here for line in _lines_of(judge.tree, anchor, claim, path)]
    for pattern in (each["present"] for each in claim.evidence if "present" in each):
        lines += [line for line, _ in lines_matching(pattern, path, judge.tree.text(path) or "")]
    return Placed(memory, list(dict.fromkeys(lines)), is_doubtful and bool(blamed or here or path in memory.paths))


def _lines_of(tree: Tree, anchor: Anchor, claim: Claim, path: str) -> list[int]:
    """First the statement that has most of the claim's words."""
    place = locate(tree, anchor)
    if not place or place[0].path != path:
        return []
    held = place[0].holders[place[1]]
    found = (_counterpart(old, held) for old in recalled(anchor.says or anchor.given))
    terms = Wording(claim.text).terms.keys()
    return [each.line for each in sorted(filter(None, found), key=lambda each: -len(terms & each.terms)) or held[:1]]


def _counterpart(old: Statement, held: list[Statement]) -> Statement | None:
    same = next((each for each in held if each.fingerprint == old.fingerprint), None)
    best = same or max(held, key=lambda each: likeness(old, each))
    return best if likeness(old, best) >= _RECOGNISABLE else None
