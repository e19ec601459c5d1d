"""Finding the definitions that a name means, though it be partial, misspelt or in another case style."""

from __future__ import annotations

from tantivy import Occur, Query

from waypost.code.definitions import VALUES, Definition
from waypost.code.index.catalog import File
from waypost.code.index.fulltext import any_of
from waypost.code.index.store import Index
from waypost.code.index.terms import folded
from waypost.code.search.query import Question
from waypost.code.search.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_FIELDS = ("blocks", "values")
_MOST_CHUNKS = 30
_SHORTEST_PART, _SHORTEST_MISSPELT, _LONG_NAME = 4, 5, 12
_OTHER_SPELLING, _A_VALUE, _NESTED, _OTHER_OWNER, _OWN_FILE = 0.8, 0.7, 0.9, 0.2, 1.1


def definitions(index: Index, question: Question, scope: Scope) -> tuple[list[tuple[File, Definition]], int]:
    """The likeliest first, and how many more files have one."""
    owner, _, name = question.name.rpartition(".")
    for query, likeness in _readings(index, folded(name)):
        # The words lift the files that the owner and the name belong in.
        words = any_of(index.chunks.term("body", term) for term in question.terms)
        query = scope.narrowed(index.chunks, Query.boolean_query([(Occur.Must, query), (Occur.Should, words)]))
        files: dict[int, float] = {}
        priors: dict[int, float] = {}
        for score, file, role, _ in index.chunks.top(query, max(_MOST_CHUNKS, 3 * scope.limit), by_role=scope.is_usual):
            priors[file] = scope.priors[role]
            files.setdefault(file, score * priors[file])
        nearest = sorted(files, key=lambda file: -files[file])[: scope.limit + 3]
        found = [
            (priors[file.id] * alike * _fit(file, each, owner, name), files[file.id], file, each)
            for file in index.catalog.files(nearest)
            for each, alike in index.catalog.outline_where(file, likeness)
        ]
        if found:
            found.sort(key=lambda each: (-each[0], -each[1]))
            return [each[2:] for each in found], len(files) - len(nearest)
    return [], 0


def _readings(index: Index, term: str) -> Iterator[tuple[Query, Callable[[str], float]]]:
    """Ever looser queries, each with how well a folded name fits it. The looser ones cost more."""
    chunks = index.chunks
    if term:
        yield any_of(chunks.term(field, term) for field in _FIELDS), term.__eq__
    if len(term) < _SHORTEST_PART or not term.isalnum() or len(term) > 100:
        return

    def share(name: str) -> float:
        return len(term) / len(name) if term in name else 0

    yield any_of(Query.regex_query(chunks.schema, field, f"{term}.*") for field in _FIELDS), share
    yield Query.regex_query(chunks.schema, "blocks", f".*{term}.*"), share
    if len(term) >= _SHORTEST_MISSPELT:
        from difflib import SequenceMatcher

        def resemblance(name: str) -> float:
            ratio = SequenceMatcher(None, name, term).ratio() if abs(len(name) - len(term)) <= 2 else 0
            return ratio if ratio >= 0.8 else 0

        distance = 1 + (len(term) >= _LONG_NAME)
        yield any_of(Query.fuzzy_term_query(chunks.schema, field, term, distance) for field in _FIELDS), resemblance


def _fit(file: File, definition: Definition, owner: str, name: str) -> float:
    fit = _NESTED ** (definition.depth and not owner)
    fit *= _OTHER_SPELLING if definition.name != name else 1
    fit *= _A_VALUE if definition.kind in VALUES or definition.kind == "section" else 1
    fit *= _OWN_FILE if folded(file.path.rpartition("/")[2].partition(".")[0]) == folded(name) else 1
    place = f"{file.path.rpartition('.')[0].replace('/', '.')}.{definition.owner}."
    return fit * (_OTHER_OWNER if owner and f".{folded(owner)}." not in f".{folded(place)}" else 1)
