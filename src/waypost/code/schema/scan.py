"""Finding the files that describe databases, and what comes of reading them."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from functools import cached_property, partial

from waypost.base.record import Record
from waypost.code import roles
from waypost.code.index.facts import facts
from waypost.code.schema.changes import packed, unpacked
from waypost.code.schema.database import Database, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping
    from typing import Any, TypeVar

    from waypost.code.index.catalog import File
    from waypost.code.index.store import Index
    from waypost.code.paths import PathFilter
    from waypost.code.schema.changes import Change
    from waypost.code.source_file import SourceFile

    Found = TypeVar("Found")

MIGRATIONS, MODELS, DUMP = "migrations", "models", "schema"
_SIDELINES = (roles.TEST, roles.EXAMPLE, roles.DOCS, roles.COPY)
_MANIFESTS: tuple[str, ...] = (
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "package.json",
    "composer.json",
    "Gemfile",
    "go.mod",
)
_MANIFESTS += ("Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")


class Description(Record):
    """One account of one database."""

    tool: str
    kind: str
    home: str
    """The folder or the file."""
    steps: list[Step]

    @property
    def label(self) -> str:
        return f"{self.tool} {self.kind} in {self.home or '.'}"

    @cached_property
    def database(self) -> Database:
        return Database(self.steps)

    @cached_property
    def names(self) -> set[str]:
        """Of the tables that it has, or takes for granted."""
        return self.database.tables.keys() | self.database.missing.keys()


class Scan:
    def __init__(self, index: Index, paths: PathFilter, *, with_sidelines: bool = False) -> None:
        """Sidelines are tests, examples, docs and vendored code. Those that the paths cover are always read."""
        self.index = index
        self.paths = paths
        self.passed_over: set[str] = set()
        self._with_sidelines = with_sidelines

    def like(self, *patterns: str) -> list[File]:
        return [file for pattern in patterns for file in self.index.catalog.files_like(pattern)]

    def holding(self, ending: str, *names: str) -> list[File]:
        return [file for file in self.index.files_with(names) if file.path.endswith(ending)]

    def wants(self, path: str) -> bool:
        is_asked_for = self._with_sidelines or (bool(self.paths) and self.paths.covers(path))
        return is_asked_for or roles.role_of(path) not in _SIDELINES

    def read(self, files: Iterable[File], extract: Callable[[SourceFile], Found | None]) -> dict[str, Found]:
        """By path, what each file gives, if anything."""
        by_path = {file.path: file for file in files}
        wanted = [file for path, file in sorted(by_path.items()) if self.wants(path)]
        self.passed_over |= by_path.keys() - {file.path for file in wanted}
        topic = f"{extract.__module__}.{extract.__name__}"
        found = facts(self.index, topic, wanted, partial(_extract_packed, extract))
        return {path: unpacked(each) for path, each in found.items() if each}

    @cached_property
    def projects(self) -> set[str]:
        """The folders that hold a package or a service of their own."""
        return self.folders_with(*_MANIFESTS)

    def folders_with(self, *names: str) -> set[str]:
        return {posixpath.dirname(path) for name in names for path in self.index.catalog.ending_in(name, False)}


def _extract_packed(extract: Callable[[SourceFile], object], source: SourceFile) -> Any:
    return packed(extract(source))


def steps_of(changes: Mapping[str, list[Change]], paths: Iterable[str]) -> list[Step]:
    return [(path, change) for path in paths for change in changes[path]]


def grouped(paths: Iterable[str], home_of: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[home_of(path)].append(path)
    return groups


def enclosing(folders: Collection[str], path: str) -> str:
    """The innermost of the folders that is or holds the path, or else the root."""
    while path and path not in folders:
        path = posixpath.dirname(path)
    return path


def common_folder(paths: Iterable[str]) -> str:
    return posixpath.commonpath([posixpath.dirname(path) for path in paths])


def nearness(path: str, other: str) -> int:
    return len(posixpath.commonprefix([path.split("/"), other.split("/")]))
