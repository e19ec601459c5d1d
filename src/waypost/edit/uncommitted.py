"""The uncommitted changes, within a number of characters."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from waypost.base.budget import counted
from waypost.base.project import FOLDER, Project
from waypost.base.redact import printable, redact
from waypost.base.result import Listing, Result
from waypost.code.sources import is_secret
from waypost.code.visible import visible_files
from waypost.edit.diffs import unified
from waypost.guard.change import Change

_ROOM_FOR_NOTES, _ROOM_FOR_A_COUNT, _SHORTEST_USEFUL = 80, 24, 200


class ChangedFile(Result):
    path: str
    state: str
    added: int
    removed: int
    diff: str = ""
    lines_omitted: int = 0

    def render(self) -> str:
        rest = f"({counted(self.lines_omitted, 'more line')})" * bool(self.lines_omitted and self.diff)
        return "\n".join(filter(None, [f"{self.path}: {self.state}, +{self.added} -{self.removed}", self.diff, rest]))


class Uncommitted(Listing):
    results: Sequence[ChangedFile]

    def render(self) -> str:
        lines = [each.render() for each in self.results] + [f"({counted(self.omitted, 'more file')})"] * bool(
            self.omitted
        )
        is_cut = self.omitted > 0 or any(each.lines_omitted for each in self.results)
        return "\n".join(lines + ["For the rest, name a path or raise --budget."] * is_cut) or "Nothing has changed."


def within_budget(project: Project, changes: list[Change], budget: int) -> Uncommitted:
    """Each file is named before any is shown, and the small changes are shown whole."""
    room, files, visible = budget - _ROOM_FOR_NOTES, [], visible_files(project)
    for change in changes:
        file = _described(change)
        if (cost := len(file.render()) + 1) > room:
            break
        room -= cost
        is_closed = is_secret(change.path) or is_secret(change.old_path)
        is_shown = not is_closed and (change.path in visible or change.path.startswith(f"{FOLDER}/"))
        files.append((file, _redacted_lines(change) if is_shown and change.after is not None else []))
    for done, (file, lines) in enumerate(sorted(files, key=lambda each: sum(map(len, each[1])))):
        share = min(max(room // (len(files) - done), _SHORTEST_USEFUL), room) - _ROOM_FOR_A_COUNT
        kept = bisect_right(list(accumulate(len(line) + 1 for line in lines)), share)
        file.diff, file.lines_omitted = "\n".join(lines[:kept]), len(lines) - kept
        room -= len(file.diff) + _ROOM_FOR_A_COUNT * bool(kept)
    return Uncommitted([file for file, _ in files], len(changes) - len(files))


def _described(change: Change) -> ChangedFile:
    state = "new" if change.before is None else "deleted" if change.after is None else "modified"
    lines = unified(change.path, change.before or "", change.after or "")[2:]
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    return ChangedFile(change.path, f"renamed from {change.old_path}" if change.old_path else state, added, removed)


def _redacted_lines(change: Change) -> list[str]:
    """Each side is redacted whole, since a hunk may hold too little of a key to show that it is one."""
    return unified(change.path, *(redact(printable(text or "")) for text in (change.before, change.after)))[2:]
