"""What a clone puts before others: its memories and chosen pages, under the rules that hold for `sync`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from waypost.base.budget import counted
from waypost.base.errors import unknown
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record
from waypost.code.sources import read_source
from waypost.memory.library import Library
from waypost.memory.synced.item import Item, digest_of
from waypost.team.sync.copies import Copy
from waypost.team.sync.withholding import Doubts, fault_in

PROJECT = "share"
"""Its name on the host's server."""


class Choice(Record):
    """With no page named, everything."""

    pages: list[str]
    with_memories: bool

    @classmethod
    def of(cls, pages: Sequence[str], memories: bool) -> Choice:
        names = [name.strip().lower().removesuffix(".md") for each in pages for name in each.split(",")]
        return cls(names, memories or not names)

    def takes(self, key: str) -> bool:
        type, _, name = key.partition("/")
        return self.with_memories if type == "memory" else type == "page" and (not self.pages or name in self.pages)

    def demand_among(self, keys: Sequence[str]) -> None:
        names = [key.removeprefix("page/") for key in keys if key.startswith("page/")]
        for name in (each for each in self.pages if each not in names):
            raise unknown("page", name, names)


def offered(project: Project, choice: Choice, before: Mapping[str, Item] = {}) -> tuple[dict[str, Item], list[str]]:
    """By key, and a warning for each that is held back. Only the tree's own: what a team server brought is not.

    What was offered `before` is not searched for secrets again.
    """
    library = Library(project, synced=False)
    files = {f"memory/{claim.id}": file for claim, file in library.all_stored()}
    files |= {f"page/{page.name}": page.file for page in library.pages()}
    copies = [
        Copy(key, file.removeprefix(f"{FOLDER}/"), read_source(project.root, file).text)
        for key, file in files.items()
        if choice.takes(key)
    ]
    doubts, items, warnings = Doubts(project, copies), {}, []
    for copy in copies:
        item = Item(copy.key, copy.file, [digest_of(copy.content)], copy.content)
        if why := doubts.about(copy) or fault_in(item, before.get(item.key)) or "it is a link" * (not copy.content):
            warnings.append(f"{copy.path} is held back: {why}")
        else:
            items[copy.key] = item
    return items, warnings


def described(keys: Sequence[str]) -> str:
    pages = sorted(key.removeprefix("page/") for key in keys if key.startswith("page/"))
    named = f" ({', '.join(pages)})" * bool(pages)
    return f"{counted(len(keys) - len(pages), 'memory', 'memories')} and {counted(len(pages), 'page')}{named}"
