"""Reading a part of a file: some lines, or a definition."""

from __future__ import annotations

import os
import re

from waypost.base.budget import clamp, clip
from waypost.base.errors import Refused, unknown
from waypost.base.files import MEGABYTE
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.code.definitions import Definition, dotted
from waypost.code.paths import exists, locate, visible_source
from waypost.code.sources import LARGEST_FILE, Source

_LARGEST_READ = 64 * MEGABYTE
_LONGEST_LINE = 2_000
_MOST_CHARACTERS_A_LINE = 150
"""On average, so that the limit in lines also bounds the size of the answer."""
_CONTEXT = 20


class Line(Result):
    line: int
    text: str


class Excerpt(Result):
    path: str
    results: list[Line]
    omitted: int
    total_lines: int
    next_line: int = 0
    memories: list[str] = []

    def render(self) -> str:
        shown = [f"{self.path} ({self.total_lines:,} lines)"]
        for before, each in zip([None, *self.results], self.results, strict=False):
            shown += ["…"] * bool(before and before.line + 1 < each.line) + [f"{each.line} {each.text}".rstrip()]
        if self.omitted:
            shown.append(f"({self.omitted:,} more lines; read on from {self.next_line}-, or raise --limit)")
        return "\n".join(shown + (["Known about this file:", *self.memories] if self.memories else []))


def excerpt(project: Project, cwd: str, file: str, part: str, limit: int) -> Excerpt:
    if not part and ":" in file and not exists(project, cwd, file):
        drive, rest = os.path.splitdrive(file)
        file, _, part = rest.partition(":")
        file = drive + file
    path = locate(project, cwd, file)
    source = visible_source(project, path, _LARGEST_READ)
    lines = source.text.removesuffix("\n").split("\n") if source.text else []
    spans = _spans(path, source, part.strip(" :"), len(lines))
    ranges = [range(first, min(last, len(lines)) + 1) for first, last in spans]
    wanted = ranges[0] if len(ranges) == 1 else sorted(set().union(*ranges))
    results, room = [], max(clamp(limit) * _MOST_CHARACTERS_A_LINE, _LONGEST_LINE)
    for number in wanted[: clamp(limit)]:
        text = clip(lines[number - 1], _LONGEST_LINE)
        if (room := room - len(text)) < 0:
            break
        results.append(Line(number, text))
    unread = wanted[len(results) :]
    return Excerpt(path, results, len(unread), len(lines), unread[0] if unread else 0)


def _spans(path: str, source: Source, part: str, line_count: int) -> list[tuple[int, int]]:
    if not part:
        return [(1, line_count)]
    if found := re.fullmatch(r"L?(\d{1,9})\s*(?:(-|–|:|,|\.\.)\s*L?(\d{1,9})?)?", part):  # noqa: RUF001
        first, last = max(int(found[1]), 1), int(found[3] or line_count)
        if first > line_count:
            raise Refused(f"{path} has {line_count:,} lines, so there is no line {first:,}.")
        if last < first:
            raise Refused(f"the range {part} runs backwards. Give the first line, then the last.")
        return [(first, last)] if found[2] else [_around(_definitions(path, source), first)]
    definitions = _definitions(path, source)
    exact = [each for each in definitions if each.name == part or each.is_called(dotted(part))]
    named = exact or [each for each in definitions if f".{each.qualified}".lower().endswith(f".{dotted(part).lower()}")]
    if not named:
        names = {each.name for each in definitions}
        error = unknown("symbol", part, names)
        if "Did you mean" not in str(error):
            raise Refused(f"{path} defines no {part[:80]!r}. `waypost symbols` lists what it does define.")
        raise error
    return [(each.first, each.last) for each in named]


def _around(definitions: list[Definition], line: int) -> tuple[int, int]:
    """One line alone means the definition that holds it, which is what follows from a search."""
    holding = [each for each in definitions if each.first <= line <= each.last and each.last > each.first]
    if holding and line - holding[-1].first < 10 * _CONTEXT:
        return holding[-1].first, holding[-1].last
    return max(line - _CONTEXT, 1), line + _CONTEXT


def _definitions(path: str, source: Source) -> list[Definition]:
    from waypost.code.outline import outline

    return [] if source.skipped or len(source.text) > LARGEST_FILE else outline(path, source.text)
