"""Where loops, validators and skills are looked for: the project's own, its pinned shelves, then Waypost's."""

from __future__ import annotations

import os

from waypost.base.errors import Refused
from waypost.base.files import names_in, read_text
from waypost.base.git import git
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record
from waypost.loops.pins import PINNED, pins_of

SHIPPED = os.path.join(os.path.dirname(__file__), "shipped")
_LARGEST = 200_000


class Source(Record):
    file: str
    """From the root. One that ships starts with `waypost:`."""
    shelf: Shelf
    path: str

    @property
    def is_shipped(self) -> bool:
        return isinstance(self.shelf, Shipped)

    def text(self) -> str:
        return self.shelf.read(self.path)


class Shelf:
    """The working tree."""

    is_committed = False

    def __init__(self, project: Project) -> None:
        self._project = project

    def names(self, folder: str) -> list[str]:
        return names_in(os.path.join(self._project.root, folder))

    def read(self, path: str) -> str:
        return read_text(self._project.confine(path), path, _LARGEST)

    def shown(self, path: str) -> str:
        return path


class Shipped(Shelf):
    def names(self, folder: str) -> list[str]:
        return names_in(SHIPPED + folder.removeprefix(FOLDER)) if folder.startswith(FOLDER) else []

    def read(self, path: str) -> str:
        return read_text(SHIPPED + path.removeprefix(FOLDER), path)

    def shown(self, path: str) -> str:
        return f"waypost:{path.removeprefix(f'{FOLDER}/')}"


class Commit(Shelf):
    is_committed = True

    def __init__(self, project: Project, commit: str) -> None:
        self._project, self._commit = project, commit

    def names(self, folder: str) -> list[str]:
        listed = git(self._project, "ls-tree", "-z", "--name-only", f"{self._commit}:{folder}")
        return [name for name in listed.split("\0")[:-1] if not name.startswith(".")]

    def read(self, path: str) -> str:
        text = git(self._project, "cat-file", "blob", f"{self._commit}:{path}")
        if len(text) > _LARGEST:
            raise Refused(f"{path}: longer than the limit of {_LARGEST:,} characters. Split or shorten it.")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")


class Pinned(Shelf):
    """An organisation's shelf, whose folder is laid out as `.waypost/` is."""

    def __init__(self, holder: Shelf, name: str) -> None:
        self._holder, self.name, self.is_committed = holder, name, holder.is_committed

    def names(self, folder: str) -> list[str]:
        return self._holder.names(self.shown(folder)) if folder.startswith(FOLDER) else []

    def read(self, path: str) -> str:
        return self._holder.read(self.shown(path))

    def shown(self, path: str) -> str:
        return f"{PINNED}/{self.name}{path.removeprefix(FOLDER)}"


def pinned_in(project: Project, holder: Shelf) -> list[Shelf]:
    """In order of name. A commit is what reviewers saw, so only the working tree is held to its pins."""
    if holder.is_committed:
        return [Pinned(holder, name) for name in sorted(holder.names(PINNED))]
    return [Pinned(holder, pin.demand_intact(project).name) for pin in pins_of(project)]


def shelves_of(project: Project, base: str = "") -> list[Shelf]:
    """With a base, a branch can add definitions, but not replace the ones that it is judged by."""
    here = [Shelf(project), *pinned_in(project, Shelf(project))]
    if base:
        return [Commit(project, base), *pinned_in(project, Commit(project, base)), Shipped(project), *here]
    return [*here, Shipped(project)]


def sources(shelves: list[Shelf], folders: tuple[str, ...], endings: tuple[str, ...]) -> dict[str, list[Source]]:
    """By name, the files of the first folder and shelf that has it. More than one means that spellings clash."""
    found: dict[str, list[Source]] = {}
    for shelf in shelves:
        for folder in folders:
            here: dict[str, list[Source]] = {}
            for file in sorted(shelf.names(folder)):
                stem, ending = os.path.splitext(file)
                if ending.lower() in endings and not file.startswith("_"):
                    path = f"{folder}/{file}"
                    here.setdefault(spelt(stem), []).append(Source(shelf.shown(path), shelf, path))
            found = here | found
    return dict(sorted(found.items()))


def spelt(name: str) -> str:
    return name.strip().lower().replace("_", "-")
