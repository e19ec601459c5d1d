"""A unified diff that stays quick on a large file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise, takewhile
from operator import eq
from typing import Any

from waypost.base.budget import clip

_CONTEXT = 2
_LONGEST_LINE = 2_000
_MOST_COMPARED = 2_000


def unified(path: str, before: str, after: str) -> list[str]:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    lines = []
    for group in _Matcher(old, new).get_grouped_opcodes(_CONTEXT):
        lines.append(f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@")
        for tag, start, end, new_start, new_end in group:
            sides = {" ": old[start:end]} if tag == "equal" else {"-": old[start:end], "+": new[new_start:new_end]}
            for sign, side in sides.items():
                lines += [sign + clip(line.removesuffix("\n"), _LONGEST_LINE) for line in side]
                lines += ["\\ No newline at end of file"] * bool(side and not side[-1].endswith("\n"))
    return [f"--- a/{path}", f"+++ b/{path}", *lines] if lines else []


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items two sequences have in common at their start, and then at their end."""
    head = _shared_start(old, new)
    return head, _shared_start(old[head:][::-1], new[head:][::-1])


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


class _Matcher(SequenceMatcher[str]):
    """The standard matcher can take quadratic time, so it only sees a short part between the unchanged ends."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_opcodes(self) -> list[Any]:
        head, tail = shared_ends(self._old, self._new)
        old_end, new_end = len(self._old) - tail, len(self._new) - tail
        middle = [
            (tag, *(head + at for at in span))
            for tag, *span in _steps(self._old[head:old_end], self._new[head:new_end])
        ]
        start = [("equal", 0, head, 0, head)] * bool(head)
        return [*start, *middle, *[("equal", old_end, old_end + tail, new_end, new_end + tail)] * bool(tail)]


def _steps(old: list[str], new: list[str]) -> list[Any]:
    if max(len(old), len(new)) <= _MOST_COMPARED:
        return SequenceMatcher(None, old, new).get_opcodes()
    if len(old) != len(new):
        return _between_landmarks(old, new)
    runs = ((is_equal, list(run)) for is_equal, run in groupby(range(len(old)), lambda at: old[at] == new[at]))
    return [("equal" if is_equal else "replace", *(run[0], run[-1] + 1) * 2) for is_equal, run in runs]


def _between_landmarks(old: list[str], new: list[str]) -> list[Any]:
    """Lines that each side has once, in the same order, split it into parts that are short enough to compare."""
    counts, places = Counter(old + new), {line: at for at, line in enumerate(new)}
    marks = [(0, 0)]
    for at, line in enumerate(old):
        if counts[line] == 2 and places.get(line, -1) > marks[-1][1] and at > marks[-1][0] + _MOST_COMPARED // 20:
            marks.append((at, places[line]))
    if len(marks) == 1:
        return [("replace", 0, len(old), 0, len(new))]
    steps: list[Any] = []
    for (start, new_start), (end, new_end) in pairwise([*marks, (len(old), len(new))]):
        sides = old[start:end], new[new_start:new_end]
        is_short = max(map(len, sides)) <= _MOST_COMPARED
        for tag, *span in (
            _Matcher(*sides).get_opcodes() if is_short else [("replace", 0, end - start, 0, new_end - new_start)]
        ):
            step = [tag, start + span[0], start + span[1], new_start + span[2], new_start + span[3]]
            if steps and steps[-1][0] == tag == "equal":
                step[1], step[3] = steps.pop()[1::2]
            steps.append(step)
    return steps


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
