"""Adding parts to files and taking them out: every file's new text is worked out first, and then written."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from waypost.agents.parts import Part
from waypost.agents.receipts import Receipts
from waypost.agents.skill_files import SKILL
from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, remove, write_atomically
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.result import Listing, Result

_LARGEST_FILE = 4 * MEGABYTE


class FileChange(Result):
    path: str
    action: str
    """`created`, `updated`, `deleted`, `unchanged`, `left` or `skipped`."""
    detail: str

    def render(self) -> str:
        return f"  {self.action:<9} {self.path} ({self.detail})"

    def has_findings(self) -> bool:
        return self.action == "skipped"


class Report(Listing):
    results: Sequence[FileChange]
    dry_run: bool = False
    stack: dict[str, Any] = {}
    next_steps: list[str] = []

    def render(self) -> str:
        skills = Counter((each.path.rsplit("/", 2)[0], each.action) for each in self.results if each.detail == SKILL)
        folders = [
            FileChange(f"{folder}/", action, counted(count, SKILL)) for (folder, action), count in skills.items()
        ]
        lines = [each.render() for each in (*self.results, *folders) if each.detail != SKILL] or ["Nothing to change."]
        lines = ["This is what would change; nothing is written yet:", *lines] if self.dry_run else lines
        found = [
            f"{key} = {', '.join(value) if isinstance(value, list) else value}" for key, value in self.stack.items()
        ]
        for title, items in (("Detected:", found), ("Next:", self.next_steps)):
            lines += [title, *(f"  {item}" for item in items)] if items else []
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])


class _Draft(Record):
    path: str
    before: str | None
    after: str
    parts: list[Part] = []
    problem: str = ""


def add_parts(project: Project, parts: list[Part], every_part: list[Part], *, dry_run: bool) -> list[FileChange]:
    """`every_part` has all that Waypost could have put into these files before."""
    drafts, receipts = _drafts(project, parts, lambda part: part.added_to), Receipts(project)
    for draft in () if dry_run else drafts:
        if not draft.problem and draft.after != draft.before:
            if draft.before is not None:
                # A text that already holds a part of ours is no original, unless an earlier receipt leads back to one.
                original = receipts.original(draft.path, draft.before)
                if original is None and not _holds_any(project, draft.path, draft.before, [*draft.parts, *every_part]):
                    original = draft.before
                if original is not None:
                    receipts.keep(draft.path, original, draft.after)
            _write(project, draft)
    return [_change(draft) for draft in drafts]


def remove_parts(project: Project, parts: list[Part], staying: list[Part], *, dry_run: bool) -> list[FileChange]:
    """A file with nothing of Waypost's left gets its original bytes back, if nobody has edited it since."""
    needed = {(_real(project, part.file), part.identity) for part in staying}
    going = [part for part in parts if (_real(project, part.file), part.identity) not in needed]
    present = [part for part in going if os.path.isfile(os.path.join(project.root, part.file))]
    receipts, changes = Receipts(project), []
    for draft in _drafts(project, present, lambda part: part.removed_from):
        if not ("waypost" in (draft.before or "") if draft.problem else draft.after != draft.before):
            is_left = not draft.problem and any(part.is_in(draft.after) for part in draft.parts)
            changes += [FileChange(draft.path, "left", "its waypost entry has settings of your own")] * is_left
            continue
        original = None if draft.problem else receipts.original(draft.path, draft.before or "")
        is_shared = not draft.problem and _holds_any(project, draft.path, draft.after, staying)
        is_deleted = original is None and not draft.after and not draft.problem
        draft.after = draft.after if original is None or is_shared else original
        if not dry_run and not draft.problem:
            _delete(project, draft.path) if is_deleted else _write(project, draft)
            if is_shared and original is not None:
                receipts.keep(draft.path, original, draft.after)
            else:
                receipts.drop(draft.path)
        changes.append(_change(draft, "deleted" * is_deleted))
    return changes


def exact_text(project: Project, file: str) -> str | None:
    """A file with its BOM and line endings, or None if it does not exist."""
    try:
        with open(_place(project, file), encoding="utf-8", newline="") as opened:
            text = opened.read(_LARGEST_FILE + 1)
    except FileNotFoundError:
        return None
    except (UnicodeDecodeError, OSError) as error:
        raise Refused(f"it cannot be read ({getattr(error, 'strerror', 'not UTF-8')})") from None
    if len(text) > _LARGEST_FILE:
        raise Refused(f"it is over {_LARGEST_FILE >> 20} MB")
    return text


def _drafts(project: Project, parts: list[Part], edit: Callable[[Part], Callable[[str], str]]) -> list[_Draft]:
    """One draft for each real file, since CLAUDE.md is often a link to AGENTS.md."""
    drafts: dict[str, _Draft] = {}
    for part in parts:
        path = _real(project, part.file)
        draft = drafts.setdefault(path, _Draft(path, None, ""))
        try:
            if not draft.parts:
                draft.before = exact_text(project, part.file)
                draft.after = draft.before or ""
            draft.after = edit(part)(draft.after)
        except Refused as error:
            draft.problem = str(error).rstrip(".")
        draft.parts.append(part)
    return list(drafts.values())


def _holds_any(project: Project, path: str, text: str, parts: list[Part]) -> bool:
    return any(part.is_in(text) for part in parts if _real(project, part.file) == path)


def _real(project: Project, file: str) -> str:
    return file if os.path.isabs(file) else project.relative(file) or file


def _place(project: Project, file: str) -> str:
    """Only a file in the home folder has an absolute path, and it may well be a link into someone's dotfiles."""
    return os.path.realpath(file) if os.path.isabs(file) else project.confine(file)


def _write(project: Project, draft: _Draft) -> None:
    try:
        write_atomically(_place(project, draft.path), draft.after.encode(errors="replace"), mode=0o666)
    except OSError as error:
        draft.problem = f"it cannot be written ({error.strerror})"


def _delete(project: Project, path: str) -> None:
    """And the folders that this leaves empty, short of the home folder's own."""
    remove(place := _place(project, path))
    with suppress(OSError):
        while os.path.dirname(place := os.path.dirname(place)) != os.path.realpath(os.path.expanduser("~")):
            os.rmdir(place)


def _change(draft: _Draft, action: str = "") -> FileChange:
    if draft.problem:
        return FileChange(draft.path, "skipped", f"{draft.problem}; fix that and run this again")
    action = action or (
        "created" if draft.before is None else "unchanged" if draft.before == draft.after else "updated"
    )
    return FileChange(draft.path, action, ", ".join(dict.fromkeys(part.purpose for part in draft.parts)))
