"""A text file that is edited as clean text, and written back with every other byte as it was."""

from __future__ import annotations

import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from waypost.base.errors import Refused
from waypost.base.syntax import language_of, parse
from waypost.code.sources import LARGEST_FILE
from waypost.edit.diffs import shared_ends

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class Splice(NamedTuple):
    start: int
    end: int
    text: str
    follows: bool = False
    """Whether new lines end as the line before the splice does, and not as the one that it is in."""


class Document:
    def __init__(self, path: str, content: bytes) -> None:
        if b"\0" in content:
            raise Refused(f"{path} is binary or UTF-16, so it is not edited. If it is text, save it as UTF-8.")
        self.path = path
        self._bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        self._raw = content.removeprefix(self._bom).decode(errors="surrogateescape")
        self._has_only_returns = "\r" in self._raw and "\n" not in self._raw
        self.text, self._stray_bytes = _STRAY_BYTE.subn(
            "\ufffd", self._raw.replace("\r" if self._has_only_returns else "\r\n", "\n")
        )
        """Without a BOM, with `\\n` for each line ending, and with U+FFFD for each byte that is not UTF-8."""

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def line_at(self, offset: int) -> int:
        return bisect_left(self.line_starts, offset + 1)

    def span_of_lines(self, first: int, last: int) -> tuple[int, int]:
        return self.line_starts[first - 1], min(self.line_starts[last], len(self.text))

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The splices are offsets in `text`, and must not overlap."""
        pairs = [found.start() - count for count, found in enumerate(re.finditer("\r\n", self._raw))]
        pieces, done = [], 0
        for splice in sorted(splices):
            # What a replacement repeats of the old text keeps its own bytes and line endings.
            head, tail = shared_ends(self.text[splice.start : splice.end], splice.text)
            start, end = (at + bisect_left(pairs, at) for at in (splice.start + head, splice.end - tail))
            text = splice.text[head : len(splice.text) - tail]
            if self._stray_bytes and not text.isascii():
                raise Refused(f"{self.path} is not UTF-8, so only ASCII can be added to it. Save it as UTF-8 first.")
            pieces += [
                self._raw[done:start],
                text.replace("\n", self._ending_near(start - splice.follows)) if "\n" in text else text,
            ]
            done = end
        return self._bom + "".join([*pieces, self._raw[done:]]).encode(errors="surrogateescape")

    def is_broken_by(self, content: bytes) -> bool:
        """Whether the file parses now, and would not with that content."""
        return Document(self.path, content)._has_syntax_error() and not self._has_syntax_error()

    def _has_syntax_error(self) -> bool:
        if language_of(self.path, self.text) in ("", "markdown") or len(self.text) > LARGEST_FILE:
            return False
        return parse(self.path, self.text).find(kind="ERROR") is not None

    def _ending_near(self, offset: int) -> str:
        if self._has_only_returns:
            return "\r"
        newline = self._raw.find("\n", offset)
        return (
            "\r\n" if self._raw.endswith("\r", 0, max(newline if newline >= 0 else self._raw.rfind("\n"), 0)) else "\n"
        )
