"""The system's file notifications, as the paths that may have changed."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress

from waypost.base.project import as_git_spells

_PATIENCE = 0.1
_TOO_MANY_TO_TRUST = 100


class Watcher:
    """Its methods raise OSError when the system cannot watch, or has no watches left."""

    def follow(self, folders: set[str]) -> bool:
        """Cover these folders, and say whether a change in one may have gone unheard until now."""
        raise NotImplementedError

    def heard(self, *, exact: bool) -> set[str] | None:
        """The paths since the last call, or None if some may be lost. Unless `exact`, it may trail by a moment."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


def watcher_of(root: str, index_folder: str) -> Watcher:
    return Inotify(root) if sys.platform == "linux" else Portable(root, index_folder)


class Inotify(Watcher):
    """The kernel queues an event before the write returns, so one read that never waits is exact."""

    def __init__(self, root: str) -> None:
        from inotify_simple import INotify, flags  # type: ignore[import-untyped]

        self._root, self._queue = root, INotify()
        self._changes = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        self._changes |= flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW
        self._losses = flags.Q_OVERFLOW | flags.IGNORED | flags.MOVE_SELF
        self._folders: dict[int, str] = {}

    def follow(self, folders: set[str]) -> bool:
        new = folders.difference(self._folders.values())
        for folder in new:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._folders[self._queue.add_watch(os.path.join(self._root, folder), self._changes)] = folder
        return bool(new)

    def heard(self, *, exact: bool) -> set[str] | None:
        events = self._queue.read(timeout=0)
        if any(event.mask & self._losses for event in events):
            self._folders.clear()  # a watch goes with its folder, so paths must be matched to watches again
            return None
        return {
            f"{self._folders[each.wd]}/{each.name}".removeprefix("./") for each in events if each.wd in self._folders
        }

    def close(self) -> None:
        self._queue.close()


class Portable(Watcher):
    """macOS and Windows watch a whole tree, and tell another thread."""

    def __init__(self, root: str, index_folder: str) -> None:
        import watchfiles

        self._root = os.path.join(root, "")
        self._marks = os.path.join(index_folder, "marks")
        os.makedirs(self._marks, exist_ok=True)
        at_once = {"debounce": 0, "step": 0, "rust_timeout": 1, "yield_on_timeout": True}
        self._batches = watchfiles.watch(root, watch_filter=None, force_polling=False, **at_once)  # type: ignore[arg-type]
        self._next_batch()  # this is what starts it
        self._is_new = True

    def follow(self, folders: set[str]) -> bool:
        was_new, self._is_new = self._is_new, False
        return was_new

    def heard(self, *, exact: bool) -> set[str] | None:
        """Notifications arrive in order. So to be exact, it makes a file and waits to hear of that one."""
        mark = os.path.join(self._marks, os.urandom(6).hex())
        if exact:
            os.close(os.open(mark, os.O_CREAT | os.O_WRONLY, 0o600))
            os.unlink(mark)
        heard, deadline = self._next_batch(), time.monotonic() + _PATIENCE
        while exact and mark not in heard:
            if time.monotonic() > deadline:
                return None
            heard |= self._next_batch()
        paths = {as_git_spells(path.removeprefix(self._root)) for path in heard}
        paths = {path for path in paths if not path.startswith(".waypost/cache/")}
        # Notifications can be dropped in a flood, and watchfiles does not say when.
        return None if len(paths) > _TOO_MANY_TO_TRUST else paths

    def close(self) -> None:
        self._batches.close()

    def _next_batch(self) -> set[str]:
        try:
            return {path for _, path in next(self._batches)}
        except (RuntimeError, StopIteration) as error:  # as after a name that is not UTF-8
            raise OSError(str(error)) from None
