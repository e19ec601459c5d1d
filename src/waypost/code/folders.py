"""A folder's entries, with their sizes and what each file defines."""

from __future__ import annotations

from waypost.base.budget import clamp, counted
from waypost.base.errors import Refused
from waypost.base.result import Listing, Result
from waypost.code.definitions import VALUES
from waypost.code.index.store import Index

_NAMES_SHOWN = 4


class Entry(Result):
    path: str
    files: int
    lines: int
    skipped: str = ""
    defines: list[str] = []
    """The largest definitions."""
    more: int = 0

    def render(self) -> str:
        name = self.path[self.path.rstrip("/").rfind("/") + 1 :]
        if name.endswith("/"):
            return f"{name}  {counted(self.files, 'file')}"
        names = ", ".join(self.defines) + f" +{self.more}" * bool(self.more)
        return f"{name}  {self.skipped or counted(self.lines, 'line')}{': ' * bool(names)}{names}"


def entries(index: Index, folder: str, limit: int) -> Listing:
    if file := index.catalog.file(folder):
        return Listing([_file(index, file.path, file.lines, "")])
    children = index.catalog.children(folder)
    if not children and not index.catalog.entries([folder]):
        raise Refused(f"{folder} is ignored, or in a submodule, so Waypost does not list it.")
    prefix = "" if folder == "." else f"{folder}/"
    results = [
        Entry(prefix + name, files, lines) if name.endswith("/") else _file(index, prefix + name, lines, skipped)
        for name, files, lines, skipped in children[: clamp(limit)]
    ]
    return Listing(results, len(children) - len(results))


def _file(index: Index, path: str, lines: int, skipped: str) -> Entry:
    file = index.catalog.file(path)
    outline = [each for each in index.catalog.outline(file) if each.kind not in (*VALUES, "section")] if file else []
    depth = min((each.depth for each in outline if each.kind != "module"), default=0)
    top = sorted((each for each in outline if each.depth == depth), key=lambda each: each.line - each.last)
    names = list(dict.fromkeys(each.name for each in top))
    return Entry(path, 1, lines, skipped, names[:_NAMES_SHOWN], len(names[_NAMES_SHOWN:]))
