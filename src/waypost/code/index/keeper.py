"""Keeping an index open and up to date in a long-lived process."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.code.index.access import Access
from waypost.code.index.bell import Bell
from waypost.code.index.store import Index
from waypost.code.index.watcher import Blind, Watcher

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
        self._bell = Bell(None)
        self._exact = True
        self._next_sweep = self._next_try = 0.0

    def ask(self, question: Callable[[Index], Answer]) -> Answer:
        if not self._lock.acquire(timeout=_LONGEST_WAIT):
            raise Refused(f"the index is still being built{self._done}. Ask again soon, or use grep meanwhile.")
        try:
            self._exact = True
            return super().ask(question)
        finally:
            self._lock.release()

    def tend(self) -> int:
        """Wait for a caller or for a moment, and take in what changed. It returns how many files that was."""
        tickets = self._bell.listen(_TURN if self._watched else 0)
        if not tickets and time.monotonic() < self._next_try:
            return 0
        with self._lock:
            self._exact = bool(tickets)
            index = super().ask(lambda index: index)
            self._bell.answer(tickets)
            if self._watcher is None and time.monotonic() >= self._next_try:
                super().ask(self._watch)
            elif not tickets and time.monotonic() > self._next_sweep:
                super().ask(self._sweep)
            updated, index.updated = index.updated, 0
        return updated

    def catch_up(self, index: Index) -> None:
        if self._watcher and self._watched is index:
            with suppress(Blind):
                seen = index.generation
                index.refresh(self._watcher.suspects(exact=self._exact))
                if index.generation == seen or self._watcher.folders == set(index.catalog.folders()):
                    return
        self._stop_watching()
        index.refresh()

    def _watch(self, index: Index) -> None:
        self._bell.close()
        self._bell, self._watched = Bell(index.folder), index
        if index.folder:
            with suppress(Blind, OSError):
                self._watcher = Watcher(self.project.root, set(index.catalog.folders()), index.folder)
        if self._watcher is None:
            self._next_try = time.monotonic() + _SWEEP
        self._sweep(index)  # for what changed before the watch began

    def _sweep(self, index: Index) -> None:
        index.refresh()
        self._next_sweep = time.monotonic() + _SWEEP
        if self._watcher and self._watcher.folders != set(index.catalog.folders()):
            self._stop_watching()

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _note_progress(self, done: int, total: int) -> None:
        self._done = f" ({done:,} of {total:,} files)"
        if self._also_tell:
            self._also_tell(done, total)
