"""Callers and callees, to a depth."""

from __future__ import annotations

import re

from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.result import Listing, Result
from waypost.base.syntax import ending_of
from waypost.code.definitions import VALUES, Definition
from waypost.code.index.catalog import File
from waypost.code.index.store import Index
from waypost.code.paths import PathFilter
from waypost.code.refs.kinds import CALL
from waypost.code.refs.listing import targets_of
from waypost.code.refs.tracing import Trace
from waypost.code.roles import SOURCE, role_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Target = tuple[File, Definition]

DEEPEST = 6
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct", "init")
_MOST_ROOTS = 50
_CALL_WORD = r"\b\w++(?= ?[({]|[<!]|::<|\?\.\()|(?:(?<=<)|(?<=new ))\w+"
"""A cheap test that spares most words a look-up."""
_CALL_WORDS = {"rb": r"\w+[?!]?", "sh": r"\w+"}
"""Ruby and shell call without brackets."""


class Edge(Result):
    """For a caller, the place is the call. For a callee, it is the definition."""

    path: str
    line: int
    text: str
    function: str
    depth: int = 1
    candidates: int = 1
    """How many definitions the call could mean. With several, the likeliest is given and not followed."""

    def render(self) -> str:
        doubt = f" (1 of {self.candidates} with this name)" * (self.candidates > 1)
        return f"{'  ' * (self.depth - 1)}{self.path}:{self.line}: [{self.function or 'top level'}] {self.text}{doubt}"


def call_tree(index: Index, spelt: str, paths: PathFilter, *, upwards: bool, depth: int, limit: int) -> Listing:
    """The nearest levels fill the limit first, and each function is followed once."""
    name, targets = targets_of(index, spelt)
    if not targets and not upwards:
        raise Refused(f"{name} is not defined in this project, so its calls are not known.")
    if len(targets) > _MOST_ROOTS and not upwards:
        example = f"{targets[0][0].path}:{targets[0][1].qualified}"
        raise Refused(f"{name} has {len(targets):,} definitions, each with its own calls. Pick one, as in {example}.")
    seen = {(file.path, each.line) for file, each in targets}
    level: list[tuple[tuple[int, ...], str, list[Target]]] = [((), name, targets)]
    placed: list[tuple[tuple[int, ...], Edge]] = []
    omitted, warnings = 0, list[str]()
    for _ in range(max(1, min(depth, DEEPEST))):
        below = []
        for position, name, targets in level:
            if len(placed) >= clamp(limit):
                warnings.append("the limit was reached before every branch was followed")
                break
            found = _callers(index, name, targets, warnings) if upwards else _callees(index, targets)
            edges = [each for each in found if paths.covers(each[0].path)]
            room = clamp(limit) - len(placed)
            omitted += len(edges[room:])
            for number, (edge, target) in enumerate(edges[:room]):
                edge.depth = len(position) + 1
                placed.append(((*position, number), edge))
                if target and (target[0].path, target[1].line) not in seen:
                    seen.add((target[0].path, target[1].line))
                    below.append(((*position, number), target[1].name, [target]))
        level = below
    return Listing([edge for _, edge in sorted(placed, key=lambda each: each[0])], omitted, [*dict.fromkeys(warnings)])


def _callers(
    index: Index, name: str, targets: list[Target], warnings: list[str]
) -> Iterator[tuple[Edge, Target | None]]:
    if len(targets) == 1 and name in _CONSTRUCTORS and (owner := targets[0][1].owner.rpartition(".")[2]):
        name, targets = owner, [each for each in index.definitions(owner) if each[0].path == targets[0][0].path]
    trace = Trace(index, name, targets)
    calls = [each for each in trace.everywhere() if each.kind == CALL]
    warnings += trace.doubt() if calls else []
    calls.sort(key=lambda each: (role_of(each.path), each.path, each.line))
    seen, file, outline = set(), None, dict[str, list[Definition]]()
    for call in calls:
        if (call.path, call.function) not in seen:
            seen.add((call.path, call.function))
            if (file is None or file.path != call.path) and (file := index.catalog.file(call.path)):
                outline = {}
                for each in index.catalog.outline(file):
                    outline.setdefault(each.qualified, []).append(each)
            holders = [each for each in outline.get(call.function, ()) if each.first <= call.line]
            yield (
                Edge(call.path, call.line, call.text, call.function),
                (file, holders[-1]) if file and holders else None,
            )


def _callees(index: Index, targets: list[Target]) -> Iterator[tuple[Edge, Target | None]]:
    seen = set()
    for file, caller in targets:
        body = "\n".join(index.text(file).split("\n")[caller.line - 1 : caller.last])
        for word in dict.fromkeys(re.findall(_CALL_WORDS.get(ending_of(file.path), _CALL_WORD), body)):
            if word not in seen and (possible := _called(index, file, caller, word)):
                seen.add(word)
                home, callee = possible[0]
                signature = callee.signature(index.text(home).split("\n"))
                edge = Edge(home.path, callee.line, signature, callee.qualified, 1, len(possible))
                yield edge, possible[0] if len(possible) == 1 else None


def _called(index: Index, file: File, caller: Definition, word: str) -> list[Target]:
    """The definitions that a call of this word in the caller can mean, the likeliest first."""
    name, homes = Trace(index, word, []).origin_in(file)
    named = [each for each in index.definitions(name) if each[1].kind not in VALUES - {"macro", "variable"}]
    if not named:
        return []

    def distance(target: Target) -> tuple[bool, ...]:
        home, callee = target
        folder = home.path.rpartition("/")[0]
        is_here = home.path == file.path
        is_imported = home.path in homes or folder in homes
        is_source = role_of(home.path) == SOURCE
        return not (is_here and callee.owner == caller.owner), not is_imported, not is_here, not is_source

    possible: list[Target] = []
    for is_method in (False, True):
        group = [each for each in named if (each[1].kind == "method") == is_method]
        calls = Trace(index, word, group if name == word else []).within(file) if group else []
        if any(each.kind == CALL and caller.line <= each.line <= caller.last for each in calls):
            possible += group
    nearest = min(map(distance, possible), default=None)
    return [each for each in possible if distance(each) == nearest]
