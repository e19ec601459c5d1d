"""Ranking chunks of code: BM25 over each chunk and over its file, weighted by what the file is for.

Likely files are picked first, so that the full query is only put to their chunks.
"""

from __future__ import annotations

from tantivy import Query

from waypost.code.index.fulltext import Fulltext, all_of, any_of
from waypost.code.index.store import Index
from waypost.code.index.terms import folded, identifiers, stems
from waypost.code.search.query import Question
from waypost.code.search.scope import Scope
from waypost.code.search.widening import Sense

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tantivy import DocAddress

_CHUNK_WEIGHTS = {"body": 1.0, "name": 0.3}
_FILE_WEIGHTS = {"words": 0.9, "title": 0.8, "folder": 0.2}
_DEFINES_AN_IDENTIFIER = 4.0
_BEST_CHUNKS = (1.0, 0.2, 0.1)
_LATER_CHUNK = 0.75
_FILES, _LITERAL_CHUNKS, _CHUNKS = 20, 20, 50


class Candidate:
    __slots__ = ("address", "file", "score")

    def __init__(self, score: float, file: int, address: DocAddress) -> None:
        self.score, self.file, self.address = score, file, address


def ranked(index: Index, question: Question, senses: list[Sense], scope: Scope) -> list[Candidate]:
    chunks, files = index.chunks, index.files
    about = any_of(_clauses(files, _FILE_WEIGHTS, senses))
    best_files = files.top(scope.narrowed(files, about), max(_FILES, scope.limit), by_role=scope.is_usual)
    literal = any_of(chunks.term("body", *sense[0]) for sense in senses)
    best_chunks = chunks.top(scope.narrowed(chunks, literal), max(_LITERAL_CHUNKS, scope.limit))
    likely = list({file for _, file, _, _ in best_files + best_chunks})
    if not likely:
        return []
    clauses = _clauses(chunks, _CHUNK_WEIGHTS, senses)
    defining = (chunks.term(field, folded(name)) for name in question.identifiers for field in ("blocks", "values"))
    clauses += [Query.const_score_query(each, _DEFINES_AN_IDENTIFIER) for each in defining]
    by_file: dict[tuple[int, int], list[tuple[float, DocAddress]]] = {}
    found = chunks.top(chunks.among(any_of(clauses), likely), max(_CHUNKS, 4 * scope.limit), by_role=scope.is_usual)
    for score, file, role, address in found:
        by_file.setdefault((file, role), []).append((score, address))
    file_scores = {file: score for score, file, _, _ in best_files}
    if unscored := [file for file, _ in by_file if file not in file_scores]:
        file_scores |= {file: score for score, file, _, _ in files.top(files.among(about, unscored), len(unscored))}
    candidates = []
    for (file, role), best in by_file.items():
        own = sum(weight * score for weight, (score, _) in zip(_BEST_CHUNKS, best, strict=False))
        scale = scope.priors[role] * (own + file_scores.get(file, 0)) / best[0][0]
        candidates += [
            Candidate(scale * score * _LATER_CHUNK**at, file, place) for at, (score, place) in enumerate(best)
        ]
    return sorted(candidates, key=lambda each: -each.score)


def using(index: Index, name: str, scope: Scope) -> list[Candidate]:
    """The chunks that have a name's words, in the files that have the name itself. Each file's best comes first."""
    chunks, files = index.chunks, index.files
    whole = all_of(files.term("identifiers", part) for part in identifiers(name.encode()).split())
    likely = [file for _, file, _, _ in files.top(scope.narrowed(files, whole), max(_FILES, scope.limit), by_role=True)]
    words = all_of(chunks.term("body", term) for term in stems(name))
    candidates, seen = [], dict.fromkeys(likely, 0)
    for score, file, role, address in chunks.top(
        chunks.among(words, likely), max(_FILES, 3 * scope.limit), by_role=True
    ):
        candidates.append(Candidate(score * scope.priors[role] * _LATER_CHUNK ** seen[file], file, address))
        seen[file] += 1
    return sorted(candidates, key=lambda each: -each.score)


def _clauses(fulltext: Fulltext, weights: dict[str, float], senses: list[Sense]) -> list[Query]:
    """Only the best spelling of each sense counts, so that a file cannot win on five synonyms of one word."""
    clauses = []
    for field, weight in weights.items():
        for sense in senses:
            spellings = sense[:1] if field == "folder" else sense
            terms = [fulltext.term(field, term, weight * share) for term, share in spellings]
            clauses.append(terms[0] if len(terms) == 1 else Query.disjunction_max_query(terms))
    return clauses
