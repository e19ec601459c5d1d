"""Putting a question to an index that is true to the working tree, whatever state it was found in."""

from __future__ import annotations

import os

import apsw

from waypost import __version__
from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.code.index import bell
from waypost.code.index.fulltext import Damaged
from waypost.code.index.store import Index, Outdated, discard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from waypost.code.index.store import Progress

    Answer = TypeVar("Answer")

_FORMAT = 2
"""Raise it with any change to what is stored, or to how it is derived."""
_DAMAGED = (Damaged, *db.DAMAGED, apsw.SQLError)


class Access:
    """One process's hold on a project's index."""

    def __init__(self, project: Project, progress: Progress | None = None) -> None:
        self.project = project
        self.progress = progress
        self._index: Index | None = None

    @property
    def generation(self) -> object:
        """It changes whenever the index has taken a change in."""
        return self._index and self._index.generation

    def ask(self, question: Callable[[Index], Answer]) -> Answer:
        try:
            return self._ask(question)
        except _DAMAGED:
            self.forget(delete=True)
        try:
            return self._ask(question)
        except (*_DAMAGED, *db.UNWRITABLE) as error:
            raise Refused(f"the index cannot be written ({error}). Check that the disk has room.") from None

    def forget(self, *, delete: bool) -> None:
        self._index = None
        if delete and (folder := folder_of(self.project)):
            discard(folder)

    def catch_up(self, index: Index) -> None:
        """A watcher knows what changed, so asking one is quicker than looking at every file."""
        if index.folder and bell.ring(index.folder):
            index.refresh(())
        else:
            index.refresh()

    def _ask(self, question: Callable[[Index], Answer]) -> Answer:
        if self._index is None or self._index.was_deleted():
            self._index = Index(self.project, folder_of(self.project), self.progress)
        index = self._index
        self.catch_up(index)
        try:
            return question(index)
        except Outdated:
            index.refresh()
        # A file that never stops changing, such as a log, is shown as it is now.
        index.insists_on_versions = False
        try:
            return question(index)
        finally:
            index.insists_on_versions = True


KEPT_WARM: dict[str, Access] = {}
"""By root, the indexes that this process keeps open and watches."""


def ask(project: Project, question: Callable[[Index], Answer], progress: Progress | None = None) -> Answer:
    return (KEPT_WARM.get(project.root) or Access(project, progress)).ask(question)


def folder_of(project: Project) -> str | None:
    """None where nothing can be written, as in a read-only sandbox. The index is then built in memory."""
    try:
        cache = project.cache
    except OSError:
        return None
    return os.path.join(cache, f"index-{__version__}-{_FORMAT}") if os.access(cache, os.W_OK) else None
