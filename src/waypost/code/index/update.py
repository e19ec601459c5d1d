"""Writing changes to the index, in an order that a kill at any moment leaves recoverable."""

from __future__ import annotations

import os
from functools import partial
from threading import Thread

from waypost.base.workers import spread
from waypost.code.index.documents import digest
from waypost.code.index.fulltext import Damaged, commit, guarded
from waypost.code.index.survey import Changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tantivy import IndexWriter

    from waypost.code.index.store import Index

_FILES_WORTH_WORKERS = 150
_CORES_FOR_A_WRITER_THREAD = 4


def apply(index: Index, changes: Changes) -> None:
    """The catalog first marks the files as unsettled, then tantivy commits, and only then does the catalog settle."""
    catalog = index.catalog
    entries = catalog.unsettle([*changes.files, *changes.gone_files])
    with catalog.db:
        if entries:
            gone = set(changes.gone_files)
            _rewrite(index, [number for number, _ in entries], [entry for entry in entries if entry[1] not in gone])
        catalog.drop([*changes.gone_files, *changes.gone_others])
        catalog.put(changes.others)
    if len(entries) > _FILES_WORTH_WORKERS:
        catalog.empty_log()
    index.updated += len(entries)


def _rewrite(index: Index, replacing: list[int], entries: list[tuple[int, str]]) -> None:
    is_large = len(entries) > _FILES_WORTH_WORKERS
    threads = 1 + min((os.cpu_count() or 1) // _CORES_FOR_A_WRITER_THREAD, 3) * is_large
    files, chunks = index.files.writer(replacing, 1), index.chunks.writer(replacing, threads)
    digests = (spread if is_large else map)(partial(digest, index.project.root), entries)
    for done, ((number, _), found) in enumerate(zip(entries, digests, strict=True), 1):
        index.catalog.settle(number, found.version, found.skipped, found.lines, found.outline)
        if found.file:
            guarded(files.add_json, found.file)
        for chunk in found.chunks:
            guarded(chunks.add_json, chunk)
        if index.progress:
            index.progress(done, len(entries))
    _commit_together(files, chunks)


def _commit_together(one: IndexWriter, other: IndexWriter) -> None:
    """A commit is mostly waiting for the disk, so two at once take the time of one."""
    failures: list[Damaged] = []

    def commit_other() -> None:
        try:
            commit(other)
        except Damaged as error:
            failures.append(error)

    thread = Thread(target=commit_other)
    thread.start()
    try:
        commit(one)
    finally:
        thread.join()
    if failures:
        raise failures[0]
