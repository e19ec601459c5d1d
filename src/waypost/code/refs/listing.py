"""A name's references, as a page."""

from __future__ import annotations

import os
from collections import Counter

from waypost.base.budget import clamp, counted
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.code.definitions import Definition, dotted
from waypost.code.index.catalog import File
from waypost.code.index.store import Index
from waypost.code.paths import PathFilter
from waypost.code.refs.kinds import COMMENT, DEFINITION, NAMESAKE, REFERENCES, STRING, TEXT
from waypost.code.refs.tracing import Occurrence, Trace
from waypost.code.roles import role_of

_LONGEST_NAME = 300
_ORDER = {kind: rank for rank, kind in enumerate((*REFERENCES, NAMESAKE, STRING, COMMENT, TEXT))}
_PLURALS = {TEXT: "mentions in other files"}


class Reference(Result):
    path: str
    line: int
    text: str
    kind: str
    function: str
    """The definition that holds it."""
    alias: str

    def render(self) -> str:
        where = f" in {self.function}" if self.function and self.kind != DEFINITION else ""
        return f"{self.path}:{self.line}: [{self.kind}{where}] {self.text}"


class References(Result):
    name: str
    results: list[Reference]
    omitted: int
    total: int
    counts: dict[str, int]
    apart: dict[str, int]
    """What spells the name without being a reference to it."""
    offset: int
    warnings: list[str]

    def render(self) -> str:
        lines = [f"{self.name}: {_tally(self.counts) or 'no references'}.", *(each.render() for each in self.results)]
        if self.omitted:
            lines.append(f"({self.omitted:,} more; --offset {self.offset + len(self.results)} goes on)")
        if not (self.counts or self.apart):
            lines.append("The name must be exact. `waypost search` also finds one that is partial or misspelt.")
        if self.apart:
            lines.append(f"Kept apart (--all lists them): {_tally(self.apart)}.")
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])


def targets_of(index: Index, spelt: str) -> tuple[str, list[tuple[File, Definition]]]:
    """The name and its definitions. `cart.total` and `src/cart.py:total` pick among several by module or file."""
    path, _, name = spelt.replace("::", ".").rpartition(":")
    name = dotted(name)
    if not name or len(spelt) > _LONGEST_NAME or " " in name:
        raise Refused("give one name, such as total, Cart.total or cart.py:total. `search` takes any text.")
    if path and name.isdigit():
        raise Refused(f"give a name, and not a line. `waypost read {spelt}` shows what is defined there.")
    path = (os.path.isabs(path) and index.project.relative(path)) or path
    *owners, last = name.split(".")
    named = [(file, each) for file, each in index.definitions(last) if each.kind != "section"]
    if not (path or owners):
        return name, named
    targets = [
        (file, each)
        for file, each in named
        if f"/{file.path}".endswith(f"/{path.removeprefix('./')}" if path else "") and _fits(file, each, owners)
    ]
    if named and not targets:
        known = ", ".join(f"{file.path}:{each.qualified}" for file, each in named[:5])
        raise Refused(f"nothing is defined as {spelt}. There is {known}{' and more' * (len(named) > 5)}.")
    return name, targets


def references(index: Index, spelt: str, paths: PathFilter, *, with_all: bool, offset: int, limit: int) -> References:
    name, targets = targets_of(index, spelt)
    by_line: dict[tuple[str, int], Occurrence] = {}
    trace = Trace(index, name, targets)
    for each in sorted(trace.everywhere(), key=lambda each: _ORDER[each.kind]):
        if paths.covers(each.path):
            by_line.setdefault((each.path, each.line), each)
    counts = Counter(each.kind for each in by_line.values())
    roles = {path: role_of(path) for path in {path for path, _ in by_line}}
    listed = [each for each in by_line.values() if with_all or each.kind in REFERENCES]
    listed.sort(key=lambda each: (_group(each.kind), roles[each.path], _ORDER[each.kind], each.path, each.line))
    offset = max(offset, 0)
    page = listed[offset : offset + clamp(limit)]
    return References(
        name,
        [Reference(each.path, each.line, each.text, each.kind, each.function, each.alias) for each in page],
        max(len(listed) - offset - len(page), 0),
        len(listed),
        {kind: count for kind, count in counts.items() if with_all or kind in REFERENCES},
        {kind: count for kind, count in counts.items() if not with_all and kind not in REFERENCES},
        offset,
        trace.doubt(),
    )


def _fits(file: File, definition: Definition, owners: list[str]) -> bool:
    module = file.path.rpartition(".")[0].removesuffix("/__init__").removesuffix("/index")
    wanted = "".join(f".{owner}" for owner in owners)
    folder = file.path.rpartition("/")[0]  # a Go or Java package is its folder
    scopes = (folder,) if file.path.endswith(".go") else (module, folder)
    return any(f".{scope.replace('/', '.')}.{definition.owner}".rstrip(".").endswith(wanted) for scope in scopes)


def _group(kind: str) -> int:
    """Definitions lead, and what is no reference comes last. Between them, source comes before tests."""
    return 0 if kind == DEFINITION else 1 if kind in REFERENCES else 2


def _tally(counts: dict[str, int]) -> str:
    nouns = {TEXT: "mention in another file"}
    return ", ".join(counted(count, nouns.get(kind, kind), _PLURALS.get(kind, "")) for kind, count in counts.items())
