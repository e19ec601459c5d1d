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
    advisory: bool
    """A guardrail in prose alone, which is shown and cannot be enforced."""

    def render(self) -> str:
        where = f" ({', '.join(self.paths)})" if self.paths else ""
        return f"{self.id}  {self.as_fact(len(self.text))}{where}{self.indented_diff(6)}"

    def as_fact(self, size: int) -> str:
        """A doubt stands before the claim, so that it cannot be read without it."""
        doubt = f", {self.status}: {one_line(self.reason, 200)}" if self.status in (*DOUBTFUL, REFUTED) else ""
        if self.kind == "guardrail" and self.status != REFUTED:  # a rule that is broken still stands
            state = "stale" if self.reason.endswith(" is gone") else "broken"
            doubt = ", advisory" * self.advisory + f", in force, and {state}: {one_line(self.reason, 200)}" * bool(
                doubt
            )
        steps = self.text.split("\n") if self.kind == "procedure" else [self.text]
        text = "\n    ".join(one_line(step, size) for step in steps if step.strip())
        return f"[{f'{self.kind} {self.level}'.strip()}{doubt}] {text}"

    def indented_diff(self, most: int) -> str:
        return "".join(f"\n    {one_line(line, 160)}" for line in self.diff[:most])


class Found(Record):
    memories: list[Memory]
    omitted: int

    @property
    def lines(self) -> list[str]:
        return [f"- {memory.as_fact(300)}" for memory in self.memories]
