"""Each place in one file where a name stands, and what the syntax says of it."""

from __future__ import annotations

import re

from waypost.base.syntax import is_component, parse
from waypost.code.definitions import CALLABLE
from waypost.code.hits import window
from waypost.code.imports import IMPORT_NODES, Import, imports_in
from waypost.code.refs.kinds import CALL, COMMENT, DEFINITION, IMPORT, KEY, LOCAL, STRING, TEXT, USE, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

_DEEPEST = 500
_LINES_WORTH_PRUNING = 60
_QUOTED = ("_content", "_fragment", "text", "regex_pattern", "raw_string", "nowdoc_string", "shebang", "hash_bang_line")
_FUNCTIONS = frozenset(
    {"function_definition", "lambda", "function_declaration", "function_expression", "arrow_function", "method"}
    | {"method_definition", "generator_function_declaration", "method_declaration", "func_literal", "function_item"}
    | {"closure_expression", "constructor_declaration", "lambda_expression", "singleton_method"}
    | {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
_ALL_CHILDREN_BIND = frozenset(
    {"parameters", "lambda_parameters", "formal_parameters", "method_parameters", "block_parameters", "pattern_list"}
    | {"typed_parameter", "list_splat_pattern", "dictionary_splat_pattern", "tuple_pattern", "as_pattern_target"}
    | {"array_pattern", "rest_pattern", "closure_parameters", "parameter_declaration", "catch_clause"}
)
# A node -> the field in which it binds a local name.
_BINDING_FIELDS = {
    **dict.fromkeys(("default_parameter", "typed_default_parameter", "named_expression"), "name"),
    **dict.fromkeys(("variable_declarator", "formal_parameter", "var_spec"), "name"),
    **dict.fromkeys(("assignment", "for_statement", "for_in_clause", "for_in_statement", "assignment_pattern"), "left"),
    **dict.fromkeys(("required_parameter", "optional_parameter", "parameter", "let_declaration"), "pattern"),
    "arrow_function": "parameter",
    "pair_pattern": "value",
    "init_declarator": "declarator",
}
_KEY_FIELDS = {"keyword_argument": "name", "pair": "key", "pair_pattern": "key", "property_signature": "name"}
_WITH_ARROWS = ("c", "cpp", "php")
"""Elsewhere, `->` leads to a return type or a lambda's body."""
_KEYS = frozenset({"field_identifier", "property_identifier", "hash_key_symbol"})
_RECEIVER = re.compile(r"(?:(?<![\w$.])([\w$]++(?:\.[\w$]++)*))?\s*(?<!\.)(\??\.|\??->|::)\s*$")
_CALLED = re.compile(r"""\s*(?:!|\?\.)?(?:(?:::)?<[\w\s,.<>\[\]|&*:?'"]*>)?\(""")


def occurrences(name: str, source: SourceFile) -> tuple[list[Row], list[Import]]:
    """The places, and those of the file's imports that can bear on them."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    if name not in source.text or not word.search(source.text):
        return [], []
    if source.language in ("", "markdown"):
        return [_row(source, *place, TEXT, "") for place in _places(word, source.text, 0, 0)], []
    root = parse(source.path, _pruned(source, name))
    imports = imports_in(source, root)
    rows = _classified(
        source, name, word, root, {line for local, _, origin, line in imports if name in (local, origin)}
    )
    if is_component(source.path):
        in_script = {row[:2] for row in rows}
        rows += [_row(source, *at, USE, "") for at in _places(word, source.text, 0, 0) if at not in in_script]
    heads = {name, "*", *(row[3].removesuffix("::").partition(".")[0] for row in rows)}
    return sorted(rows), [each for each in imports if each[0].partition(".")[0] in heads or each[2] == name]


def _classified(source: SourceFile, name: str, word: re.Pattern[str], root: SgNode, imported: set[int]) -> list[Row]:
    defined = {each.line for each in source.outline if each.name == name}
    import_nodes = IMPORT_NODES.get(source.language, ())
    is_global = f"global {name}" in source.text
    rows: list[Row] = []
    scopes_of: dict[int, list[int]] = {}
    binding: set[int] = set()
    for node, around in _leaves(root, name):
        kind, start = node.kind(), node.range().start
        quiet = COMMENT if "comment" in kind else STRING if kind.endswith(_QUOTED) or kind == "string" else ""
        for line, column in _places(word, node.text(), start.line, start.column):
            text = source.lines[line - 1]
            before = text[max(column - 100, 0) : column]
            receiver = _receiver(before if source.language in _WITH_ARROWS else before.replace("->", ""), node, around)
            if quiet:
                role = quiet
            elif line in defined:
                role = DEFINITION
                defined.remove(line)
            elif line in imported or any(each in import_nodes for each, _ in around):
                role = IMPORT
            else:
                role = CALL if _is_call(source, text, column, name, node, around) else USE
                scopes = [each.range().start.index for what, each in around if what in _FUNCTIONS and not receiver]
                scopes_of[len(rows)] = scopes
                if scopes and not is_global and _binds(node, around):
                    binding.add(scopes[-1])
            rows.append(_row(source, line, column, role, receiver))
    is_local = {at for at, scopes in scopes_of.items() if not binding.isdisjoint(scopes)}
    return [(*row[:3], LOCAL, *row[4:]) if at in is_local else row for at, row in enumerate(rows)]


def _leaves(root: SgNode, name: str) -> Iterator[tuple[SgNode, list[tuple[str, SgNode]]]]:
    """The smallest nodes that hold the name, in order, each with the kinds and nodes around it."""
    waiting, around = [(root, 0)], list[tuple[str, "SgNode"]]()
    while waiting:
        node, depth = waiting.pop()
        del around[depth:]
        kind = node.kind()
        is_whole = "comment" in kind or kind.endswith(_QUOTED) or depth > _DEEPEST
        inner = [] if is_whole else [child for child in node.children() if name in child.text()]
        if inner:
            around.append((kind, node))
            waiting += [(child, depth + 1) for child in reversed(inner)]
        else:
            yield node, around


def _pruned(source: SourceFile, name: str) -> str:
    """The text with empty lines for each function that does not hold the name. It is several times quicker to parse."""
    if len(source.lines) < _LINES_WORTH_PRUNING or is_component(source.path):
        return source.text
    lines, outline, done = source.lines.copy(), source.outline, 0
    starts, ends = {each.first for each in outline}, {each.last for each in outline}
    for each in outline:
        is_apart = each.first > done and each.last not in starts and each.first not in ends
        if each.kind in CALLABLE and is_apart:
            body = "\n".join(lines[each.line - 1 : each.last])
            is_balanced = all(body.count(pair[0]) == body.count(pair[1]) for pair in ("()", "{}", ("/*", "*/")))
            header = "\n".join(lines[each.first - 1 : each.line - 1])
            if is_balanced and name not in body and name not in header and header.count("/*") == header.count("*/"):
                lines[each.first - 1 : each.last] = [""] * (each.last + 1 - each.first)
                if source.language == "python":
                    lines[each.line - 1] = body[: len(body) - len(body.lstrip())] + "pass"
                done = each.last
    return "\n".join(lines)


def _places(word: re.Pattern[str], text: str, line: int, column: int) -> list[tuple[int, int]]:
    """The line and column of each match, in a text that starts at a line counted from 0."""
    places, counted_to = [], 0
    for found in word.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        newline = text.rfind("\n", 0, counted_to)
        places.append((line + 1, counted_to - newline - 1 if newline >= 0 else column + counted_to))
    return places


def _row(source: SourceFile, line: int, column: int, role: str, receiver: str) -> Row:
    owner = source.owner_at(line)
    return line, column, role, receiver, owner.qualified if owner else "", window(source.lines[line - 1], column)


def _receiver(before: str, node: SgNode, around: list[tuple[str, SgNode]]) -> str:
    """What stands before the dot: a dotted name, `?` for any other expression, a scope as `Cart::`, or nothing."""
    if before.rstrip().endswith((".", "->", "::")) and (found := _RECEIVER.search(before)):
        return f"{found[1] or ''}::" if found[2] == "::" else found[1] or "?"
    is_key = around and around[-1][0] in _KEY_FIELDS and _is_field(node, around[-1][1], _KEY_FIELDS[around[-1][0]])
    return KEY if is_key or node.kind() in _KEYS else ""


def _is_call(
    source: SourceFile, line: str, column: int, name: str, node: SgNode, around: list[tuple[str, SgNode]]
) -> bool:
    parent = around[-1][0] if around else ""
    if source.language == "ruby":
        return parent == "call" and _is_field(node, around[-1][1], "method")
    before, after = line[max(column - 4, 0) : column], line[column + len(name) : column + len(name) + 200]
    if parent in ("command_name", "decorator", "jsx_opening_element", "jsx_self_closing_element") or before == "new ":
        return True
    is_trailing_block = source.language in ("kotlin", "swift") and parent in ("call_expression", "navigation_suffix")
    return bool(_CALLED.match(after)) or (is_trailing_block and after.lstrip().startswith("{"))


def _binds(node: SgNode, around: list[tuple[str, SgNode]]) -> bool:
    kind, parent = around[-1]
    if kind == "expression_list" and around[-2][0] in ("short_var_declaration", "range_clause"):
        return _is_field(parent, around[-2][1], "left")
    if node.kind() != "identifier":
        return False
    return kind in _ALL_CHILDREN_BIND or (kind in _BINDING_FIELDS and _is_field(node, parent, _BINDING_FIELDS[kind]))


def _is_field(node: SgNode, parent: SgNode, field: str) -> bool:
    child = parent.field(field)
    return child is not None and child.range() == node.range()
