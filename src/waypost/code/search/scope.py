"""Which files a search covers, and which kinds it favours."""

from __future__ import annotations

from tantivy import Query

from waypost.code import roles
from waypost.code.index.fulltext import Fulltext
from waypost.code.search.query import Question

_PRIORS = {
    roles.SOURCE: 1.0,
    roles.TYPES: 0.6,
    roles.SUPPORT: 0.5,
    roles.EXAMPLE: 0.4,
    roles.DOCS: 0.35,
    roles.TEST: 0.3,
    roles.COPY: 0.25,
    roles.HISTORY: 0.25,
}
_ASKED_FOR = 1.0
_CUES = {
    roles.TEST: {"tests", "tested"},
    roles.DOCS: {"docs", "documentation", "documented", "readme", "guide", "tutorial"},
    roles.EXAMPLE: {"example", "examples"},
    roles.HISTORY: {"changelog"},
}


class Scope:
    def __init__(self, question: Question, files: list[int] | None, limit: int) -> None:
        """Without files, it covers all."""
        self.files = files
        self.depth = 3 * limit
        """How many chunks to weigh, at least."""
        words = {word.lower() for word in question.words}
        self.priors = _PRIORS | {role: _ASKED_FOR for role, cues in _CUES.items() if cues & words}

    def narrowed(self, fulltext: Fulltext, query: Query) -> Query:
        return query if self.files is None else fulltext.among(query, self.files)
