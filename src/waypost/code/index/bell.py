"""Asking a live watcher to bring the index up to date, through a named pipe. It carries no command and no answer."""

from __future__ import annotations

import os
import sys
import time
from io import FileIO

from waypost.base.files import remove

_PATIENCE = 0.25
_TICKET = 16


def ring(folder: str) -> bool:
    """True once a watcher has taken in every change made before this call."""
    if sys.platform == "win32":  # it has no such pipes
        return False
    try:
        pipe = os.open(f"{folder}.bell", os.O_WRONLY | os.O_NONBLOCK)  # this fails when nobody listens
    except OSError:
        return False
    ticket = os.urandom(_TICKET // 2).hex()
    waiting = os.path.join(folder, f"waiting-{ticket}")
    try:
        os.close(os.open(waiting, os.O_CREAT | os.O_WRONLY, 0o600))
        os.write(pipe, ticket.encode())
        deadline = time.monotonic() + _PATIENCE
        while os.path.exists(waiting):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.0002)
    except OSError:
        return False
    finally:
        os.close(pipe)
        remove(waiting)
    return True


class Bell:
    """The watcher's end. Its pipe closes when the last thread lets go of it."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder or ""
        self._pipe: FileIO | None = None
        if sys.platform == "win32":
            return
        try:
            if folder and not os.path.exists(f"{folder}.bell"):
                os.mkfifo(f"{folder}.bell", 0o600)
            if folder:  # opened for writing too, the pipe never reads as ended
                self._pipe = FileIO(os.open(f"{folder}.bell", os.O_RDWR | os.O_NONBLOCK))
        except OSError:
            pass  # callers then look at every file themselves

    def listen(self, seconds: float) -> list[str]:
        """The tickets of those who rang, unless another watcher heard them first."""
        from select import select

        if self._pipe is None:
            time.sleep(seconds)
        elif select([self._pipe], [], [], seconds)[0]:
            rung = (self._pipe.read(64 * _TICKET) or b"").decode(errors="replace")
            return [rung[at : at + _TICKET] for at in range(0, len(rung), _TICKET)]
        return []

    def answer(self, tickets: list[str]) -> None:
        for ticket in filter(str.isalnum, tickets):
            remove(os.path.join(self._folder, f"waiting-{ticket}"))
