"""Indexing a library's entries, and finding the best for a question, with the code index's own search."""

from __future__ import annotations

import json
import re
from itertools import islice

import tantivy
from tantivy import Query

from waypost.code.index.fulltext import Fulltext, all_of, any_of, commit
from waypost.code.index.terms import Vocabulary, folded, words_only
from waypost.code.roles import SOURCE
from waypost.code.search.query import Question
from waypost.library.entry import Entry

_FIELDS = {"name": "freq", "body": "freq", "exact": "basic", "branch": "basic"}
_NAME, _EXACT = 2.0, 8.0
_MOST_TITLED, _MOST_BASES = 30, 60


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


def best(folder: str, branch: str, query: str, most: int) -> tuple[list[Entry], list[Entry]]:
    """Those with the very name that was asked for, and the best others. With no query, the most prominent."""
    index, question = Fulltext(folder, _FIELDS, create=False), Question(query)
    within = [Query.const_score_query(index.term("branch", branch), 0 if query else 1)] * bool(branch)
    wanted = [
        index.term(field, term, weight)
        for term in (*question.terms, *question.compounds)
        for field, weight in (("name", _NAME), ("body", 1.0))
    ]
    wanted += [Query.const_score_query(index.term("exact", folded(name)), _EXACT) for name in question.identifiers]
    named = _named(index, question.name.split(".")[-4:]) if question.name else []
    named = [each for each in named if branch in ("", *each.branches)]
    others = _entries(index, all_of([*within, *[any_of(wanted)] * bool(query)]), most)
    return named + _meant_by(index, named[:1]), [each for each in others if each not in named]


def _named(index: Fulltext, parts: list[str]) -> list[Entry]:
    """`requests.Session.get` is stored as `Session.get`, `parser.parse` as `parse`, and `Redis.set` under a base."""
    *owners, last = parts
    alike = _titled(index, last)
    if not owners:
        return sorted(alike, key=lambda each: "." in each.title)
    in_module = [each for each in alike if each.title == last and f"/{owners[-1]}" in f"/{each.place}"]
    waiting = [owners[-1]]
    for owner in islice(waiting, _MOST_BASES):
        if found := in_module + _titled(index, f"{owner}.{last}"):
            return found
        for each in _titled(index, owner)[:3]:
            header = re.search(r"\b(?:class|interface) \w+([^:{]*)", each.text)
            waiting += [base for base in re.findall(r"\b[A-Z]\w+", header[1] if header else "") if base not in waiting]
    is_a_class = any(each.title == owners[-1] and "types" in each.branches for each in _titled(index, owners[-1]))
    return [] if is_a_class else sorted(alike, key=lambda each: "." in each.title)


def _meant_by(index: Fulltext, entries: list[Entry]) -> list[Entry]:
    """`const create: Create` and `s = attrs` say nothing without what they name."""
    aliases = [
        (each, re.search(r"(?m)^(?:[\w ]+ )?[\w$]+ ?[:=] ?(?:[\w$]+ = )*([\w$]+);?$", each.text)) for each in entries
    ]
    return [
        other
        for each, alias in aliases
        if alias and "(" not in each.text[:200]
        for other in _titled(index, alias[1])[:1]
        if other != each
    ]


def _titled(index: Fulltext, name: str) -> list[Entry]:
    """In its own spelling if there is such, or else in any case and style."""
    found = _entries(index, Query.const_score_query(index.term("exact", folded(name)), 1), _MOST_TITLED)
    found = [each for each in found if " " not in each.title and "/" not in each.title]
    return [each for each in found if f".{each.title}".endswith(f".{name}")] or found


def _entries(index: Fulltext, query: Query, most: int) -> list[Entry]:
    return [Entry(**json.loads(index.place(address))) for *_, address in index.top(query, most, by_role=True)]
