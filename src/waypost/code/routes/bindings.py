"""Which declaration a name means, in Python, JavaScript, TypeScript, Go and Java."""

from __future__ import annotations

from bisect import bisect_right

from waypost.base.record import Record
from waypost.base.syntax import ECMASCRIPT
from waypost.code.invocations import items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode


class _Syntax(Record):
    functions: str
    classes: str
    blocks: str
    assignments: str


_SCRIPT = _Syntax(
    "function_declaration function_expression arrow_function method_definition",
    "class_declaration class",
    "statement_block",
    "variable_declarator assignment_expression",
)
_SYNTAX = {
    "python": _Syntax("function_definition lambda", "class_definition", "", "assignment"),
    "javascript": _Syntax(
        _SCRIPT.functions, _SCRIPT.classes, _SCRIPT.blocks, f"{_SCRIPT.assignments} field_definition"
    ),
    "go": _Syntax(
        "function_declaration method_declaration func_literal",
        "type_spec",
        "block",
        "short_var_declaration assignment_statement var_spec const_spec field_declaration",
    ),
    "java": _Syntax("", "class_declaration interface_declaration", "block", "variable_declarator"),
} | dict.fromkeys(
    ECMASCRIPT[1:],
    _Syntax(
        _SCRIPT.functions,
        f"{_SCRIPT.classes} abstract_class_declaration enum_declaration",
        _SCRIPT.blocks,
        f"{_SCRIPT.assignments} public_field_definition enum_assignment",
    ),
)
_MODULE, _CLASS, _FUNCTION, _BLOCK = range(4)


class Binding(Record):
    symbol: str
    since: int = 0
    """Where in the text it takes effect."""
    value: SgNode | None = None
    type: SgNode | None = None


class _Frame(Record):
    kind: int
    symbol: str
    end: int
    outer: _Frame | None
    names: dict[str, list[Binding]] = {}


class Bindings:
    def __init__(self, language: str, root: SgNode) -> None:
        self._language = language
        self._frames = [_Frame(_MODULE, "", 1 << 62, None)]
        self._starts = [-1]
        self._symbols: dict[tuple[int, int], str] = {}
        self.public: list[Binding] = []
        """Those that another file can reach: at the top level, or in a class."""
        self.members: list[tuple[SgNode, SgNode]] = []
        """The two sides of each assignment such as `this.router = ...`."""
        syntax = _SYNTAX[language]
        frames = {_CLASS: syntax.classes, _FUNCTION: syntax.functions, _BLOCK: syntax.blocks}
        kinds = {name: kind for kind, names in frames.items() for name in names.split()}
        for node in root.find_all(any=[{"kind": kind} for kind in (*kinds, *syntax.assignments.split())]):
            if node.kind() in kinds:
                self._open(node, kinds[node.kind()])
            else:
                self._assign(node)

    @property
    def top_level(self) -> set[str]:
        return set(self._frames[0].names)

    def lookup(self, name: str, place: SgNode) -> Binding | None:
        at = place.range().start.index
        for nearness, frame in enumerate(self._around(at)):
            sees_class = self._language == "java" or (self._language == "python" and nearness == 0)
            if (found := frame.names.get(name)) and (frame.kind != _CLASS or sees_class):
                before = bisect_right(found, at, key=lambda each: each.since)
                if before or frame.kind != _BLOCK or self._language != "go":  # Go hoists nothing
                    return found[max(before - 1, 0)]
        return None

    def symbol_of(self, definition: SgNode) -> str:
        """Of a function or a class. For another node, nothing."""
        span = definition.range()
        return self._symbols.get((span.start.index, span.end.index), "")

    def function_at(self, place: SgNode) -> str:
        return self._enclosing(place, _FUNCTION)

    def class_at(self, place: SgNode) -> str:
        return self._enclosing(place, _CLASS)

    def _enclosing(self, place: SgNode, kind: int) -> str:
        return next((frame.symbol for frame in self._around(place.range().start.index) if frame.kind == kind), "")

    def _around(self, at: int) -> Iterator[_Frame]:
        frame: _Frame | None = self._frames[bisect_right(self._starts, at) - 1]
        while frame:
            if at < frame.end:
                yield frame
            frame = frame.outer

    def _open(self, node: SgNode, kind: int) -> None:
        span = node.range()
        outer = next(self._around(span.start.index))
        frame = _Frame(kind, f"@{span.start.index}-", span.end.index, outer)
        name, receiver = node.field("name"), node.field("receiver")
        if name and receiver and (owner := receiver.find(kind="type_identifier")):
            frame.symbol = f"{owner.text()}.{name.text()}"
            frame.names = {each: [Binding(owner.text())] for each, _ in _parameters(receiver)}
        elif name:
            frame.symbol = self._bind(outer, name.text(), 0).symbol
        if kind != _BLOCK:
            self._symbols[span.start.index, span.end.index] = frame.symbol
        parameters = _parameters(node.field("parameters") or node.field("parameter"))
        for position, (each, type_) in enumerate(pair for pair in parameters if pair[0] != "self"):
            frame.names[each] = [Binding(f"{frame.symbol}.{position}", type=type_)]
        self._frames.append(frame)
        self._starts.append(span.start.index)

    def _assign(self, node: SgNode) -> None:
        span = node.range()
        frame = next(self._around(span.start.index))
        targets = node.field_children("name") or _spread(node.field("left") or node.field("property"))
        values = _spread(node.field("value") or node.field("right"))
        for position, target in enumerate(targets):
            value = values[position] if position < len(values) else None
            if target.is_leaf():
                if value or self._language not in ECMASCRIPT or frame.kind != _BLOCK:
                    self._bind(frame, target.text(), span.end.index, value, node.field("type"))
            elif value:
                self.members.append((target, value))

    def _bind(
        self, frame: _Frame, name: str, since: int, value: SgNode | None = None, type_: SgNode | None = None
    ) -> Binding:
        earlier = frame.names.setdefault(name, [])
        # Python has no blocks, so a later assignment is as likely to be conditional as not.
        if earlier and self._language == "python":
            return earlier[0]
        is_public = frame.kind in (_MODULE, _CLASS)
        symbol = f"{frame.symbol}.{name}".lstrip(".") if is_public else f"{name}@{frame.end}-{len(earlier)}"
        earlier.append(Binding(symbol, since, value, type_))
        if is_public:
            self.public.append(earlier[-1])
        return earlier[-1]


def _spread(node: SgNode | None) -> list[SgNode]:
    return [] if node is None else items(node) if node.kind() == "expression_list" else [node]


def _parameters(node: SgNode | None) -> Iterator[tuple[str, SgNode | None]]:
    for each in [node] if node and node.kind() == "identifier" else items(node):
        names = each.field_children("name") or [each.field("pattern") or next(iter(items(each)), each)]
        yield from ((name.text(), each.field("type")) for name in names)
