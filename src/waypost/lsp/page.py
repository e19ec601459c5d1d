"""An open file at one moment: its text, and what Waypost has to say about it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property

from lsprotocol.types import Position, Range
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from waypost.base.project import Project
from waypost.guard.annotating import Annotated
from waypost.memory.placing import Placed
from waypost.memory.shown import Memory


@dataclass(frozen=True)
class Page:
    """Lines count from 1 here, as everywhere in Waypost. The protocol counts from 0, and in the editor's units."""

    uri: str
    project: Project
    text: str
    notes: Annotated
    codec: PositionCodec

    @cached_property
    def lines(self) -> list[str]:
        # `splitlines` would also break at a form feed, which no editor does.
        return self.text.replace("\r\n", "\n").split("\n")

    def memories_on(self, first: int, last: int) -> list[Placed]:
        """The doubtful ones first. Those for the whole file stand on its first line."""
        found = [each for each in self.notes.memories if any(first <= line <= last for line in each.lines or [1])]
        return sorted(found, key=lambda each: (not each.in_doubt, not each.lines))

    def range_of(self, line: int) -> Range:
        """The line without its indentation."""
        at = min(line, len(self.lines)) - 1
        text = self.lines[at].rstrip()
        indentation = text[: len(text) - len(text.lstrip())]
        return Range(*(Position(at, self.codec.client_num_units(part)) for part in (indentation, text)))

    def text_in(self, selection: Range) -> str:
        lines = [f"{line}\n" for line in self.lines]
        span = self.codec.range_from_client_units(lines, selection)
        selected = [*lines[span.start.line : span.end.line], lines[span.end.line][: span.end.character]]
        return "".join(selected)[span.start.character :]

    def uri_of(self, memory: Memory) -> str:
        return from_fs_path(os.path.join(self.project.root, memory.file)) or ""
