"""Finding the one place that an anchor means, or saying how to name it."""

from __future__ import annotations

import json
import re
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import accumulate, islice

from waypost.base.budget import clip
from waypost.base.errors import Refused
from waypost.edit.document import Document

_MOST_LISTED = 10
_MOST_COUNTED = 1_000
_WIDEST_GROWTH = 40
"""In words on each side."""
_LEAST_SIMILARITY = 0.5
_LONGEST_COMPARED = 1_500
_WORD = re.compile(r"\w\w", re.ASCII)


def find_anchor(document: Document, anchor: str, within: tuple[int, int], line: int) -> tuple[int, int]:
    """`line` picks among matches by where they start."""
    start, end = within
    if line:
        if not 0 < line < len(document.line_starts):
            raise Refused(f"{document.path} has no line {line}. Read it again.")
        first, last = document.span_of_lines(line, line)
        start, end = max(start, first), min(end, last - 1 + len(anchor))
    found = _matches(document.text, anchor, start, end, _MOST_COUNTED)
    if len(found) == 1:
        return found[0], found[0] + len(anchor)
    if found:
        raise Refused(_choices(document, anchor, found))
    where = f"line {line} of {document.path}" if line else document.path
    raise Refused(f"the anchor is not in {where}, so nothing was changed. {_nearest(document, anchor, within)}")


def _matches(text: str, anchor: str, start: int, end: int, most: int) -> list[int]:
    """A match may not cut a word or a number in two: `timeout = 5` is not in `timeout = 50`."""
    found: list[int] = []
    at = start - 1
    while len(found) < most and (at := text.find(anchor, at + 1, end)) >= 0:
        if not any(edge and _WORD.match(text, edge - 1) for edge in (at, at + len(anchor))):
            found.append(at)
    return found


def _choices(document: Document, anchor: str, found: list[int]) -> str:
    choices = []
    for at in found[:_MOST_LISTED]:
        unique = _shortest_unique(document.text, at, at + len(anchor))
        choices.append(f"line {document.line_at(at)}: {_quoted(unique) if unique else '(none nearby)'}")
    count = f"{len(found):,}{' or more' * (len(found) == _MOST_COUNTED)}"
    return (
        f"the anchor is in {document.path} {count} times, so nothing was changed. Add --line N, "
        f"or use a unique anchor: {'; '.join(choices)}{'; and more' * (len(found) > _MOST_LISTED)}."
    )


def _shortest_unique(text: str, start: int, end: int) -> str:
    """Grown by whole words, and within its own lines if it can be, since `before` and `after` go by lines."""
    ahead, behind = text[end : end + 1_000], text[max(start - 1_000, 0) : start][::-1]
    ends = [end, *(end + word.end() for word in islice(re.finditer(r"\w+|\S", ahead), _WIDEST_GROWTH))]
    starts = [start, *(start - word.end() for word in islice(re.finditer(r"\w+|\S", behind), _WIDEST_GROWTH))]

    def is_unique(first: int, last: int) -> bool:
        return len(_matches(text, text[first:last], 0, len(text), 2)) == 1

    found, reach = [], len(ends) - 1
    for first in starts:  # the further it starts, the less far it need reach
        while reach >= 0 and is_unique(first, ends[reach]):
            found.append(text[first : ends[reach]])
            reach -= 1
    return min(found, key=lambda each: (each.count("\n"), len(each)), default="")


def _nearest(document: Document, anchor: str, within: tuple[int, int]) -> str:
    """Shared words pick a few runs of lines, and only those are compared closely."""
    lines, height = document.text[slice(*within)].split("\n"), anchor.strip("\n").count("\n") + 1
    wanted = anchor.strip()[:_LONGEST_COMPARED]
    stems = {word[:4] for word in re.findall(r"\w+", wanted.lower())[:20]}
    sums = [0, *accumulate(sum(stem in line for stem in stems) for line in map(str.lower, lines))]

    def run_at(at: int) -> str:
        return "\n".join(lines[at : at + height]).strip()

    def promise(at: int) -> tuple[int, int]:
        return sums[min(at + height, len(lines))] - sums[at], -abs(len(lines[at]) - len(anchor.partition("\n")[0]))

    def similarity(at: int) -> float:
        return SequenceMatcher(None, wanted, run_at(at)[:_LONGEST_COMPARED], autojunk=len(wanted) > 400).ratio()

    best = max(nlargest(20, range(len(lines)), key=promise), key=similarity)
    if similarity(best) < _LEAST_SIMILARITY and wanted not in run_at(best):
        return "Nothing there is like it. Read the file again."
    line, percent = document.line_at(within[0]) + best, min(int(similarity(best) * 100), 99)
    return f"Line {line} is {percent}% similar: {_quoted(run_at(best))}. If you mean that, give it exactly."


def _quoted(text: str) -> str:
    return json.dumps(clip(text, 600), ensure_ascii=False)
