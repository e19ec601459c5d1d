"""Calls and literals, in one shape for Python, JavaScript, TypeScript, Go, PHP, Ruby and Java."""

from __future__ import annotations

import re

from waypost.base.syntax import ECMASCRIPT, line_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

_PHP_CALLS = ("function_call_expression", "member_call_expression", "scoped_call_expression")
_CALLS = {"python": ("call",), "ruby": ("call",), "php": _PHP_CALLS, "java": ("method_invocation",)}
_CALLS |= dict.fromkeys((*ECMASCRIPT, "go"), ("call_expression",))
CALLS = frozenset({"call", "call_expression", "new_expression", "method_invocation", *_PHP_CALLS})
# A member's node -> the fields of its receiver and its name.
MEMBERS = {
    "attribute": ("object", "attribute"),
    "member_expression": ("object", "property"),
    "selector_expression": ("operand", "field"),
}
_STRINGS = frozenset(
    {"string", "template_string", "encapsed_string", "string_literal", "interpreted_string_literal"}
    | {"raw_string_literal", "delimited_symbol", "bare_string", "bare_symbol"}
)
_SYMBOLS = frozenset({"simple_symbol", "hash_key_symbol"})
_SUBSTITUTIONS = frozenset({"interpolation", "template_substitution"})
_PHP_HOLES = frozenset({"variable_name", "member_access_expression"})
_SUMS = frozenset({"binary_operator", "binary_expression", "binary", "concatenated_string"})
_TRANSPARENT = frozenset(
    {"parenthesized_expression", "await_expression", "await", "argument"}
    | {"as_expression", "satisfies_expression", "non_null_expression"}
)
_PAIRS = frozenset({"pair", "keyword_argument", "array_element_initializer", "element_value_pair"})
_MOST_STEPS = 200


class Invocation:
    """`receiver.name(arguments, key=value) { block }`. Ruby's trailing `key: value` pairs count as keywords."""

    def __init__(self, node: SgNode) -> None:
        self.node = node
        callee = node.field("function") or node.field("constructor") or node.field("method") or node.field("name")
        callee = callee and bare(callee)
        self.receiver = node.field("receiver") or node.field("object") or node.field("scope")
        if callee and (fields := MEMBERS.get(callee.kind())):
            self.receiver, callee = callee.field(fields[0]), callee.field(fields[1])
        self.name = callee.text() if callee else ""
        self.line = line_of(callee or node)
        """The line of the name, which in a chain of calls is not the line where the chain starts."""
        self.block = node.field("block")
        self.arguments: list[SgNode] = []
        self.keywords: dict[str, SgNode] = {}
        for argument in items(node.field("arguments")):
            if (pair := _pair(argument)) is None:
                self.arguments.append(bare(argument))
            else:
                self.keywords[pair[0]] = pair[1]

    def argument(self, position: int, keyword: str = "") -> SgNode | None:
        return self.arguments[position] if position < len(self.arguments) else self.keywords.get(keyword)

    def chain(self) -> list[Invocation]:
        """`a.b().c()` as the calls `b` and `c`."""
        calls = [self]
        while len(calls) < _MOST_STEPS and (before := as_invocation(calls[0].receiver)):
            calls.insert(0, before)
        return calls


def as_invocation(node: SgNode | None) -> Invocation | None:
    node = node and bare(node)
    return Invocation(node) if node and node.kind() in CALLS else None


def all_invocations(source: SourceFile) -> list[Invocation]:
    """Every call, an outer one before those that it holds."""
    kinds = _CALLS.get(source.language)
    return [*map(Invocation, source.root.find_all(any=[{"kind": kind} for kind in kinds]))] if kinds else []


def bare(node: SgNode) -> SgNode:
    """Without the brackets, `await` or cast around it."""
    while node.kind() in _TRANSPARENT and not node.field("name") and (inner := items(node)):
        node = inner[0]
    return node


def items(node: SgNode | None) -> list[SgNode]:
    """The members of a list, an array or an argument list."""
    members = [child for child in node.named_children() if "comment" not in child.kind()] if node else []
    # PHP wraps each plain member of an array.
    return [each.named_children()[0] if _is_lone_element(each) else each for each in members]


def pairs(node: SgNode | None) -> dict[str, SgNode]:
    """The entries of an object, a dictionary, a hash, a PHP array or an annotation's arguments."""
    return dict(filter(None, map(_pair, items(node))))


def literal(node: SgNode | None, constants: Mapping[str, str] = {}) -> str | None:
    """The text of a string or a symbol. A part that is computed reads as `{expression}`, unless it is a known constant.

    None if no part of it is text.
    """
    parts = pieces(node)
    if not any(isinstance(part, str) or part.text() in constants for part in parts):
        return None
    return "".join(part if isinstance(part, str) else _hole(part.text(), constants) for part in parts)


def pieces(node: SgNode | None) -> list[str | SgNode]:
    """A string, or a sum of them, as its runs of text and the expressions between. Nothing if it is absurdly long."""
    waiting = [node] if node else []
    found: list[str | SgNode] = []
    while waiting and len(found) + len(waiting) < _MOST_STEPS:
        part = bare(waiting.pop())
        kind, operator = part.kind(), part.field("operator")
        if kind in _SUMS and (operator is None or operator.text() in ("+", ".")):
            waiting += reversed(items(part))
        elif kind in _STRINGS:
            found += ["", *map(_piece, part.named_children())]
        else:
            found.append(part.text().strip(":") if kind in _SYMBOLS else part)
    return [] if waiting else found


def _piece(node: SgNode) -> str | SgNode:
    kind = node.kind()
    if kind in _SUBSTITUTIONS:
        return next(iter(items(node)), "")
    return node if kind in _PHP_HOLES else "" if kind in ("string_start", "string_end") else node.text()


def _hole(expression: str, constants: Mapping[str, str]) -> str:
    return constants[expression] if expression in constants else "{" + re.sub(r"[{}\s/$]", "", expression)[:80] + "}"


def _is_lone_element(node: SgNode) -> bool:
    return node.kind() == "array_element_initializer" and len(node.named_children()) == 1


def _pair(node: SgNode) -> tuple[str, SgNode] | None:
    is_named_argument = node.kind() == "argument" and node.field("name")
    if (node.kind() not in _PAIRS and not is_named_argument) or len(parts := items(node)) < 2:
        return None
    key = literal(parts[0])
    return parts[0].text() if key is None else key, bare(parts[-1])
