"""The memories' vectors: making those that are missing, and finding the nearest to a query."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import apsw
import numpy

from waypost.base import db
from waypost.memory.cache import CLAIMS_AND_VECTORS
from waypost.memory.embedders import Embedder

_UNRELATED = 0.12
_SAMPLE, _NEIGHBOURS, _CROWDED, _USUAL = 256, 10, 0.4, 0.35
_MOST_CLAUSES = 4
_CLAUSES = """
    SELECT row, vectors FROM json_each(?) CROSS JOIN files ON row = value CROSS JOIN clauses USING (digest)
    WHERE model = ? AND vectors != x''
"""
_MATRICES: dict[str, tuple[object, Any, Any, Any]] = {}
"""By cache file: the state that it was read in, the rows, their vectors, and a sample of those as columns."""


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
        deadline, done, step = time.monotonic() + seconds, 0, cores * max(size, 8)
        if missing:
            self._embedder.vectors([])  # loads the model once, and not in each thread
        with ThreadPoolExecutor(cores) as threads:
            while done < len(missing) and time.monotonic() < deadline:
                _, digests, texts = zip(*missing[done : done + step], strict=True)
                parts = [[text, *_clauses(text)] for text in texts]
                flat = [part for each in parts for part in each]
                batches = threads.map(
                    self._embedder.vectors, [flat[at : at + size] for at in range(0, len(flat), size)]
                )
                vectors = iter([_unit(each).astype(numpy.float16).tobytes() for batch in batches for each in batch])
                with self._cache:
                    for digest, each in zip(digests, parts, strict=True):
                        key = (self._embedder.name, digest)
                        self._cache.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (*key, next(vectors)))
                        rest = b"".join(islice(vectors, len(each) - 1))
                        self._cache.execute("REPLACE INTO clauses VALUES (?, ?, ?)", (*key, rest))
                done += len(texts)
                if progress:
                    progress(done, len(missing))
        if done == len(missing):
            self._cache.execute("REPLACE INTO marks VALUES ('filled', ?)", (edition,))
        return len(missing) - done

    def nearest(self, query: str, most: int, also: Collection[int], among: Collection[int] | None) -> dict[int, float]:
        """How near the nearest rows are, and some others. It is a cosine, with two corrections.

        A query often fits one clause of a claim, so the best clause counts for half. And a claim that is near to many
        others is near to any query, so it is marked down.
        """
        rows, matrix, sample = self._matrix()
        if not len(rows):
            return {}
        asked = _unit(self._embedder.vectors([query])[0])
        cosines = numpy.einsum("ij,j->i", matrix, asked)
        allowed = cosines if among is None else numpy.where(numpy.isin(rows, list(among)), cosines, -2)
        best = numpy.argpartition(-allowed, min(most, len(rows) - 1))[:most]
        wanted = numpy.union1d(best[allowed[best] > _UNRELATED], numpy.flatnonzero(numpy.isin(rows, list(also))))
        near = dict(zip(rows[wanted].tolist(), cosines[wanted].tolist(), strict=True))
        for row, packed in db.rows(self._cache, _CLAUSES, str([*near]), self._embedder.name):
            clauses = numpy.frombuffer(packed, numpy.float16).reshape(-1, len(asked))
            near[row] = (near[row] + float((clauses.astype(numpy.float32) @ asked).max())) / 2
        if len(rows) < 4 * _NEIGHBOURS:
            return near
        to_sample = numpy.sort(matrix[wanted] @ sample, axis=1)
        crowding = to_sample[:, -_NEIGHBOURS - 1 : -1].mean(axis=1) - _USUAL
        return {row: near[row] - _CROWDED * each for row, each in zip(near, crowding.tolist(), strict=True)}

    def _matrix(self) -> tuple[Any, Any, Any]:
        state = (self._edition(), db.value(self._cache, "SELECT max(rowid) FROM vectors"))
        if _MATRICES.get(self._cache.filename, (None,))[0] != state:
            found = db.rows(
                self._cache, f"SELECT row, vector {CLAIMS_AND_VECTORS} AND vector NOT NULL", self._embedder.name
            )
            packed = numpy.frombuffer(b"".join(vector for _, vector in found), numpy.float16)
            matrix = packed.astype(numpy.float32).reshape(len(found), len(packed) // (len(found) or 1))
            sample = matrix[:: len(found) // _SAMPLE + 1].T.copy()
            _MATRICES[self._cache.filename] = (state, numpy.array([row for row, _ in found]), matrix, sample)
        return _MATRICES[self._cache.filename][1:]

    def _edition(self) -> str:
        return f"{self._embedder.name} {db.value(self._cache, 'SELECT value FROM marks WHERE name = ?', 'edition')}"


def _unit(vector: Any) -> Any:
    array = numpy.asarray(vector, numpy.float32)
    return array / (numpy.linalg.norm(array) or 1)


def _clauses(text: str) -> list[str]:
    parts = re.split(r"[;:.] |, (?=so|since|because|but|and|which|or)| because | since ", text)
    return [part for part in parts if len(part.split()) > 2][:_MOST_CLAUSES] if parts[1:] else []
