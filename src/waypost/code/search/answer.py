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
from waypost.code.search.ranking import Candidate, ranked
from waypost.code.search.scope import Scope
from waypost.code.search.widening import senses_of

_READ_FOR_QUOTES = 10
_WHOLLY_QUOTED = 2.0


def search(index: Index, query: str, paths: PathFilter, limit: int) -> Listing:
    question, limit = Question(query), clamp(limit)
    if not query.strip():
        raise Refused("give some words, as in `waypost search retry policy`.")
    if not question.terms:
        return _as_plain_text(index, query.strip()[:200], paths, limit)
    scope = Scope(question, [file.id for file in paths.files(index.catalog)] if paths else None, limit)
    reader = Reader(index, question)
    hits: dict[tuple[str, int], Hit] = {}
    defined, omitted = definitions(index, question, scope) if question.name else ([], 0)
    for file, each in defined[:limit]:
        lines = reader.lines(file)
        signature = each.signature(lines) if each.line <= len(lines) else each.name
        hits[file.path, each.line] = Hit(file.path, each.line, window(signature), each.owner)
    if len(defined) >= limit:
        return Listing(list(hits.values()), omitted + len(defined) - limit)
    senses = senses_of(index.chunks, question)
    candidates = ranked(index, question, senses, scope)
    wanted = candidates[: max(2 * limit, _READ_FOR_QUOTES)]
    files = {file.id: file for file in index.catalog.files({each.file for each in wanted})}
    wanted = [each for each in wanted if each.file in files]  # another process may be indexing one just now

    def lifted(each: Candidate) -> float:
        return each.score * (1 + _WHOLLY_QUOTED * reader.quoted_share(files[each.file], each))

    if question.may_be_a_message:
        wanted[:_READ_FOR_QUOTES] = sorted(wanted[:_READ_FOR_QUOTES], key=lifted, reverse=True)
    shown = 0
    while len(hits) < limit and shown < len(wanted):
        hit = reader.hit(files[wanted[shown].file], wanted[shown], senses)
        hits.setdefault((hit.path, hit.line), hit)
        shown += 1
    return Listing(list(hits.values()), len(candidates) - shown)


def _as_plain_text(index: Index, text: str, paths: PathFilter, limit: int) -> Listing:
    """For a query without words, such as `=>`."""
    from waypost.code.grep import expression, grep

    found = grep(index, expression(text, fixed=True, ignore_case=False), paths, 0, limit)
    return Listing(found.results, found.omitted)
