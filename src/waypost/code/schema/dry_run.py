"""The calls that Python, Ruby or PHP would make, worked out from the syntax tree. Nothing is executed.

It follows variables, loops over lists that are written out, blocks, and the file's own functions. It takes every branch
of a condition, since a migration's conditions mostly ask whether its work is already done.
"""

from __future__ import annotations

import re
from collections import ChainMap
from functools import cached_property

from waypost.base.syntax import line_of
from waypost.code.invocations import Invocation, bare, items, literal, pairs
from waypost.code.schema.changes import Change, unclear
from waypost.code.schema.values import UNKNOWN, Attribute, Call, Class, Closure, Name, Value, listed, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

    Scope = ChainMap[str, Value]

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "none": None, "nil": None, "null": None}
_OWN = ("self", "this", "static")
_KEEP_THEIR_RECEIVER = ("freeze", "to_s", "to_sym", "squish", "strip", "strip_heredoc", "format")
_SPARE_STEPS = 50_000
_LONGEST_NUMBER = 20


class _TooLong(Exception):
    pass


class DryRun:
    def __init__(self, source: SourceFile, *entries: str) -> None:
        """Go through the file, and then through the first of these functions that it has."""
        self.calls: list[Call] = []
        self.classes: list[Class] = []
        self.variables: Scope = ChainMap()
        self.doubts: list[Change] = []
        self._source = source
        self._functions: dict[str, SgNode] = {}
        self._running: set[str] = set()
        self._steps_left = _SPARE_STEPS + len(source.text)
        # The parser mends a small fault by supposing a token, which then has no text.
        suspects = source.root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
        for error in [each for each in suspects if each.kind() == "ERROR" or not each.is_named()][:1]:
            self.doubts.append(unclear(line_of(error), "a syntax error"))
        try:
            self._value(source.root, self.variables)
            for entry in [name for name in entries if name in self._functions][:1]:
                self._enter(entry, [], {})
        except (_TooLong, RecursionError):
            self.doubts.append(unclear(1, "code that nests or repeats too much to follow"))

    def _value(self, node: SgNode | None, scope: Scope) -> Value:
        if node is None:
            return None
        self._spend(1)
        node = bare(node)
        if handle := _HANDLERS.get(node.kind()):
            return handle(self, node, scope)
        values = [self._value(child, scope) for child in items(node)]
        return values[-1] if values and node.kind() in ("expression_statement", "body_statement") else UNKNOWN

    def _values(self, nodes: list[SgNode], scope: Scope) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            is_spread = node.kind() in ("list_splat", "splat_argument", "variadic_unpacking")
            values += (
                listed(self._value(items(node)[0], scope)) if is_spread and items(node) else [self._value(node, scope)]
            )
        self._spend(len(values))
        return values

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise _TooLong

    def _skip(self, node: SgNode, scope: Scope) -> Value:
        return UNKNOWN

    def _closure(self, node: SgNode, scope: Scope) -> Value:
        return Closure(node, scope)

    def _name(self, node: SgNode, scope: Scope) -> Value:
        name = _variable(node.text())
        if name in scope:
            return scope[name]
        if self._source.language == "ruby" and name in self._functions:
            return self._enter(name, [], {})
        return _CONSTANTS.get(name.lower(), Name(name))

    def _number(self, node: SgNode, scope: Scope) -> Value:
        return int(text) if (text := node.text()).isdecimal() and len(text) < _LONGEST_NUMBER else UNKNOWN

    def _string(self, node: SgNode, scope: Scope) -> Value:
        if node.kind() == "heredoc_beginning":
            text: str | None = self._heredocs.get(node.range().start.index, "").replace("#{", "{")
        elif node.kind() in ("heredoc", "nowdoc"):
            text = node.text().partition("\n")[2].rpartition("\n")[0]
        else:
            text = literal(node)
        if text is None:
            return UNKNOWN

        def filled(hole: re.Match[str]) -> str:
            value = scope.get(_variable(hole[1]))
            self._spend(len(value) // 10 if isinstance(value, str) else 0)
            return value if isinstance(value, str) else hole[0]

        self._spend(len(text) // 10)
        text = re.sub(r"\\([nt\n'\"])", lambda escape: escape[1] if escape[1] in "'\"" else " ", text)
        return re.sub(r"\{([\w$>:.@-]++)\}", filled, text)

    @cached_property
    def _heredocs(self) -> dict[int, str]:
        """Ruby's bodies stand apart from their openings, in the same order."""
        openings, bodies = (self._source.root.find_all(kind=kind) for kind in ("heredoc_beginning", "heredoc_body"))
        found = zip(openings, bodies, strict=False)
        return {opening.range().start.index: body.text().rpartition("\n")[0] for opening, body in found}

    def _sum(self, node: SgNode, scope: Scope) -> Value:
        parts, operator = self._values(items(node), scope), node.field("operator")
        self._spend(sum(len(part) for part in parts if isinstance(part, str | list)) // 10)
        if operator and operator.text() not in ("+", "."):
            return parts[0] if operator.text() == "%" and isinstance(parts[0], str) else UNKNOWN
        if any(isinstance(part, list) for part in parts):
            return [each for part in parts for each in listed(part)]
        return "".join(map(text_of, parts)) if any(isinstance(part, str) for part in parts) else UNKNOWN

    def _collection(self, node: SgNode, scope: Scope) -> Value:
        entries = pairs(node)
        if entries or node.kind() in ("dictionary", "hash"):
            return {key: self._value(each, scope) for key, each in entries.items()}
        return self._values(items(node), scope)

    def _assignment(self, node: SgNode, scope: Scope) -> Value:
        parts = items(node)
        is_bare_annotation = node.kind() == "assignment" and not node.field("right")
        value = None if is_bare_annotation or len(parts) < 2 else self._value(parts[-1], scope)
        if parts:
            self._bind(parts[0], value, scope)
        return value

    def _increase(self, node: SgNode, scope: Scope) -> Value:
        name, more = _variable(items(node)[0].text()), self._value(node.field("right"), scope)
        before = scope.get(name)
        self._spend(len(before) // 10 if isinstance(before, list) else 0)
        scope[name] = before + listed(more) if isinstance(before, list) else UNKNOWN
        return UNKNOWN

    def _bind(self, target: SgNode, value: Value, scope: Scope) -> None:
        if target.kind() in ("pattern_list", "tuple_pattern", "pair", "list_literal"):
            values = value if isinstance(value, list) else []
            for at, each in enumerate(items(target)):
                self._bind(each, values[at] if at < len(values) else UNKNOWN, scope)
        else:
            scope[_variable(target.text())] = value

    def _alias(self, node: SgNode, scope: Scope) -> Value:
        self._bind(items(node)[-1], self._value(items(node)[0], scope), scope)
        return UNKNOWN

    def _loop(self, node: SgNode, scope: Scope) -> Value:
        parts = items(node)
        if len(parts) > 2:
            target, over = (parts[1], parts[0]) if node.kind() == "foreach_statement" else parts[:2]
            for member in _members(self._value(over, scope), with_keys=target.kind() == "pair"):
                self._bind(target, member, scope)
                self._value(node.field("body"), scope)
        return UNKNOWN

    def _return(self, node: SgNode, scope: Scope) -> Value:
        scope["return"] = next(iter(self._values(items(node), scope)), None)
        return UNKNOWN

    def _function(self, node: SgNode, scope: Scope) -> Value:
        if name := node.field("name"):
            self._functions[name.text()] = node
        return UNKNOWN

    def _class(self, node: SgNode, outer: Scope) -> Value:
        name, parents = node.field("name"), node.field("superclasses")
        bases = [each.text().partition("[")[0] for each in items(parents) if each.kind() != "keyword_argument"]
        keywords = {key: self._value(each, outer) for key, each in pairs(parents).items()}
        found, scope = Class(name.text() if name else "", line_of(node), bases, keywords), outer.new_child()
        for statement in items(node.field("body")):
            part = items(statement)[0] if statement.kind() == "expression_statement" else statement
            method = part.field("definition") if "declared_attr" in part.text()[:200].partition("def ")[0] else None
            if method and (label := method.field("name")):
                found.attributes[label.text()] = Attribute(line_of(label), self._run(method, [], {}, scope))
            elif part.kind() == "class_definition":
                self._class(part, scope)
                inner = self.classes.pop()
                found.attributes |= {f"{inner.name}.{key}": each for key, each in inner.attributes.items()}
            elif part.kind() not in ("function_definition", "decorated_definition"):
                self._value(part, scope)
                if (left := part.field("left")) and (key := left.text()) in scope:
                    annotation = part.field("type")
                    found.attributes[key] = Attribute(
                        line_of(part), scope[key], annotation.text() if annotation else ""
                    )
        self.classes.append(found)
        return UNKNOWN

    def _call(self, node: SgNode, scope: Scope) -> Value:
        written = Invocation(node)
        receiver = self._value(written.receiver, scope)
        arguments = self._values(written.arguments, scope)
        closures = [
            each for each in (*arguments, written.block and Closure(written.block, scope)) if isinstance(each, Closure)
        ]
        keywords = {key: self._value(each, scope) for key, each in written.keywords.items()}
        is_own = written.receiver is None or (isinstance(receiver, Name) and receiver.dotted in _OWN)
        if is_own and isinstance(held := scope.get(_variable(written.name)), Closure):
            return self._run(held.node, arguments, keywords, held.scope)
        if is_own and written.name in self._functions and not written.block:
            return self._enter(written.name, arguments, keywords)
        if isinstance(receiver, str | list | dict) and written.name in _KEEP_THEIR_RECEIVER:
            return receiver
        if isinstance(receiver, dict) and written.name == "items":
            return _members(receiver, with_keys=True)
        call = Call(written.name, written.line, receiver, arguments, keywords, bool(closures))
        self.calls.append(call)
        if isinstance(receiver, Call):
            receiver.followers[call.name] = call
        for closure in closures if call.name not in ("down", "revert") else ():
            is_loop = call.name in ("each", "each_pair")
            for member in _members(receiver, with_keys=True) if is_loop else [call]:
                takes_several = is_loop and len(items(closure.node.field("parameters"))) > 1
                self._run(closure.node, listed(member) if takes_several else [member], {}, closure.scope)
        return call

    def _enter(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if name in self._running:
            return UNKNOWN
        self._running.add(name)
        value = self._run(self._functions[name], arguments, keywords, self.variables)
        self._running.remove(name)
        return value

    def _run(self, function: SgNode, arguments: list[Value], keywords: dict[str, Value], outer: Scope) -> Value:
        scope = outer.new_child()
        for at, parameter in enumerate(items(function.field("parameters"))):
            name = _variable((parameter.field("name") or next(iter(items(parameter)), parameter)).text())
            default = parameter.field("value") or parameter.field("default_value")
            unset = self._value(default, scope) if default else UNKNOWN
            scope[name] = arguments[at] if at < len(arguments) else keywords.get(name, unset)
        last = self._value(function.field("body"), scope)
        return scope.maps[0].get("return", last)


def _variable(written: str) -> str:
    """`$this->table`, `self::TABLE` and `@table` are taken for plain variables."""
    return re.sub(r"^(\$?this->|(self|static)::)?[$@]?", "", written)


def _members(value: Value, *, with_keys: bool) -> list[Value]:
    """A loop over something unknown is gone through once, so that what it changes gets a warning."""
    if isinstance(value, dict):
        return [[key, each] if with_keys else each for key, each in value.items()]
    return value if isinstance(value, list) else [UNKNOWN]


_HANDLERS: dict[str, Callable[[DryRun, SgNode, Scope], Value]] = {
    kind: handle
    for handle, kinds in {
        DryRun._call: "call function_call_expression member_call_expression scoped_call_expression",
        DryRun._name: "identifier attribute constant scope_resolution instance_variable variable_name name "
        "qualified_name relative_scope member_access_expression class_constant_access_expression "
        "true false none nil null boolean",
        DryRun._closure: "anonymous_function arrow_function",
        DryRun._number: "integer",
        DryRun._string: "string encapsed_string simple_symbol delimited_symbol bare_string bare_symbol "
        "heredoc nowdoc heredoc_beginning",
        DryRun._sum: "binary_operator binary binary_expression concatenated_string chained_string",
        DryRun._collection: "list tuple set dictionary array string_array symbol_array hash array_creation_expression",
        DryRun._assignment: "assignment assignment_expression const_element property_element",
        DryRun._increase: "augmented_assignment",
        DryRun._alias: "as_pattern",
        DryRun._loop: "for_statement foreach_statement",
        DryRun._return: "return_statement",
        DryRun._function: "function_definition method singleton_method method_declaration",
        DryRun._class: "class_definition",
        DryRun._skip: "lambda except_clause rescue catch_clause heredoc_body import_statement import_from_statement",
    }.items()
    for kind in kinds.split()
}
