"""The comments by which an author says that a finding is meant."""

from __future__ import annotations

import re

_MARK = "waypost-ignore"
_LINES_OF_HEAD = 5


def is_suppressed(text: str, line: int) -> bool:
    """By `waypost-ignore` on the line or the one above, or by `waypost-ignore-file` at the top. Lines count from 1."""
    return Suppressions(text).cover(line)


class Suppressions:
    """A text's marks, read once for many findings."""

    def __init__(self, text: str) -> None:
        lowered = text.lower()
        lines = lowered.split("\n") if _MARK in lowered else []
        self._is_whole_file = any(f"{_MARK}-file" in each for each in lines[:_LINES_OF_HEAD])
        self._marked = {at for at, each in enumerate(lines, 1) if re.search(rf"{_MARK}(?!-?\w)", each)}

    def cover(self, line: int) -> bool:
        return self._is_whole_file or line in self._marked or line - 1 in self._marked
