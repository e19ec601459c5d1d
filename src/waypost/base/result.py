"""What operations return: one text rendering, and one JSON form made of the fields."""

from __future__ import annotations

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Result(Record):
    def render(self) -> str:
        raise NotImplementedError

    def has_findings(self) -> bool:
        return False


class Listing(Result):
    results: Sequence[Result]
    omitted: int = 0
    warnings: list[str] = []

    def render(self) -> str:
        lines = [result.render() for result in self.results] or ["Nothing found."]
        if self.omitted:
            lines.append(f"({self.omitted} more; raise --limit to see them)")
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])

    def has_findings(self) -> bool:
        return any(result.has_findings() for result in self.results)
