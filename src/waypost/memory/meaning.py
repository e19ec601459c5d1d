"""The memories' vectors: making those that are missing, and finding the nearest to a query."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import apsw
import numpy

from waypost.base import db
from waypost.memory.cache import CLAIMS_AND_VECTORS
from waypost.memory.embedders import Embedder

_MATRICES: dict[str, tuple[object, Any, Any]] = {}
"""By cache file: the state that it was read in, the rows, and their vectors."""


class Meaning:
    def __init__(self, cache: apsw.Connection, embedder: Embedder) -> None:
        self._cache, self._embedder = cache, embedder

    def fill(
        self, seconds: float, first: Collection[int] = (), progress: Callable[[int, int], None] | None = None
    ) -> int:
        """Make vectors until the time is up, for some rows first. It returns how many are still missing."""
        edition = self._edition()
        if db.value(self._cache, "SELECT value FROM marks WHERE name = 'filled'") == edition:
            return 0
        query = f"SELECT row, files.digest, content ->> 'text' {CLAIMS_AND_VECTORS} AND vector IS NULL"
        missing = sorted(db.rows(self._cache, query, self._embedder.name), key=lambda each: each[0] not in first)
        cores, size = min(os.cpu_count() or 1, 4), self._embedder.batch
        deadline, done, step = time.monotonic() + seconds, 0, cores * max(size, 16)
        if missing:
            self._embedder.vectors([])  # loads the model once, and not in each thread
        with ThreadPoolExecutor(cores) as threads:
            while done < len(missing) and time.monotonic() < deadline:
                _, digests, texts = zip(*missing[done : done + step], strict=True)
                batches = threads.map(
                    self._embedder.vectors, [list(texts[at : at + size]) for at in range(0, len(texts), size)]
                )
                vectors = [_unit(vector).astype(numpy.float16).tobytes() for batch in batches for vector in batch]
                with self._cache:
                    rows = [(self._embedder.name, *each) for each in zip(digests, vectors, strict=True)]
                    self._cache.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                done += len(texts)
                if progress:
                    progress(done, len(missing))
        if done == len(missing):
            self._cache.execute("REPLACE INTO marks VALUES ('filled', ?)", (edition,))
        return len(missing) - done

    def nearest(self, query: str, most: int, also: Collection[int], among: Collection[int] | None) -> dict[int, float]:
        """The cosines of the nearest rows, and of some others."""
        rows, matrix = self._matrix()
        if not len(rows):
            return {}
        cosines = numpy.einsum("ij,j->i", matrix, _unit(self._embedder.vectors([query])[0]))
        allowed = cosines if among is None else numpy.where(numpy.isin(rows, list(among)), cosines, -2)
        best = numpy.argpartition(-allowed, min(most, len(rows) - 1))[:most]
        wanted = numpy.concatenate([best[allowed[best] > -2], numpy.flatnonzero(numpy.isin(rows, list(also)))])
        return dict(zip(rows[wanted].tolist(), cosines[wanted].tolist(), strict=True))

    def _matrix(self) -> tuple[Any, Any]:
        state = (self._edition(), db.value(self._cache, "SELECT max(rowid) FROM vectors"))
        if _MATRICES.get(self._cache.filename, (None,))[0] != state:
            found = db.rows(
                self._cache, f"SELECT row, vector {CLAIMS_AND_VECTORS} AND vector NOT NULL", self._embedder.name
            )
            packed = numpy.frombuffer(b"".join(vector for _, vector in found), numpy.float16)
            matrix = packed.astype(numpy.float32).reshape(len(found), len(packed) // (len(found) or 1))
            _MATRICES[self._cache.filename] = (state, numpy.array([row for row, _ in found]), matrix)
        return _MATRICES[self._cache.filename][1:]

    def _edition(self) -> str:
        return f"{self._embedder.name} {db.value(self._cache, 'SELECT value FROM marks WHERE name = ?', 'edition')}"


def _unit(vector: Any) -> Any:
    array = numpy.asarray(vector, numpy.float32)
    return array / (numpy.linalg.norm(array) or 1)
