"""Ranking chunks of code: BM25 over each chunk and over its file, weighted by what the file is for."""

from __future__ import annotations

from tantivy import Query

from waypost.code.index.fulltext import Fulltext, any_of
from waypost.code.index.store import Index
from waypost.code.index.terms import folded
from waypost.code.search.query import Question, synonyms
from waypost.code.search.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tantivy import DocAddress

# Field -> the weights of a word of the query, of a compound of its words, and of a synonym.
_CHUNK_WEIGHTS = {"body": (1.0, 0.5, 0.3), "name": (0.5, 0.5, 0.15)}
_FILE_WEIGHTS = {"words": (0.6, 0, 0), "title": (0.7, 0.7, 0.2), "folder": (0.3, 0, 0), "names": (0.3, 0, 0)}
_DEFINES_AN_IDENTIFIER = 4.0
_MISSPELT_WORD = 3.0
_BEST_CHUNKS = (1.0, 0.2, 0.1)
_LATER_CHUNK = 0.75
_CHUNKS, _FILES = 150, 100


class Candidate:
    __slots__ = ("address", "file", "score")

    def __init__(self, score: float, file: int, address: DocAddress) -> None:
        self.score, self.file, self.address = score, file, address


def ranked(index: Index, question: Question, scope: Scope) -> list[Candidate]:
    chunks, files = index.chunks, index.files
    clauses = _clauses(chunks, _CHUNK_WEIGHTS, question) + _corrections(chunks, question)
    for name in question.identifiers:
        clauses += [
            Query.const_score_query(chunks.term(field, folded(name)), _DEFINES_AN_IDENTIFIER)
            for field in ("blocks", "values")
        ]
    by_file: dict[tuple[int, int], list[tuple[float, DocAddress]]] = {}
    for score, file, role, address in chunks.top(scope.narrowed(chunks, any_of(clauses)), max(_CHUNKS, scope.depth)):
        by_file.setdefault((file, role), []).append((score, address))
    whole = any_of(_clauses(files, _FILE_WEIGHTS, question))
    file_scores = {
        file: score for score, file, _, _ in files.top(files.among(whole, [file for file, _ in by_file]), len(by_file))
    }
    candidates = []
    for (file, role), found in by_file.items():
        total = file_scores.get(file, 0) + sum(
            weight * each[0] for weight, each in zip(_BEST_CHUNKS, found, strict=False)
        )
        total *= scope.priors[role] / (found[0][0] or 1)
        candidates += [
            Candidate(total * score * _LATER_CHUNK**at, file, address) for at, (score, address) in enumerate(found)
        ]
    return sorted(candidates, key=lambda each: -each.score)


def _clauses(fulltext: Fulltext, weights: dict[str, tuple[float, float, float]], question: Question) -> list[Query]:
    others = list(
        dict.fromkeys(each for term in question.terms for each in synonyms(term) if each not in question.terms)
    )
    return [
        fulltext.term(field, term, weight)
        for field, by_kind in weights.items()
        for terms, weight in zip((question.terms, question.compounds, others), by_kind, strict=True)
        if weight
        for term in terms
    ]


def _corrections(chunks: Fulltext, question: Question) -> list[Query]:
    """A word that the code never uses may be misspelt. In a sentence it is more likely just English."""
    unknown = [
        term
        for term in question.terms
        if len(term) > 4 and not question.is_sentence and not chunks.frequency("body", term)
    ]
    return [
        Query.const_score_query(Query.fuzzy_term_query(chunks.schema, "body", term), _MISSPELT_WORD) for term in unknown
    ]
