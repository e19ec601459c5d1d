"""Whether this clone is sharing. A lock says so, since a kill frees it and a process id can be given out again."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from waypost.base.budget import counted
from waypost.base.clock import ago
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, tail, write_atomically
from waypost.base.jsonlines import as_object
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.base.result import Result

_PATIENCE = 10


class Status(Result):
    """Without the token, since an agent may ask."""

    sharing: bool = False
    url: str = ""
    started: float = 0
    offered: str = ""
    allow_push: bool = False
    guests: list[str] = []
    """The addresses that have joined."""
    proposals: int = 0
    stopped: bool = False

    def render(self) -> str:
        if not self.sharing:
            return "Stopped the share, and its token with it." if self.stopped else "Nothing is being shared."
        way = f"{counted(self.proposals, 'proposal')} received" if self.allow_push else "read-only"
        joined = f"Joined from {', '.join(self.guests)}." if self.guests else "Nobody has joined."
        return f"Sharing {self.offered} at {self.url} ({way}; started {ago(self.started)}). {joined}"


class Share:
    def __init__(self, project: Project) -> None:
        self.folder = os.path.join(project.private, "share")
        self._lock = FileLock(f"{self.folder}.lock")
        self._status, self._stop = (os.path.join(self.folder, name) for name in ("status.json", "stop"))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Its folder holds the server's database and key, and lasts no longer than it does."""
        if not self._is_free_within(0.2):
            raise Refused("this clone is sharing already. See `waypost share status`, or run `waypost share stop`.")
        with self._lock:
            shutil.rmtree(self.folder, ignore_errors=True)
            try:
                self.tell(Status())
                yield
            finally:
                shutil.rmtree(self.folder, ignore_errors=True)

    def tell(self, status: Status) -> None:
        write_atomically(self._status, json.dumps(plain(status)).encode())

    def status(self) -> Status:
        if not os.path.isdir(self.folder) or self._is_free_within(0):
            return Status()
        return Status(**as_object(tail(self._status, MEGABYTE).decode()))

    def stop(self) -> Status:
        if was_sharing := self.status().sharing:
            write_atomically(self._stop, b"")
            if not self._is_free_within(_PATIENCE):
                raise Refused(f"the share has not stopped in {_PATIENCE} s. Press Ctrl-C where it runs.")
        return Status(stopped=was_sharing)

    def is_to_stop(self) -> bool:
        return os.path.exists(self._stop)

    def _is_free_within(self, seconds: float) -> bool:
        with suppress(Timeout), self._lock.acquire(seconds):
            return True
        return False
