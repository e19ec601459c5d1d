"""A page of memories, narrowed by words, kind, status and path."""

from __future__ import annotations

from waypost.base import db
from waypost.base.budget import MOST_RESULTS, paged
from waypost.base.errors import unknown
from waypost.base.result import Listing
from waypost.memory.census import census
from waypost.memory.claim import KINDS
from waypost.memory.library import Library
from waypost.memory.verdict import DOUBTFUL, STATUSES

_STATUSES = {status: (status,) for status in STATUSES} | {"doubtful": DOUBTFUL}


def listed(library: Library, words: str, kind: str, status: str, path: str, offset: int, limit: int) -> Listing:
    """With words, the best match is first. Only a status needs every memory to be judged."""
    for what, given, known in (("kind", kind, KINDS), ("status", status, _STATUSES)):
        if given and given.lower() not in known:
            raise unknown(what, given, known)
    of_the_kind = "SELECT row FROM files WHERE type = 'claim' AND ?1 IN ('', kind) ORDER BY file"
    rows = [row for (row,) in db.rows(library.cache, of_the_kind, kind.lower())]
    if path:
        covering = set(library.rows_covering([path], inside=True))
        rows = [row for row in rows if row in covering]
    if words.strip():
        allowed = set(rows)
        rows = [row for row in library.matching(words, MOST_RESULTS, "AND") if row in allowed]
    if status:
        judged = census(library)
        rows = [row for row in rows if row in judged and judged[row].memory.status in _STATUSES[status.lower()]]
        return Listing(*paged([judged[row].memory for row in rows], offset, limit), library.warnings())
    shown, omitted = paged(rows, offset, limit)
    stored = library.at_rows(shown)
    return Listing(library.judged(stored[row] for row in shown if row in stored), omitted, library.warnings())
