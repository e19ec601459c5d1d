"""Which files a search covers, and which kinds it favours."""

from __future__ import annotations

from tantivy import Query

from waypost.code import roles
from waypost.code.index.fulltext import Fulltext
from waypost.code.search.query import Question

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
        self.limit = limit
        words = {word.lower() for word in question.words}
        self.priors = roles.PRIORS | {role: _ASKED_FOR for role, cues in _CUES.items() if cues & words}
        self.is_usual = self.priors == roles.PRIORS

    def narrowed(self, fulltext: Fulltext, query: Query) -> Query:
        return query if self.files is None else fulltext.among(query, self.files)
