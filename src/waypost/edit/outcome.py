"""What an edit tells its caller."""

from __future__ import annotations

from collections.abc import Collection

from waypost.base.budget import counted
from waypost.base.result import Result
from waypost.edit.diffs import unified
from waypost.guard.change import Change

_MOST_DIFF_LINES = 300
_MOST_LISTED = 30


class EditedFile(Result):
    path: str
    action: str
    old_path: str

    def render(self) -> str:
        return f"{self.action} {f'{self.old_path} -> ' * bool(self.old_path)}{self.path}"


class Edited(Result):
    title: str
    step: int
    """Its number in the history, or 0 if nothing was written."""
    preview: bool
    results: list[EditedFile]
    omitted: int
    diff: str
    warnings: list[str]

    def render(self) -> str:
        files = counted(len(self.results), "file")
        if self.preview:
            verdict = f"Preview of {self.title}: {files}. Nothing was written."
        elif self.step:
            verdict = f"Done: {self.title}, {files}. `waypost undo {self.step}` takes it back."
        else:
            verdict = "Nothing to change: the files are already so."
        listed = [each.render() for each in self.results if f"+++ b/{each.path}\n" not in self.diff]
        if len(listed) > _MOST_LISTED:
            listed[_MOST_LISTED:] = [f"({len(listed) - _MOST_LISTED:,} more files; --json lists them)"]
        lines = [self.diff.removesuffix("\n"), *listed, verdict, *(f"warning: {each}" for each in self.warnings)]
        return "\n".join(filter(None, lines))


def described(
    title: str, step: int, preview: bool, changes: list[Change], readable: Collection[str], warnings: list[str]
) -> Edited:
    lines: list[str] = []
    for each in changes:
        if len(lines) <= _MOST_DIFF_LINES and each.path in readable and _action(each) == "changed":
            lines += unified(each.path, each.before or "", each.after or "")
    if len(lines) > _MOST_DIFF_LINES:
        lines[_MOST_DIFF_LINES:] = [
            f"(the diff is cut at {_MOST_DIFF_LINES} lines; `git diff` has all that is written)"
        ]
    files = [EditedFile(each.path, _action(each), each.old_path) for each in changes]
    return Edited(title, step, preview, files, 0, "".join(f"{line}\n" for line in lines), warnings)


def _action(change: Change) -> str:
    if change.old_path:
        return "moved"
    return "created" if change.before is None else "removed" if change.after is None else "changed"
