"""`impact`: the symbols that a change touches, and the callers, routes, tests and memories that depend on them."""

from __future__ import annotations

from collections.abc import Iterator

from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.code.definitions import Definition
from waypost.code.index.store import Index
from waypost.code.outline import outline
from waypost.code.refs.kinds import CALL, USE
from waypost.code.refs.listing import targets_of
from waypost.code.refs.tracing import Trace
from waypost.code.roles import TEST, role_of
from waypost.code.routes.listing import routes
from waypost.guard.change import Change
from waypost.memory.library import Library

_MOST_TRACED = 60
_AREAS = ("symbols", "callers", "routes", "tests", "memories")


class Touched(Result):
    area: str
    path: str
    line: int
    text: str

    def render(self) -> str:
        return f"  {self.path}:{self.line}: {self.text}" if self.line else f"  {self.text}"


class Impact(Result):
    results: list[Touched]
    omitted: int
    counts: dict[str, int]
    warnings: list[str]

    def render(self) -> str:
        lines = []
        for area in (each for each in _AREAS if self.counts[each]):
            shown = [each.render() for each in self.results if each.area == area]
            more = self.counts[area] - len(shown)
            lines += [f"{area.capitalize()}:", *shown, *[f"  ({more:,} more; raise --limit to see them)"] * bool(more)]
        return "\n".join(
            (lines or ["No definition or memory is touched."]) + [f"warning: {each}" for each in self.warnings]
        )


def impact(index: Index, changes: list[Change], limit: int) -> Impact:
    symbols = [each for change in changes for each in _changed_symbols(change)]
    traced = [each for each in symbols if role_of(each[0]) != TEST]
    users: dict[tuple[str, str], Touched] = {}
    warnings = [f"only the first {_MOST_TRACED} symbols were traced"] * (len(traced) > _MOST_TRACED)
    for path, _, name, state in traced[:_MOST_TRACED]:
        try:
            # What has been removed has no definition to tell it from its namesakes.
            trace = Trace(index, name, []) if state == "removed" else Trace(index, *targets_of(index, f"{path}:{name}"))
        except Refused:
            continue
        for use in (each for each in trace.everywhere() if each.kind in (CALL, USE)):
            area = "tests" if role_of(use.path) == TEST else "callers"
            users.setdefault(
                (use.path, use.function),
                Touched(area, use.path, use.line, f"{use.function or 'top level'} uses {name}"),
            )
        warnings += trace.doubt()
    found = [Touched("symbols", path, line, f"{name} ({state})") for path, line, name, state in symbols]
    found += [
        *users.values(),
        *_routes(index, {*users, *((each[0], each[2]) for each in symbols)}),
        *_memories(index, changes),
    ]
    by_area = {area: [each for each in found if each.area == area] for area in _AREAS}
    shown = [each for area in _AREAS for each in by_area[area][: clamp(limit)]]
    return Impact(shown, len(found) - len(shown), {area: len(by_area[area]) for area in _AREAS}, warnings[:5])


def _changed_symbols(change: Change) -> Iterator[tuple[str, int, str, str]]:
    before, after = _own_lines(change.old_path or change.path, change.before), _own_lines(change.path, change.after)
    for name, (line, text) in (before | after).items():
        if name not in before or name not in after or before[name][1] != text:
            yield (
                change.path,
                line,
                name,
                "added" if name not in before else "removed" if name not in after else "changed",
            )


def _own_lines(path: str, text: str | None) -> dict[str, tuple[int, list[str]]]:
    """Each definition's line and text, without the definitions inside it."""
    lines, found = (text or "").split("\n"), dict[str, tuple[int, list[str]]]()
    for each in reversed([each for each in outline(path, text or "") if each.kind != "section"]):
        own = [line.strip() for line in lines[each.first - 1 : each.last] if line.strip()]
        found[each.qualified] = (each.line, found.get(each.qualified, (0, []))[1] + own)
        if each.last > each.first or each.depth:
            lines[each.first - 1 : each.last] = [""] * len(lines[each.first - 1 : each.last])
    return dict(reversed(found.items()))


def _routes(index: Index, functions: set[tuple[str, str]]) -> Iterator[Touched]:
    """Those whose handler is touched, or calls what is."""
    files = {path: file for path in {path for path, _ in functions} if (file := index.catalog.file(path))}
    outlines = {path: index.catalog.outline(file) for path, file in files.items()}
    for route in routes(index, "", with_all=False, limit=100_000).results if functions else ():
        around = [
            each for each in outlines.get(route.handler_path, ()) if each.first <= route.handler_line <= each.last
        ]
        names = [each.qualified for each in around[-1:]] or [""]
        if any(
            (route.handler_path, name) in functions
            for name in names + _members(outlines.get(route.handler_path, []), names[0])
        ):
            yield Touched("routes", route.path, route.line, f"{route.method} {route.url}")


def _members(definitions: list[Definition], owner: str) -> list[str]:
    """A view class is touched when one of its methods is."""
    return [each.qualified for each in definitions if owner and each.owner == owner]


def _memories(index: Index, changes: list[Change]) -> Iterator[Touched]:
    library = Library(index.project)
    paths = [path for each in changes for path in (each.old_path, each.path) if path]
    memories = library.judged(library.at_rows(library.rows_covering(paths)).values())
    for each in sorted(memories, key=lambda each: not each.diff):
        yield Touched("memories", each.file, 0, f"{each.id} {each.as_fact(200)}")
