"""The uncommitted changes, within a number of characters."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from waypost.base import scopes
from waypost.base.budget import counted
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import printable, redact
from waypost.base.result import Listing, Result
from waypost.code.paths import PathFilter, exists
from waypost.code.sources import is_secret, read_source
from waypost.code.visible import hidden_among
from waypost.edit.diffs import unified
from waypost.guard.change import Change
from waypost.guard.diffs import Diff, diff_of

_ROOM_FOR_NOTES, _ROOM_FOR_A_COUNT, _SHORTEST_USEFUL = 80, 24, 200


class ChangedFile(Result):
    path: str
    state: str
    added: int
    removed: int
    note: str = ""
    """Why it is not shown."""
    diff: str = ""
    lines_omitted: int = 0

    def render(self) -> str:
        rest = f"({counted(self.lines_omitted, 'more line')})" * bool(self.lines_omitted and self.diff)
        return "\n".join(
            filter(
                None,
                [
                    f"{self.path}: {self.state}, +{self.added} -{self.removed}" + f" ({self.note})" * bool(self.note),
                    self.diff,
                    rest,
                ],
            )
        )


class Uncommitted(Listing):
    results: Sequence[ChangedFile]

    def render(self) -> str:
        lines = [each.render() for each in self.results] + [f"({counted(self.omitted, 'more file')})"] * bool(
            self.omitted
        )
        is_cut = self.omitted > 0 or any(each.lines_omitted for each in self.results)
        return "\n".join(lines + ["For the rest, name a path or raise --budget."] * is_cut) or "Nothing has changed."


def uncommitted(project: Project, cwd: str, paths: Sequence[str], budget: int, *, staged: bool) -> Uncommitted:
    """Each file is named before any is shown, and the small changes are shown whole."""
    diff = diff_of(project, "", uncommitted=not staged, with_merged=True)
    changes, counts = _chosen(project, cwd, paths, diff.changes), _counts(project, diff)
    room, files = budget - _ROOM_FOR_NOTES, []
    closed = _closed_among(project, changes)
    for change in changes:
        file, lines = _described(project, change, counts, closed)
        if (cost := len(file.render()) + 1) > room:
            break
        room -= cost
        files.append((file, lines))
    for done, (file, lines) in enumerate(sorted(files, key=lambda each: sum(map(len, each[1])))):
        share = min(max(room // (len(files) - done), _SHORTEST_USEFUL), room) - _ROOM_FOR_A_COUNT
        kept = bisect_right(list(accumulate(len(line) + 1 for line in lines)), share)
        file.diff, file.lines_omitted = "\n".join(lines[:kept]), len(lines) - kept
        room -= len(file.diff) + _ROOM_FOR_A_COUNT * bool(kept)
    return Uncommitted([file for file, _ in files], len(changes) - len(files))


def in_full(project: Project, changes: list[Change]) -> list[ChangedFile]:
    closed = _closed_among(project, changes)
    described = [_described(project, change, {}, closed) for change in changes]
    for file, lines in described:
        file.diff = "\n".join(lines)
    return [file for file, _ in described]


def _closed_among(project: Project, changes: list[Change]) -> set[str]:
    names = [path for each in changes for path in (each.path, each.old_path) if path]
    return hidden_among(project, names) | set(filter(is_secret, names))


def _chosen(project: Project, cwd: str, paths: Sequence[str], changes: list[Change]) -> list[Change]:
    """A filter would refuse a path that has been deleted."""
    gone = {
        path: project.relative(path, start)
        for path in paths
        for start in (project.root, cwd)
        if any(scopes.covers(project.relative(path, start) or "/", each.path) for each in changes)
        and not exists(project, cwd, path)
    }
    others = [path for path in paths if path not in gone]
    wanted = PathFilter(project, cwd, others)
    return [
        each
        for each in changes
        if any(scopes.covers(scope or "", each.path) for scope in gone.values())
        or ((others or not paths) and wanted.covers(each.path))
    ]


def _counts(project: Project, diff: Diff) -> dict[str, list[int]]:
    """Git's, which hold for a file that is too large to read too."""
    sides = ["--cached"] * bool(diff.new) + [diff.old] * bool(diff.old)
    listed = git(project, "diff", "--numstat", "-z", "--no-renames", "--no-relative", *sides, "--") if sides else ""
    rows = (each.split("\t", 2) for each in listed.split("\0")[:-1])
    return {path: [int(added), int(removed)] for added, removed, path in rows if added != "-"}


def _described(
    project: Project, change: Change, counts: dict[str, list[int]], closed: set[str]
) -> tuple[ChangedFile, list[str]]:
    state = "new" if change.before is None else "deleted" if change.after is None else "modified"
    sides = [change.before or "", change.after or ""]
    plain = unified(change.path, *sides)[2:]
    own = [sum(line[0] == sign for line in plain) for sign in "+-"]
    added, removed = own if change.old_path else counts.get(change.path, own)
    lines, note = [], "not shown, as it is ignored or may hold secrets"
    if closed.isdisjoint((change.path, change.old_path)):
        unread = "" if change.after is None else read_source(project.root, change.path).skipped
        is_too_large = (removed and not change.before) or (added and not change.after)
        note = unread or "too large to show" * bool(is_too_large)
        lines = [] if note else _redacted_lines(change.path, sides, plain)
    if not (lines or note or change.old_path or state != "modified"):
        note = "a secret changed" if plain else "only its mode or line endings"
    state = f"renamed from {change.old_path}" if change.old_path else state
    return ChangedFile(change.path, state, added, removed, note), lines


def _redacted_lines(path: str, sides: list[str], plain: list[str]) -> list[str]:
    """Each side is redacted whole, since a hunk may hold too little of a key to show that it is one."""
    redacted = [redact(printable(text)) for text in sides]
    return plain if redacted == sides else unified(path, *redacted)[2:]
