"""A memory as callers see it: the claim, with what the working tree says about it now."""

from __future__ import annotations

from waypost.base.budget import one_line
from waypost.base.record import Record
from waypost.base.result import Result
from waypost.memory.verdict import DOUBTFUL, REFUTED


class Memory(Result):
    id: str
    text: str
    kind: str
    status: str
    reason: str
    paths: list[str]
    level: str
    file: str
    confidence: float
    diff: list[str]

    def render(self) -> str:
        where = f" ({', '.join(self.paths)})" if self.paths else ""
        return f"{self.id}  {self.as_fact(len(self.text))}{where}{self.indented_diff(6)}"

    def as_fact(self, size: int) -> str:
        """A doubt stands before the claim, so that it cannot be read without it."""
        doubt = f", {self.status}: {one_line(self.reason, 200)}" if self.status in (*DOUBTFUL, REFUTED) else ""
        return f"[{f'{self.kind} {self.level}'.strip()}{doubt}] {one_line(self.text, size)}"

    def indented_diff(self, most: int) -> str:
        return "".join(f"\n    {one_line(line, 160)}" for line in self.diff[:most])


class Found(Record):
    memories: list[Memory]
    omitted: int

    @property
    def lines(self) -> list[str]:
        return [f"- {memory.as_fact(300)}" for memory in self.memories]
