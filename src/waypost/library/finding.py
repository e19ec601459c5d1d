"""Indexing a library's entries, and finding the best for a question, with the code index's own search."""

from __future__ import annotations

import json

import tantivy
from tantivy import Query

from waypost.code.index.fulltext import Fulltext, all_of, any_of, commit
from waypost.code.index.terms import Vocabulary, folded, words_only
from waypost.code.roles import SOURCE
from waypost.code.search.query import Question
from waypost.library.entry import Entry

_FIELDS = {"name": "freq", "body": "freq", "exact": "basic", "branch": "basic"}
_NAME, _EXACT = 2.0, 25.0


def build(folder: str, entries: list[Entry]) -> None:
    writer, vocabulary = Fulltext(folder, _FIELDS, create=True).writer((), 1), Vocabulary()
    words = [(words_only(each.title), words_only(each.text)) for each in entries]
    vocabulary.learn({token for pair in words for text in pair for token in text.split()})
    for at, (entry, (title, text)) in enumerate(zip(entries, words, strict=True)):
        parts = entry.title.rpartition(" > ")[2].split(".")
        document = tantivy.Document(
            name=vocabulary.stems_of(title),
            body=vocabulary.stems_of(text),
            exact=" ".join(folded(".".join(parts[start:])) for start in range(len(parts))),
            branch=" ".join(entry.branches),
            place=json.dumps(vars(entry)),
        )
        document.add_unsigned("file", at)
        document.add_unsigned("role", SOURCE)
        # Its place in the list breaks ties, so that a branch reads in order.
        document.add_float("standing", 3 * entry.prominence + 0.1 * (1 - at / len(entries)))
        writer.add_document(document)
    commit(writer)


def best(folder: str, branch: str, query: str, most: int) -> tuple[list[Entry], int]:
    """With no query, the most prominent. Also how many of them have the very name that was asked for."""
    index, question = Fulltext(folder, _FIELDS, create=False), Question(query)
    within = [Query.const_score_query(index.term("branch", branch), 0 if query else 1)] * bool(branch)
    words = [
        index.term(field, term, weight)
        for term in (*question.terms, *question.compounds)
        for field, weight in (("name", _NAME), ("body", 1.0))
    ]
    # `requests.Session.get` is asked for with its module, and stored as `Session.get`.
    parts = question.name.split(".")[-4:] if question.name else []
    names = [".".join(parts[start:]) for start in range(len(parts))] or question.identifiers
    exact = [
        Query.const_score_query(index.term("exact", folded(name)), _EXACT * (1 + name.count(".")) / (1 if parts else 3))
        for name in names
    ]
    hits = index.top(all_of([*within, *[any_of([*words, *exact])] * bool(query)]), most, by_role=True)
    entries = [Entry(**json.loads(index.place(address))) for *_, address in hits]
    for name in names * bool(parts):
        for spelt in (str, folded):
            if named := [each for each in entries if spelt(f".{each.title}").endswith(spelt(f".{name}"))]:
                return named + [each for each in entries if each not in named], len(named)
    return entries, 0
