"""Putting a search's answer together: definitions of the name, then the best chunks."""

from __future__ import annotations

from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.result import Listing
from waypost.code.hits import Hit, window
from waypost.code.index.store import Index
from waypost.code.paths import PathFilter
from waypost.code.search.lines import Reader
from waypost.code.search.names import definitions
from waypost.code.search.query import Question
from waypost.code.search.ranking import ranked
from waypost.code.search.scope import Scope


def search(index: Index, query: str, paths: PathFilter, limit: int) -> Listing:
    question, limit = Question(query), clamp(limit)
    if not query.strip():
        raise Refused("give some words, as in `waypost search retry policy`.")
    scope = Scope(question, [file.id for file in paths.files(index.catalog)] if paths else None, limit)
    reader = Reader(index, question)
    hits: dict[tuple[str, int], Hit] = {}
    defined, omitted = definitions(index, question, scope, limit) if question.name else ([], 0)
    for file, each in defined[:limit]:
        lines = reader.lines(file)
        signature = each.signature(lines) if each.line <= len(lines) else each.name
        hits[file.path, each.line] = Hit(file.path, each.line, window(signature), each.owner)
    omitted += len(defined[limit:])
    candidates = ranked(index, question, scope) if len(hits) < limit else []
    files = {file.id: file for file in index.catalog.files({each.file for each in candidates[: 2 * limit]})}
    for at, candidate in enumerate(candidates):
        if len(hits) == limit or candidate.file not in files:
            omitted += len(candidates) - at
            break
        hit = reader.hit(files[candidate.file], candidate)
        hits.setdefault((hit.path, hit.line), hit)
    return Listing(list(hits.values()), omitted)
