"""What the index holds, and what it left out."""

from __future__ import annotations

import time
from collections import Counter

from waypost.base.budget import counted
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.code.index.access import ask, folder_of
from waypost.code.index.store import Index, discard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.code.index.store import Progress


class Skipped(Result):
    path: str
    reason: str


class Report(Result):
    files: int
    lines: int
    seconds: float
    skipped: dict[str, int]
    results: list[Skipped]
    omitted: int
    warnings: list[str] = []

    def render(self) -> str:
        lines = [f"{counted(self.files, 'file')} and {counted(self.lines, 'line')}, up to date in {self.seconds} s."]
        if self.skipped:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.items())
            lines.append(f"Skipped: {reasons}.{' --skipped lists them.' if self.omitted else ''}")
        lines += [f"warning: {warning}" for warning in self.warnings]
        return "\n".join(lines + [f"{each.path}: {each.reason}" for each in self.results])


def report(project: Project, progress: Progress | None, *, list_skipped: bool, rebuild: bool) -> Report:
    began = time.perf_counter()
    if rebuild and (folder := folder_of(project)):
        discard(folder)

    def describe(index: Index) -> Report:
        skipped = index.catalog.skipped()
        listed = [Skipped(*each) for each in skipped] if list_skipped else []
        reasons = dict(Counter(reason for _, reason in skipped).most_common())
        seconds = round(time.perf_counter() - began, 2)
        return Report(*index.catalog.size(), seconds, reasons, listed, len(skipped) - len(listed))

    return ask(project, describe, progress)
