"""Putting a search's answer together: definitions of the name, then the best chunks."""

from __future__ import annotations

from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.result import Listing
from waypost.code.hits import Hit
from waypost.code.index.catalog import File
from waypost.code.index.store import Index
from waypost.code.paths import PathFilter
from waypost.code.search.lines import Reader
from waypost.code.search.names import definitions
from waypost.code.search.query import Question
from waypost.code.search.ranking import Candidate, ranked, using
from waypost.code.search.scope import Scope
from waypost.code.search.widening import senses_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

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
    defined, omitted = definitions(index, question, scope) if question.name else ([], 0)
    hits = [reader.definition(*each) for each in defined[:limit]]
    if len(hits) == limit:
        return Listing(hits, omitted + len(defined) - limit)
    # A name that looks like code is wanted as it is spelt. A plain word is a keyword too.
    name = defined[0][1].name if defined else question.name.rpartition(".")[2]
    if question.name and (question.identifiers or name != question.name) and (uses := using(index, name, scope)):
        found = (reader.use(file, each, name) for file, each in _with_files(index, uses, limit))
        listing = _filled(hits, found, limit, len(uses))
        if listing.results:
            return listing
    senses = senses_of(index.chunks, question)
    candidates = ranked(index, question, senses, scope)
    best = _with_files(index, candidates, limit)
    if question.may_be_a_message:
        best[:_READ_FOR_QUOTES] = sorted(
            best[:_READ_FOR_QUOTES], key=lambda each: -each[1].score * (1 + _WHOLLY_QUOTED * reader.quoted_share(*each))
        )
    return _filled(hits, (reader.hit(file, each, senses) for file, each in best), limit, len(candidates))


def _with_files(index: Index, candidates: list[Candidate], limit: int) -> list[tuple[File, Candidate]]:
    """Enough to fill the answer. A file can be missing while another process indexes it."""
    wanted = candidates[: max(3 * limit, _READ_FOR_QUOTES)]
    files = {file.id: file for file in index.catalog.files({each.file for each in wanted})}
    return [(files[each.file], each) for each in wanted if each.file in files]


def _filled(first: list[Hit], more: Iterator[Hit | None], limit: int, candidates: int) -> Listing:
    hits = {(hit.path, hit.line): hit for hit in first}
    for hit in more:
        candidates -= 1
        if hit:
            hits.setdefault((hit.path, hit.line), hit)
        if len(hits) == limit:
            break
    return Listing(list(hits.values()), candidates)


def _as_plain_text(index: Index, text: str, paths: PathFilter, limit: int) -> Listing:
    """For a query without words, such as `=>`."""
    from waypost.code.grep import expression, grep

    found = grep(index, expression(text, fixed=True, ignore_case=False), paths, 0, limit)
    return Listing(found.results, found.omitted)
