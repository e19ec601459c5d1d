"""What one agent's context has been told already, as files, so that hooks running side by side agree."""

from __future__ import annotations

import os
from zlib import crc32

from waypost.base.files import names_in, remove, tail, write_atomically
from waypost.base.project import Project

HAS_MEMORIES = "has memories"


class Markers:
    def __init__(self, project: Project, listener: str) -> None:
        try:
            self._folder = os.path.join(project.cache, "sessions", _file_name(listener))
        except OSError:
            self._folder = os.devnull
        self.volunteered: list[str] = []
        """The memories that this process has told."""

    def has(self, name: str) -> bool:
        return os.path.exists(self._path(name))

    def claim(self, name: str) -> bool:
        """Set the marker. True for the one process that set it first, and for all where none can be set."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            os.close(os.open(self._path(name), os.O_CREAT | os.O_EXCL, 0o600))
        except OSError:
            return not self.has(name)
        return True

    def take(self, name: str) -> bool:
        """Clear the marker. True for the one process that cleared it."""
        try:
            os.unlink(self._path(name))
        except OSError:
            return False
        return True

    def swap(self, name: str, number: int) -> int:
        """Store a number, and return the one that was there."""
        stored = tail(self._path(name), 20)
        previous = int(stored) if stored.isdigit() else 0
        if previous != number:
            write_atomically(self._path(name), str(number).encode())
        return previous

    def clear(self, prefix: str) -> None:
        for name in names_in(self._folder):
            if name.startswith(prefix):
                remove(os.path.join(self._folder, name))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, _file_name(name))


def _file_name(text: str) -> str:
    readable = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in text[:80])
    return f"{readable}-{crc32(text.encode(errors='replace')):08x}"
