"""The one way in which edits reach the disk: confined, judged, recorded, and then all written or none."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.turns import turn
from waypost.edit.document import Document
from waypost.edit.entries import ABSENT, FOLDER, Entries, Entry, is_same, read_entries, remove_drafts, write_entries
from waypost.edit.history import History
from waypost.edit.outcome import Edited, described
from waypost.edit.packs import label_of, trees_of
from waypost.edit.places import check_confined, parents_of, shown_among
from waypost.guard.change import Change
from waypost.guard.gate import check_writes

Remark = Callable[[Project, list[str]], list[str]]
"""Gives warnings about the paths that are to change."""


@contextmanager
def editing(project: Project, caller: Caller, remark: Remark, *, preview: bool = False) -> Iterator[Transaction]:
    """Callers take turns from their first read to their last write, so neither loses the other's edit."""
    with turn(project, "edit"):
        yield Transaction(project, caller, remark, preview)


class Transaction:
    def __init__(self, project: Project, caller: Caller, remark: Remark, preview: bool) -> None:
        self.project = project
        self.history = History(project)
        self.warnings: list[str] = []
        self._caller = caller
        self._remark, self._preview = remark, preview
        if self.history.pending:
            title = label_of(self.history.pending)["title"]
            self._roll_back()
            self.warnings.append(f"`{title}` was cut short earlier, and has been taken back.")

    def commit(
        self,
        title: str,
        before: Entries,
        after: Entries,
        *,
        moves: Mapping[str, str] | None = None,
        readable: Collection[str] | None = None,
        undoes: int = 0,
    ) -> Edited:
        """`moves` has each moved file's old path by its new one. `readable` saves asking git what is ignored."""
        after = {path: entry for path, entry in after.items() if not is_same(before[path], entry)}
        check_confined(self.project, after)
        self.warnings += self._remark(self.project, list(after))
        new_folders = self._missing_folders(after)
        before = {path: before[path] for path in after} | dict.fromkeys(new_folders, ABSENT)
        after |= dict.fromkeys(new_folders, FOLDER)
        if readable is None:
            readable = shown_among(self.project, after)
        changes = _changes(before, after, moves or {}, readable)
        check_writes(self.project, self._caller, changes)
        number = self._write(title, undoes, before, after) if after and not self._preview else 0
        return described(title, number, self._preview, changes, readable, self.warnings)

    def _missing_folders(self, after: Entries) -> list[str]:
        needed = parents_of(path for path, entry in after.items() if entry != ABSENT) - after.keys()
        found = read_entries(self.project, sorted(needed))
        for path, entry in found.items():
            if entry.kind not in (ABSENT.kind, FOLDER.kind):
                raise Refused(f"{path} is a file, so nothing can go inside it. Choose another path.")
        return [path for path, entry in found.items() if entry == ABSENT]

    def _write(self, title: str, undoes: int, before: Entries, after: Entries) -> int:
        for path, entry in read_entries(self.project, list(before)).items():
            if not is_same(entry, before[path]):
                raise Refused(f"another program changed {path} just now, so nothing was written. Try again.")
        self.history.begin(title, undoes, before, after)
        try:
            write_entries(self.project, before, after)
            number = self.history.finish()
        except BaseException:
            self._roll_back()
            raise
        self.history.prune()
        return number

    def _roll_back(self) -> None:
        """Put back what the unfinished step wrote. A file that someone has changed since then is theirs."""
        before, after = trees_of(self.history.pending)
        check_confined(self.project, before)
        for folder in {posixpath.dirname(path) for path in before}:
            remove_drafts(os.path.join(self.project.root, folder))
        now = read_entries(self.project, list(before))
        written = (
            path
            for path in before
            if now[path] != before[path] and _is_on_the_way(now[path], before[path], after[path])
        )
        write_entries(self.project, now, {path: before[path] for path in written})
        self.history.abandon()


def _is_on_the_way(now: Entry, before: Entry, after: Entry) -> bool:
    """A file gets its permissions after its bytes, and only a file replaces another at one stroke."""
    if now == ABSENT:
        return not (before.is_file and after.is_file)
    return (now.kind, now.content) == (after.kind, after.content)


def _changes(before: Entries, after: Entries, moves: Mapping[str, str], readable: Collection[str]) -> list[Change]:
    def text(path: str, entry: Entry) -> str | None:
        if entry.kind in (ABSENT.kind, stat.S_IFDIR):
            return None
        # A file only appears when it comes back from the trash, which what it always held must not prevent.
        is_closed = not entry.is_file or path not in readable or before[path] == ABSENT
        return "" if is_closed or b"\0" in entry.content else Document(path, entry.content).text

    changes = []
    for path in sorted(after.keys() - moves.values()):
        if source := moves.get(path):
            change = Change(path, moved := text(source, before[source]), moved, source)
        else:
            change = Change(path, text(path, before[path]), text(path, after[path]))
        if change.before is not None or change.after is not None:
            changes.append(change)
    return changes
