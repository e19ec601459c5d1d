"""A file as a list of statements, without its comments, docstrings and annotations."""

from __future__ import annotations

import re
from functools import cache, cached_property
from itertools import pairwise
from zlib import crc32

from waypost.base.redact import MASK
from waypost.base.syntax import ECMASCRIPT, is_component, language_of, parse
from waypost.code.definitions import CALLABLE, Definition, owners_by_line
from waypost.code.outline import outline
from waypost.memory.anchors.tokens import terms_of, tokens_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# Language -> the nodes whose children are statements.
_BLOCKS = {
    "python": "module block",
    **dict.fromkeys(ECMASCRIPT, "program statement_block class_body switch_body"),
    "go": "source_file block statement_list field_declaration_list const_declaration",
    "rust": "source_file block declaration_list field_declaration_list enum_variant_list match_block",
    "java": "program block class_body constructor_body interface_body enum_body switch_block",
    "kotlin": "source_file statements class_body",
    "scala": "compilation_unit block template_body",
    "csharp": "compilation_unit block declaration_list enum_member_declaration_list",
    "c": "translation_unit compound_statement field_declaration_list enumerator_list preproc_ifdef",
    "cpp": "translation_unit compound_statement field_declaration_list enumerator_list preproc_ifdef declaration_list",
    "php": "program compound_statement declaration_list",
    "ruby": "program body_statement then else do block_body",
    "swift": "source_file statements class_body",
    "lua": "chunk block",
    "bash": "program compound_statement do_group",
}
# Language -> other nodes that are statements wherever they stand.
_CLAUSES = {
    "python": "elif_clause else_clause except_clause finally_clause decorator function_definition class_definition",
    **dict.fromkeys(
        ECMASCRIPT,
        "else_clause catch_clause finally_clause if_statement expression_statement return_statement throw_statement "
        "break_statement continue_statement lexical_declaration method_definition",
    ),
}
_COMMENTS = {"rust": "line_comment block_comment", "java": "line_comment block_comment"}
_COMMENTS |= {"kotlin": "line_comment multiline_comment", "swift": "comment multiline_comment"}
_ANNOTATIONS = {"python": "type"} | dict.fromkeys(
    ("typescript", "tsx"), "type_annotation type_parameters type_arguments"
)
_SHORT_FUNCTION = 20
_TOP = Definition("", "", "", 0, 0, 0, 0)
_LONG_LISTS = {"python": "list tuple set argument_list"} | dict.fromkeys(ECMASCRIPT, "array")
_ELLIPSES = re.compile(r"…[\s,;…]*+")
_SLACK = re.compile(r"(?<=[(\[])\s{2,}+|(?<!\s)\s++(?=[,:]\s|[)\]])|\[[\s,]{2,}+\](?=[,)])")
_IMPORTS = ("import ", "from ", "use ", "using ", "#include")


class Statement:
    """A simple statement, or the header of one that holds others."""

    def __init__(self, text: str, line: int, parent: Statement | None, holder: str = "") -> None:
        self.text = " ".join(text.split())
        self.line = line
        self.parent = parent
        self.holder = holder
        """The qualified name of the function, class, value or section that it belongs to."""
        self.is_header = False
        """Whether it is the first line of its holder."""
        self.locals: Callable[[], frozenset[str]] = frozenset

    @cached_property
    def tokens(self) -> list[str]:
        return tokens_of(self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*map(terms_of, self.tokens))

    @cached_property
    def shape(self) -> list[str]:
        """The tokens, with `_` for each local variable."""
        is_local = self.locals().__contains__
        return ["_" if is_local(token) and before != "." else token for before, token in pairwise(["", *self.tokens])]

    @cached_property
    def fingerprint(self) -> str:
        return f"{crc32(' '.join(self.shape).encode()):08x}"[:6]

    def reading(self, text: str, parent: Statement | None) -> Statement:
        """A copy with another text and parent."""
        copy = Statement(text, self.line, parent or self.parent, self.holder)
        copy.is_header, copy.locals = self.is_header, self.locals
        return copy

    def ancestors(self) -> Iterator[Statement]:
        """The statements around it, within its holder."""
        around = self.parent
        while around and around.holder == self.holder and not around.is_header:
            yield around
            around = around.parent

    @property
    def is_whole(self) -> bool:
        """False for an excerpt that was cut or redacted."""
        return not self.text.endswith("…") and MASK not in self.text

    @property
    def is_import(self) -> bool:
        return self.text.startswith(_IMPORTS) or "= require(" in self.text


def has_grammar(path: str, text: str) -> bool:
    return language_of(path, text) in _BLOCKS


def code_statements(path: str, text: str) -> tuple[list[Statement], list[Definition]]:
    language, root = language_of(path, text), parse(path, text)
    definitions = outline(path, text, root)
    text = text if not is_component(path) else root.text().rjust(root.range().end.index)
    pieces, done = [], 0
    for node in root.find_all(_noise(language)):
        span = node.range()
        if span.start.index >= done:
            before = text[done : span.start.index]
            # Python's grammar leaves the colon or the arrow outside an annotation.
            kept = before.rstrip().removesuffix("->").removesuffix(":") if node.kind() == "type" else before
            pieces.append(kept.ljust(span.end.index - done))
            done = span.end.index
    clean = "".join([*pieces, text[done:]])
    spans = [node.range() for node in root.find_all(_statements(language))]
    return _nested(clean, [(s.start.index, s.end.index, s.start.line + 1) for s in spans], definitions), definitions


def _nested(text: str, spans: list[tuple[int, int, int]], definitions: list[Definition]) -> list[Statement]:
    """Each statement keeps the text that no inner one takes."""
    holding = _holders(definitions)
    holders = owners_by_line(holding, max((line for _, _, line in spans), default=0) + 1)
    own: list[list[str]] = [[] for _ in spans]
    parents: list[int | None] = []
    open_: list[int] = []
    done = 0
    for number, (start, _, _) in enumerate([*spans, (len(text), 0, 0)]):
        while open_ and spans[open_[-1]][1] <= start:
            own[open_[-1]].append(text[done : spans[open_[-1]][1]])
            done = max(done, spans[open_.pop()][1])
        if open_:
            own[open_[-1]].append(text[done:start])
        parents.append(open_[-1] if open_ else None)
        open_.append(number)
        done = start
    statements: list[Statement | None] = []
    found = []
    unopened: dict[int, list[Definition]] = {}
    for each in holding:
        unopened.setdefault(each.line, []).append(each)
    for (_, _, line), pieces, above in zip(spans, own, parents, strict=False):
        parent, holder = None if above is None else statements[above], holders[line]
        header = _ELLIPSES.sub("…", "…".join(pieces)).rstrip().removesuffix("…") if pieces[1:] else "".join(pieces)
        header = _SLACK.sub("", header).rstrip().rstrip(";")
        opened = next((each for each in unopened.get(line, ()) if each.name in header), None)
        statement = Statement(header, line, parent, (opened or holder or _TOP).qualified)
        if opened:
            statement.is_header = True
            unopened[line].remove(opened)
        is_empty = not any(map(str.isalnum, statement.text)) or statement.text == "export"
        statements.append(parent if is_empty else statement)
        found += [] if is_empty else [statement]
    return found


def _holders(definitions: list[Definition]) -> list[Definition]:
    """A short inner function is part of the function around it."""
    holders, inside_until = [], 0
    for each in definitions:
        if each.line > inside_until or each.last - each.line > _SHORT_FUNCTION:
            holders.append(each)
        if each.kind in CALLABLE and each.last - each.line < 10 * _SHORT_FUNCTION:
            inside_until = max(inside_until, each.last)
    return holders


def _kinds(names: str) -> list[dict[str, Any]]:
    return [{"kind": kind} for kind in names.split()]


@cache
def _statements(language: str) -> Any:
    rules = [{"inside": {"any": _kinds(_BLOCKS[language])}, "pattern": "$ANY"}, *_kinds(_CLAUSES.get(language, ""))]
    if language in _LONG_LISTS:  # an entry that is added should not look like a change to the others
        is_long = {"any": _kinds(_LONG_LISTS[language]), "regex": r"^[^,]*(,\s*[^,\s)\]][^,]*){10}"}
        rules += [
            {"kind": "pair", "inside": {"kind": "dictionary" if language == "python" else "object"}},
            {"inside": is_long, "pattern": "$ANY"},
        ]
    return {"rule": {"any": rules}}


@cache
def _noise(language: str) -> Any:
    rules = _kinds(_COMMENTS.get(language, "comment")) + _kinds(_ANNOTATIONS.get(language, ""))
    if language == "python":
        rules.append({"kind": "string", "inside": {"kind": "expression_statement"}})
        bases = {"kind": "argument_list", "inside": {"kind": "class_definition"}}
        rules.append({"inside": {"kind": "subscript", "field": "subscript", "inside": bases}, "pattern": "$ANY"})
    return {"rule": {"any": rules}}
