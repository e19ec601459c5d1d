"""What earlier runs brought in, so that nothing comes back after the user has edited or removed it."""

from __future__ import annotations

import os

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, read_text, write_atomically
from waypost.base.project import FOLDER, Project
from waypost.importing.piece import PRIVATE, Piece

FORMAT = 1
SHARED = f"{FOLDER}/imported.txt"
_HEADING = "# What `waypost import` has brought in. Delete a line to have it imported again."
_LARGEST = 64 * MEGABYTE


class Ledger:
    """Each entry is kept where its piece is. So a teammate's run brings back nothing that the team has forgotten."""

    def __init__(self, project: Project) -> None:
        self._paths = {False: project.confine(SHARED), True: os.path.join(project.private, "imported.txt")}
        self._entries = {is_private: _read(path) for is_private, path in self._paths.items()}

    def entry(self, key: str) -> tuple[str, str] | None:
        """The version that was imported, and where it went."""
        return self._entries[False].get(key) or self._entries[True].get(key)

    def note(self, pieces: list[Piece]) -> None:
        for each in pieces:
            self._entries[each.what in PRIVATE][each.key] = (each.version or "-", each.target or "-")
        for is_private in {each.what in PRIVATE for each in pieces}:
            lines = [" ".join([key, *rest]) for key, rest in sorted(self._entries[is_private].items())]
            text = "\n".join([_HEADING, f"format {FORMAT}", *lines, ""])
            write_atomically(self._paths[is_private], text.encode(), mode=0o600 if is_private else 0o666)


def _read(path: str) -> dict[str, tuple[str, str]]:
    """Any other line is passed over, so after a merge conflict both sides count."""
    rows = [line.split() for line in read_text(path, path, _LARGEST).split("\n")] if os.path.exists(path) else []
    if newer := next((row[1] for row in rows if len(row) == 2 and row[0] == "format" and row[1] != str(FORMAT)), ""):
        raise Refused(f"{path} has format {newer}, from a newer Waypost. Upgrade Waypost to use it.")
    return {row[0]: (row[1], row[2]) for row in rows if len(row) == 3 and row[0].isalnum()}
