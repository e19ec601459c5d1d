"""The system's file notifications, read up to this very moment."""

from __future__ import annotations

import os
import sys
import time

import watchfiles

_PATIENCE = 0.1
_TOO_MANY_TO_TRUST = 2_000
"""The system drops notifications in a flood, and watchfiles does not say when."""


class Blind(Exception):
    """The watcher may have missed something, and must be started again."""


class Watcher:
    def __init__(self, root: str, folders: set[str], index_folder: str) -> None:
        self.folders = folders
        self._root = os.path.join(root, "")
        self._marks = os.path.join(index_folder, "marks")
        os.makedirs(self._marks, exist_ok=True)
        # Linux spends one of the user's limited watches on each folder, so ignored ones are spared.
        each_folder = sys.platform == "linux"
        paths = [self._marks, *(os.path.normpath(self._root + folder) for folder in folders)] if each_folder else [root]
        self._batches = watchfiles.watch(
            *paths,
            watch_filter=None,
            debounce=0,
            step=0,
            rust_timeout=1,
            yield_on_timeout=True,
            recursive=not each_folder,
            force_polling=False,
            ignore_permission_denied=True,
        )
        self._next_batch()  # this is what starts it

    def suspects(self, *, exact: bool) -> set[str]:
        """The paths that may have changed since the last call, and their folders.

        Notifications arrive in order. So with `exact`, it makes a file and waits to hear of that one.
        """
        mark = os.path.join(self._marks, os.urandom(6).hex())
        if exact:
            self._touch(mark)
        heard, deadline = self._next_batch(), time.monotonic() + _PATIENCE
        while exact and mark not in heard:
            if time.monotonic() > deadline:
                raise Blind
            heard |= self._next_batch()
        paths = {
            path.removeprefix(self._root).replace(os.sep, "/") for path in heard if not path.startswith(self._marks)
        }
        # A folder that was deleted and made again has lost its watch.
        if len(heard) > _TOO_MANY_TO_TRUST or (sys.platform == "linux" and not paths.isdisjoint(self.folders)):
            raise Blind
        return paths | {path.rpartition("/")[0] or "." for path in paths}

    def close(self) -> None:
        self._batches.close()

    def _touch(self, mark: str) -> None:
        try:
            os.close(os.open(mark, os.O_CREAT | os.O_WRONLY, 0o600))
            os.unlink(mark)
        except OSError:
            raise Blind from None

    def _next_batch(self) -> set[str]:
        try:
            return {path for _, path in next(self._batches)}
        except (OSError, RuntimeError, StopIteration):  # no watches are left, or a name is not UTF-8
            raise Blind from None
