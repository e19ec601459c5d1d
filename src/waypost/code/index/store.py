"""An open index: bringing it up to date, and what queries need from it."""

from __future__ import annotations

import os
import time

import apsw

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.code.definitions import Definition
from waypost.code.index import survey
from waypost.code.index.catalog import FOLDER, Catalog, File
from waypost.code.index.fulltext import CHUNK_FIELDS, FILE_FIELDS, Damaged, Fulltext, all_of, any_of
from waypost.code.index.terms import folded, identifiers
from waypost.code.sources import UNSETTLED, read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    Progress = Callable[[int, int], None]

_WAIT_FOR_WRITER = 1800


class Outdated(Exception):
    """A file changed after the index last looked."""


class Index:
    def __init__(self, project: Project, folder: str | None, progress: Progress | None = None) -> None:
        """Without a folder, the index is in memory."""
        self.project = project
        self.folder = folder
        self.progress = progress
        self.insists_on_versions = True
        self.updated = 0
        """How many files this process has indexed or dropped."""
        self.catalog = Catalog(folder and os.path.join(folder, "catalog.db"))
        self.generation = (self.catalog.generation(), 0)
        """It changes with each write, by another process or by this one."""
        self.relistings = 0
        """How often this process has found that git may list other files."""
        self._writes = 0
        self._identity = self._catalog_identity()
        if self.catalog.is_empty():
            with _WriterLock(folder):
                self._open_fulltext(create=self.catalog.is_empty())
        else:
            self._open_fulltext(create=False)

    def refresh(self, suspects: Collection[str] | None = None) -> None:
        """Take in every change, or only those at paths that a watcher reported."""
        generation = self.catalog.generation()
        if moved := survey.moved(self.project.root, self.catalog.versions(suspects)):
            with _WriterLock(self.folder):
                if generation != self.catalog.generation():  # another process may have done the work meanwhile
                    moved = survey.moved(self.project.root, self.catalog.versions(suspects))
                if moved:
                    from waypost.code.index.update import apply

                    apply(self, changes := survey.changes(self.project, self.catalog, moved))
                    self.relistings += changes.is_relisted
                    self._writes += 1
        self._see_writes()

    def was_deleted(self) -> bool:
        """Whether the cache was cleared, or built anew by another process, since this one opened it."""
        return self._identity != self._catalog_identity()

    def _catalog_identity(self) -> int:
        path = self.catalog.db.filename
        return os.stat(path).st_ino if path and os.path.exists(path) else 0

    def _see_writes(self) -> None:
        if (generation := (self.catalog.generation(), self._writes)) != self.generation:
            self.files.reload()
            self.chunks.reload()
            self.generation = generation

    def text(self, file: File) -> str:
        """The file as it is now, which is checked to be as it was indexed."""
        source = read_source(self.project.root, file.path)
        if self.insists_on_versions and (source.version != file.version != UNSETTLED or source.skipped):
            raise Outdated(file.path)
        return source.text

    def files_with(self, names: Iterable[str]) -> list[File]:
        """The files that hold any of these identifiers, in any letter case. A dotted name needs all its parts."""
        wanted = [identifiers(name.encode()).split() for name in names]
        if not all(wanted):
            return self.catalog.files_under()  # a name with no ASCII in it could be anywhere
        query = any_of(all_of(self.files.term("identifiers", word) for word in words) for words in wanted)
        return self.catalog.files(self.files.files_matching(query))

    def definitions(self, name: str) -> list[tuple[File, Definition]]:
        """The definitions of a name, which may carry its owners, as in `Cart.total`."""
        term = folded(name.rpartition(".")[2])
        query = any_of(self.chunks.term(field, term) for field in ("blocks", "values"))
        files = self.catalog.files(self.chunks.files_matching(query))
        outlines = ((file, self.catalog.outline(file, name.rpartition(".")[2])) for file in files)
        return [(file, each) for file, outline in outlines for each in outline if each.is_called(name)]

    def _open_fulltext(self, *, create: bool) -> None:
        if create and self.folder:
            _clear_leftovers(self.folder)
        self.files = Fulltext(self.folder and os.path.join(self.folder, "files"), FILE_FIELDS, create=create)
        self.chunks = Fulltext(self.folder and os.path.join(self.folder, "chunks"), CHUNK_FIELDS, create=create)
        if create:
            self.catalog.put({".": (FOLDER, UNSETTLED, survey.ABSENT)})


def discard(folder: str) -> None:
    """Delete a damaged index, once nobody is writing to it."""
    from shutil import rmtree

    with _WriterLock(folder):
        db.let_go(os.path.join(folder, "catalog.db"))
        rmtree(folder, ignore_errors=True)


def _clear_leftovers(folder: str) -> None:
    """Delete what belonged to a catalog that is gone, and the indexes that other versions have stopped using."""
    from shutil import rmtree

    for name in ("files", "chunks"):
        rmtree(os.path.join(folder, name), ignore_errors=True)
    for other in os.scandir(os.path.dirname(folder)):
        log = os.path.join(other.path, "catalog.db-wal")
        if other.name.startswith("index-") and os.path.exists(log) and os.path.getmtime(log) < time.time() - 3600:
            rmtree(other.path, ignore_errors=True)


class _WriterLock:
    """An open SQLite transaction is a lock that works on every system, and that a kill releases."""

    def __init__(self, folder: str | None) -> None:
        self._path = f"{folder}.lock" if folder else ":memory:"

    def __enter__(self) -> None:
        self._db = apsw.Connection(self._path)
        self._db.set_busy_timeout(_WAIT_FOR_WRITER * 1000)
        try:
            self._db.execute("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE").fetchall()
        except apsw.BusyError:
            raise Refused("another process has been indexing for half an hour. Stop it, then try again.") from None
        except apsw.NotADBError:
            os.truncate(self._path, 0)
            raise Damaged("its lock file held something") from None

    def __exit__(self, *_: object) -> None:
        self._db.close()
