"""How to undo each file that `init` changed, to the byte. A receipt holds the difference, not the user's file."""

from __future__ import annotations

import json
from difflib import SequenceMatcher
from hashlib import sha256

from waypost.base.drawer import Drawer
from waypost.base.files import remove
from waypost.base.jsonlines import object_at
from waypost.base.project import Project

FORMAT = 1


class Receipts:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._drawer = Drawer(project, "receipts")

    def original(self, file: str, current: str) -> str | None:
        """The text before Waypost touched it. None if it did not exist, or has been edited since."""
        path = self._drawer.items().get(self._name(file), "")
        receipt = object_at(path, written=str, undo=list)
        if receipt.get("format") != FORMAT or receipt["written"] != _digest(current):
            return None
        lines = current.splitlines(keepends=True)
        for start, end, was in reversed(receipt["undo"]):
            lines[start:end] = was
        return "".join(lines)

    def keep(self, file: str, original: str, written: str) -> None:
        new, old = written.splitlines(keepends=True), original.splitlines(keepends=True)
        changes = [change for change in SequenceMatcher(None, new, old).get_opcodes() if change[0] != "equal"]
        undo = [(start, end, old[first:last]) for _, start, end, first, last in changes]
        receipt = {"format": FORMAT, "written": _digest(written), "undo": undo}
        self._drawer.put(self._name(file), json.dumps(receipt).encode())

    def drop(self, file: str) -> None:
        if path := self._drawer.items().get(self._name(file)):
            remove(path)

    def _name(self, file: str) -> str:
        return _digest(f"{self._project.worktree}/{file}")[:16]


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
