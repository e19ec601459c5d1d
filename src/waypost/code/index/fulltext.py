"""The two tantivy indexes: one of whole files, and one of chunks. Apart, each has true length statistics."""

from __future__ import annotations

import os

import tantivy
from tantivy import Filter, Occur, Query, Tokenizer

from waypost.base.files import MEGABYTE
from waypost.code.index.terms import analyzer
from waypost.code.roles import PRIORS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

# Field -> what is kept of each term. The terms come ready-made, with spaces between.
_STEMS, _WHOLE = "freq", "basic"
FILE_FIELDS = {"identifiers": _WHOLE, "words": _STEMS, "folder": _STEMS, "title": _STEMS}
CHUNK_FIELDS = {"body": _STEMS, "name": _STEMS, "blocks": _WHOLE, "values": _WHOLE}

_LIFTS = {role: prior / min(PRIORS.values()) for role, prior in PRIORS.items()}
STANDINGS = {role: 2**lift - 2 for role, lift in _LIFTS.items()}
"""tantivy multiplies a score by log2(2 + standing)."""

_WRITER_MEMORY = 48 * MEGABYTE


class Damaged(Exception):
    """The stored index cannot be used, and must be built again."""


def guarded(action: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """tantivy reports a bad file as a ValueError or as a panic, which is not an Exception."""
    try:
        return action(*arguments, **options)
    except BaseException as error:
        if isinstance(error, ValueError | OSError) or type(error).__name__ == "PanicException":
            raise Damaged(str(error)) from error
        raise


class Fulltext:
    def __init__(self, folder: str | None, fields: dict[str, str], *, create: bool) -> None:
        """Without a folder, the index is in memory."""
        builder = tantivy.SchemaBuilder()
        for name, kept in fields.items():
            builder.add_text_field(name, tokenizer_name="whitespace", index_option=kept)
        builder.add_unsigned_field("file", indexed=True, fast=True)
        builder.add_unsigned_field("role", fast=True)
        builder.add_float_field("standing", fast=True)
        builder.add_text_field("place", stored=True, tokenizer_name="nothing", index_option="basic")
        self.schema = builder.build()
        if folder and create:
            os.makedirs(folder, exist_ok=True)
        opening = (tantivy.Index, self.schema, folder) if create else (tantivy.Index.open, folder)
        self._index: tantivy.Index = guarded(*opening)
        self._index.register_tokenizer("nothing", analyzer(Tokenizer.raw(), Filter.remove_long(0)))
        guarded(self._index.config_reader, "manual")
        self.searcher = self._index.searcher()

    def reload(self) -> None:
        guarded(self._index.reload)
        self.searcher = self._index.searcher()

    def writer(self, replacing: Sequence[int], threads: int) -> tantivy.IndexWriter:
        writer: tantivy.IndexWriter = guarded(self._index.writer, _WRITER_MEMORY * threads, threads)
        if replacing:
            writer.delete_documents_by_query(Query.term_set_query(self.schema, "file", replacing))
        return writer

    def term(self, field: str, text: str, weight: float = 1) -> Query:
        query = Query.term_query(self.schema, field, text, "freq")
        return query if weight == 1 else Query.boost_query(query, weight)

    def among(self, query: Query, files: Sequence[int]) -> Query:
        return all_of([query, Query.const_score_query(Query.term_set_query(self.schema, "file", files), 0)])

    def top(
        self, query: Query, limit: int, *, by_role: bool = False
    ) -> list[tuple[float, int, int, tantivy.DocAddress]]:
        """The best documents as (score, file, role, address). `by_role` weights the choice, and not the scores."""
        weight = "standing" if by_role else None
        hits = guarded(self.searcher.search, query, max(limit, 1), count=False, weight_by_field=weight).hits
        addresses = [address for _, address in hits]
        files, roles = (guarded(self.searcher.fast_field_values, name, addresses) for name in ("file", "role"))
        found = zip(hits, files, roles, strict=True)
        return [(score / _LIFTS[role] if by_role else score, file, role, at) for (score, at), file, role in found]

    def has(self, query: Query) -> bool:
        return bool(guarded(self.searcher.search, Query.const_score_query(query, 1), 1, count=False).hits)

    def terms_from(self, field: str, start: str, most: int) -> list[str]:
        """The commonest terms that begin so."""
        return [term for term, _ in guarded(self.searcher.terms_with_prefix, field, start, limit=most)]

    def files_matching(self, query: Query) -> set[int]:
        count = guarded(self.searcher.search, query, 1).count
        return {file for _, file, _, _ in self.top(query, count)}

    def frequency(self, field: str, text: str) -> int:
        return int(guarded(self.searcher.doc_freq, field, text))

    def place(self, address: tantivy.DocAddress) -> str:
        return str(guarded(self.searcher.doc, address).get_first("place"))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def commit(writer: tantivy.IndexWriter) -> None:
    guarded(writer.commit)
    guarded(writer.wait_merging_threads)
