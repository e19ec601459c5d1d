"""The two tantivy indexes: one of whole files, and one of chunks. Apart, each has true length statistics."""

from __future__ import annotations

import os

import tantivy
from tantivy import Filter, Occur, Query, Tokenizer

from waypost.base.files import MEGABYTE
from waypost.code.index.terms import analyzer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

# Field -> what is kept of each term. The terms come ready-made, with spaces between.
_STEMS, _WHOLE = "freq", "basic"
FILE_FIELDS = {"identifiers": _WHOLE, "words": _STEMS, "folder": _STEMS, "title": _STEMS, "names": _STEMS}
CHUNK_FIELDS = {"body": _STEMS, "name": _STEMS, "blocks": _WHOLE, "values": _WHOLE}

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

    def top(self, query: Query, limit: int) -> list[tuple[float, int, int, tantivy.DocAddress]]:
        """The best documents as (score, file, role, address)."""
        hits = guarded(self.searcher.search, query, max(limit, 1), count=False).hits
        addresses = [address for _, address in hits]
        files, roles = (guarded(self.searcher.fast_field_values, name, addresses) for name in ("file", "role"))
        return [(hit[0], file, role, hit[1]) for hit, file, role in zip(hits, files, roles, strict=True)]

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
