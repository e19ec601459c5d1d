"""The edits made in this worktree, each with its files before and after. It is also the trash."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from waypost.base.clock import ago
from waypost.base.files import MEGABYTE, remove
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.edit.entries import Entries, remove_drafts
from waypost.edit.packs import drawer_of, label_of, packed, trees_of

_MOST_STEPS = 200
_MOST_BYTES = 1024 * MEGABYTE
_PENDING = "pending"


class Step(Result):
    number: int
    title: str
    time: float
    undoes: int = 0
    undone: bool = False

    def render(self) -> str:
        return f"{self.number}: {self.title} ({ago(self.time)}{', undone' * self.undone})"


class History:
    """Only the holder of the edit lock may open it."""

    def __init__(self, project: Project) -> None:
        self._drawer = drawer_of(project, "edits")
        items = self._drawer.items()
        self._packs = {int(name): path for name, path in items.items() if name.isdecimal()}
        self.pending = items.get(_PENDING, "")
        """The pack of a step that began to write and did not finish."""
        if self._packs:
            label_of(self._packs[self.latest])  # a newer format is refused before anything is added

    @property
    def latest(self) -> int:
        return max(self._packs, default=0)

    def steps(self) -> list[Step]:
        """The newest first."""
        steps, undone = [], set()
        for number in sorted(self._packs, reverse=True):
            steps.append(Step(number, **label_of(self._packs[number]), undone=number in undone))
            if number not in undone:
                undone.add(steps[-1].undoes)
        return steps

    def files(self, number: int) -> list[Entries]:
        """Before and after."""
        return trees_of(self._packs[number])

    def begin(self, title: str, undoes: int, before: Entries, after: Entries) -> None:
        remove_drafts(self._drawer.folder)
        label = {"title": title, "time": time.time(), "undoes": undoes}
        self.pending = self._drawer.put(_PENDING, packed(label, before, after))

    def finish(self) -> int:
        """This one rename is the moment at which the step counts as done."""
        number = self.latest + 1
        pack = os.path.join(os.path.dirname(self.pending), str(number))
        os.replace(self.pending, pack)
        self._packs[number], self.pending = pack, ""
        return number

    def abandon(self) -> None:
        remove(self.pending)
        self.pending = ""

    def prune(self) -> None:
        room = _MOST_BYTES
        for age, number in enumerate(sorted(self._packs, reverse=True)):
            with suppress(OSError):  # where `.git` is read-only, a later edit does it
                room -= os.path.getsize(self._packs[number])
                if age >= _MOST_STEPS or room < 0:
                    remove(self._packs.pop(number))
