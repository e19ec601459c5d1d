"""A private folder of small files that takes writes even where `.git` is read-only."""

from __future__ import annotations

import os

from waypost.base.files import names_in, remove, write_atomically
from waypost.base.project import Project


class Drawer:
    """Writers need no lock, since each item is its own file."""

    def __init__(self, project: Project, name: str) -> None:
        self._project = project
        self._name = name
        self.folder = os.path.join(project.private, name)

    def put(self, name: str, content: bytes) -> str:
        path = os.path.join(self.folder, name)
        try:
            write_atomically(path, content)
        except OSError:  # a sandbox such as Codex's; the next call that can write moves it over
            path = os.path.join(self._project.ignored_folder("spool", self._name), name)
            write_atomically(path, content)
        return path

    def items(self) -> dict[str, str]:
        """Each item's name and path, in order of name."""
        spooled = self.take_in_spool()
        found = {name: os.path.join(self.folder, name) for name in names_in(self.folder)} | spooled
        return dict(sorted(found.items()))

    def take_in_spool(self) -> dict[str, str]:
        """Move spooled items to the private folder, and return those that have to stay."""
        spool = f".waypost/spool/{self._name}"
        names = names_in(os.path.join(self._project.root, spool))
        if not names:
            return {}
        from waypost.base.git import git

        # Anyone can commit a file there, so only what was written in this checkout counts.
        tracked = git(self._project, "ls-files", "-z", "--", ".waypost/spool").split("\0")
        staying = {}
        for name in names:
            path = os.path.join(self._project.root, spool, name)
            if f"{spool}/{name}" in tracked or self._project.relative(path) != f"{spool}/{name}":
                continue
            try:
                with open(path, "rb") as file:
                    write_atomically(os.path.join(self.folder, name), file.read())
                remove(path)
            except FileNotFoundError:
                continue  # another process took it in
            except OSError:
                staying[name] = path
        return staying
