"""Facts that a feature draws from files, kept until each file changes."""

from __future__ import annotations

import marshal
from functools import partial

from waypost.base import db
from waypost.base.workers import spread
from waypost.code.index.catalog import File, unpacked_outline
from waypost.code.index.store import Index, Outdated
from waypost.code.sources import UNSETTLED, read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from waypost.code.source_file import SourceFile

_LINES_WORTH_WORKERS = 120_000


def facts(index: Index, topic: str, files: Collection[File], extract: Callable[[SourceFile], Any]) -> dict[str, Any]:
    """Each file's facts by path.

    `extract` looks at one file alone, and returns plain data: lists, tuples, dicts, text and numbers. It may run in
    another process, so it must be a module's own function, or a `partial` of one. The topic names it and its arguments.
    """
    known = index.catalog.facts(topic, files)
    if missing := [file for file in files if file.id not in known]:
        jobs = [(file.path, index.catalog.packed_outline(file)) for file in missing]
        is_large = sum(file.lines for file in missing) > _LINES_WORTH_WORKERS
        drawn = (spread if is_large else map)(partial(_draw, index.project.root, extract), jobs)
        current = []
        for file, (version, packed) in zip(missing, drawn, strict=True):
            known[file.id] = packed
            if version == file.version:
                current.append((file, packed))
            elif index.insists_on_versions and file.version != UNSETTLED:
                raise Outdated(file.path)
        try:  # noqa: SIM105
            index.catalog.keep_facts(topic, current)
        except db.UNWRITABLE:
            pass  # the answer does not depend on keeping them
    return {file.path: marshal.loads(known[file.id]) for file in files}


def _draw(root: str, extract: Callable[[SourceFile], Any], job: tuple[str, bytes]) -> tuple[int, bytes]:
    from waypost.code.source_file import SourceFile

    path, outline = job
    source = read_source(root, path)
    return source.version, marshal.dumps(extract(SourceFile(path, source.text, unpacked_outline(outline))))
