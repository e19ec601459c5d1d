"""The schema straight from the files. Building the index for it would take longer than the whole scan."""

from __future__ import annotations

import posixpath
import re
from fnmatch import translate

from waypost.code.index.catalog import File
from waypost.code.schema.answer import covered_tables, descriptions_in
from waypost.code.schema.merging import merged
from waypost.code.schema.scan import Scan
from waypost.code.source_file import SourceFile
from waypost.code.sources import UNSETTLED, read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from waypost.code.paths import PathFilter
    from waypost.code.schema.scan import Found
    from waypost.code.schema.tables import Table


class SchemaFiles(Scan):
    def __init__(self, root: str, visible: list[str], paths: PathFilter) -> None:
        self.paths = paths
        self._with_sidelines = False
        self._root = root
        self._visible = visible
        self._texts: dict[str, str] = {}
        self._lowered: dict[str, str] = {}

    def tables(self) -> Iterator[tuple[Table, list[str], set[str]]]:
        """Each table that the paths cover, with the files that made or changed it and the tables of its database."""
        for each in merged(descriptions_in(self), self.projects):
            made = each.main.database.tables
            names = set(made)
            yield from (
                (one, list(made[one.name.lower()].paths), names) for one in covered_tables(each.main, self.paths)
            )

    def text(self, path: str) -> str:
        if path not in self._texts:
            source = read_source(self._root, path)
            self._texts[path] = "" if source.skipped else source.text
        return self._texts[path]

    def like(self, *patterns: str) -> list[File]:
        return _files(filter(re.compile("|".join(map(translate, patterns))).match, self._visible))

    def holding(self, ending: str, *names: str) -> list[File]:
        """Only Python's tools are found by the names in their files."""
        if not self._lowered:
            wanted = (path for path in self._visible if path.endswith(".py") and self.wants(path))
            self._lowered = {path: self.text(path).lower() for path in wanted}
        parts = [name.lower().split(".") for name in names]
        return _files(path for path, text in self._lowered.items() if any(_holds(text, each) for each in parts))

    def read(self, files: Iterable[File], extract: Callable[[SourceFile], Found | None]) -> dict[str, Found]:
        wanted = sorted({file.path for file in files if self.wants(file.path)})
        return {path: found for path in wanted if (found := extract(SourceFile(path, self.text(path), [])))}

    def folders_with(self, *names: str) -> set[str]:
        return {folder for folder, name in map(posixpath.split, self._visible) if name in names}


def _files(paths: Iterable[str]) -> list[File]:
    return [File(0, path, UNSETTLED, 0) for path in paths]


def _holds(text: str, words: list[str]) -> bool:
    return all(word in text for word in words)
