"""Finding the definitions in a file."""

from __future__ import annotations

import re
from functools import cache
from operator import attrgetter

from waypost.base.syntax import language_of, parse
from waypost.code.definitions import CALLABLE, VALUES, Definition, dotted
from waypost.code.grammars import BY_KEYWORD, BY_VALUE, FUNCTION_VALUES, GRAMMARS, WRAPPER, Shape
from waypost.code.skim import skimmed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ast_grep_py import SgNode

_DEEPEST = 40
_LONGEST_NAME = 200
_KEYWORDS = frozenset({"struct", "interface", "enum", "extension", "actor", "class"})
_LOCAL = frozenset({"variable", "declaration"})
_NAMING_CHILDREN = frozenset({"simple_identifier", "type_identifier", "variable_declaration", "name"})
_QUALIFIED = frozenset(
    {"qualified_identifier", "qualified_name", "scope_resolution", "member_expression", "dot_index_expression"}
    | {"method_index_expression", "destructor_name", "operator_name", "setter", "nested_identifier"}
)


def outline(path: str, text: str, root: SgNode | None = None) -> list[Definition]:
    """Every definition in order, the outer before the inner. A file without a grammar has none."""
    language = language_of(path, text)
    if language == "markdown":
        return _sections(text.split("\n"))
    if not language:
        return []
    grammar, lines = GRAMMARS[language], text.split("\n")
    found: list[Definition] = []
    around: list[tuple[Definition, int]] = []
    wrapper_line = wrapper_end = 0
    rest, read_off = (text, []) if root else skimmed(language, text)
    for node in (root or parse(path, rest)).find_all(_rule(language)):
        shape, span = grammar.shapes[node.kind()], node.range()
        end = span.end
        while around and around[-1][1] <= span.start.index:
            around.pop()
        outer = around[-1][0] if around else None
        if shape.kind == WRAPPER:
            wrapper_line, wrapper_end = span.start.line + 1, end.index
            continue
        if (outer and outer.kind in CALLABLE and shape.kind in _LOCAL) or len(around) > _DEEPEST:
            continue
        if not (named := _name_node(node, shape)):
            continue
        qualifier, _, name = dotted(named.text()[:_LONGEST_NAME].strip("'\"`")).rpartition(".")
        if not name or (outer and outer.kind in CALLABLE and _is_echo(node, language, name, outer)):
            continue
        owner = ".".join(filter(None, [outer.qualified if outer else "", _owner(node, language, qualifier)]))
        first = wrapper_line if 0 <= wrapper_end - end.index <= 1 else span.start.line + 1
        floor = max(found[-1].last if found and found[-1] is not outer else 0, outer.line if outer else 0)
        while first - 1 > floor and lines[first - 2].lstrip().startswith(grammar.lead_ins):
            first -= 1
        kind = _kind(node, shape, name, bool(owner) and not (outer and outer.kind in CALLABLE), outer)
        line = named.range().start.line + 1
        found.append(Definition(name, kind, owner, len(around), first, line, max(end.line + (end.column > 0), line)))
        if kind not in VALUES or found[-1].last > line:
            around.append((found[-1], end.index))
    return sorted(found + read_off, key=attrgetter("line")) if read_off else found


@cache
def _rule(language: str) -> Any:
    shapes = GRAMMARS[language].shapes
    return {"rule": {"any": [{"kind": kind, **shape.only} for kind, shape in shapes.items()]}}


def _is_echo(node: SgNode, language: str, name: str, outer: Definition) -> bool:
    """It only looks like an inner function: `exports.run = function run() {}`, or a C macro as `for_each(x) {}`."""
    kind = node.kind()
    return (kind == "function_expression" and name == outer.name) or (kind, language) == ("function_definition", "c")


def _name_node(node: SgNode, shape: Shape) -> SgNode | None:
    if shape.name:
        named = node.field(shape.name)
    else:
        named = next((child for child in node.named_children() if child.kind() in _NAMING_CHILDREN), None)
    # C wraps a name in its pointers and parameters, and other grammars in its type arguments.
    while named and not named.is_leaf() and named.kind() not in _QUALIFIED:
        inner = named.field("declarator") or named.field("name") or next(iter(named.named_children()), None)
        if inner is None:
            break
        named = inner
    return named


def _owner(node: SgNode, language: str, qualifier: str) -> str:
    """An owner that the definition names itself, as a Go receiver or `Cart::total` does."""
    if language == "go" and (receiver := node.field("receiver")) and (named := receiver.find(kind="type_identifier")):
        return named.text()
    return qualifier and re.sub(r"^(module|exports|this)\b\.?(exports\b\.?)?|<.*>|\s", "", qualifier)


def _kind(node: SgNode, shape: Shape, name: str, is_member: bool, outer: Definition | None) -> str:
    kind = shape.kind
    if kind == BY_KEYWORD:
        words = (child.kind().removesuffix("_type") for child in node.children())
        return next((word for word in words if word in _KEYWORDS), "type")
    if kind == BY_VALUE:
        value = node.field("value") or node.field("right")
        given = value.kind() if value else ""
        kind = "function" if given in FUNCTION_VALUES else "class" if given == "class" else "variable"
    elif kind == "declaration":
        declarator = node.field("declarator")
        kind = "prototype" if declarator and re.match(r"[^=(]*\w\s*\((?!\s*\*)", declarator.text()) else "variable"
    if kind == "function" and is_member and not (outer and outer.kind == "module" and node.kind() != "method"):
        return "method"
    return "constant" if kind == "variable" and name.isupper() else kind


def _sections(lines: list[str]) -> list[Definition]:
    """A Markdown file's headings. Its grammar is many times slower than this, and finds no more."""
    found: list[Definition] = []
    around: list[tuple[Definition, int]] = []
    fenced = False
    for number, line in enumerate(lines, 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        level, title = len(line) - len(line.lstrip("#")), line.lstrip("#")
        if 0 < level <= 6 and title.startswith(" ") and title.strip() and not fenced:
            while around and around[-1][1] >= level:
                around.pop()[0].last = number - 1
            last = len(lines) - (not lines[-1])
            found.append(Definition(title.strip()[:_LONGEST_NAME], "section", "", len(around), number, number, last))
            around.append((found[-1], level))
    return found
