"""Keeping an index open and up to date in a long-lived process."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.code.index.access import Access
from waypost.code.index.bell import Bell
from waypost.code.index.store import Index
from waypost.code.index.watcher import Watcher, watcher_of
from waypost.code.visible import visible_files

Answer = TypeVar("Answer")

_TURN = 0.25
_SWEEP = 30.0
"""Seconds between looks at every file. A network mount does not report what other machines write."""
_LONGEST_WAIT = 25.0
"""Clients give up on a tool after 30 to 60 seconds."""


class Keeper(Access):
    """`tend` runs in one thread while `ask` is called from another. Without a watcher, it looks at every file."""

    def __init__(self, project: Project, progress: Callable[[int, int], None] | None = None) -> None:
        super().__init__(project, self._note_progress)
        self._also_tell = progress
        self._lock = threading.Lock()
        self._done = ""
        self._watcher: Watcher | None = None
        self._watched: Index | None = None
        self._followed: object = None
        self._bell = Bell(None)
        self._exact = False
        self._next_sweep = 0.0
        self._listed: tuple[object, set[str]] = None, set()

    def ask(self, question: Callable[[Index], Answer]) -> Answer:
        if not self._lock.acquire(timeout=_LONGEST_WAIT):
            raise Refused(f"the index is still being built{self._done}. Ask again soon, or use grep meanwhile.")
        try:
            self._exact = False
            return super().ask(question)
        finally:
            self._lock.release()

    def visible_files(self) -> set[str]:
        """Git is asked again only when its list may have changed. This never waits for a build."""
        if not (self._watcher and self._lock.acquire(blocking=False)):
            return visible_files(self.project)
        try:
            self._exact = True
            state = super().ask(lambda index: (index, index.generation[0], index.relistings))
            if state != self._listed[0]:
                self._listed = state, visible_files(self.project)
            return self._listed[1]
        finally:
            self._lock.release()

    def tend(self) -> int:
        """Wait for a caller or for a moment, and take in what changed. It returns how many files that was."""
        tickets = self._bell.listen(_TURN if self._next_sweep else 0)
        is_due = time.monotonic() > self._next_sweep
        if not (tickets or is_due or self._watcher):
            return 0
        with self._lock:
            self._exact = bool(tickets)
            index = super().ask(lambda index: index)
            self._bell.answer(tickets)
            if is_due and not tickets:
                super().ask(Index.refresh)
                self._next_sweep = time.monotonic() + _SWEEP
            updated, index.updated = index.updated, 0
        return updated

    def catch_up(self, index: Index) -> None:
        try:
            if self._watched is not index:
                self._start_watching(index)
            heard = self._watcher.heard(exact=self._exact) if self._watcher else None
            if heard is None:
                self._followed = None
            index.refresh(heard and heard | {path.rpartition("/")[0] or "." for path in heard})
            while self._watcher and self._followed != index.generation:
                self._followed = index.generation
                if self._watcher.follow(set(index.catalog.folders())):
                    index.refresh()
        except OSError:
            self._stop_watching()
            index.refresh()
        except BaseException:
            self._watched = None  # what was heard has not been taken in
            raise

    def _start_watching(self, index: Index) -> None:
        self._stop_watching()
        self._watched, self._followed, self._next_sweep = index, None, time.monotonic() + _SWEEP
        index.refresh()
        if index.folder:
            self._watcher = watcher_of(self.project.root, index.folder)
            self._bell = Bell(index.folder)

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _note_progress(self, done: int, total: int) -> None:
        self._done = f" ({done:,} of {total:,} files)"
        if self._also_tell:
            self._also_tell(done, total)
