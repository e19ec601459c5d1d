"""Turning a file's expressions into symbols and templates, and noting what each name that they use stands for."""

from __future__ import annotations

import re

from waypost.base.budget import one_line
from waypost.base.syntax import ECMASCRIPT
from waypost.code.imports import DEFAULT, imports_in
from waypost.code.invocations import CALLS, MEMBERS, Invocation, all_invocations, as_invocation, bare, items, literal
from waypost.code.invocations import pieces as pieces_of
from waypost.code.routes.bindings import Binding, Bindings
from waypost.code.routes.findings import HOLE, RESULT, Findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

_MEMBERS = MEMBERS | {"qualified_type": ("package", "name"), "field_access": ("object", "field")}
_NAMES = frozenset({"identifier", "type_identifier", "package_identifier", "shorthand_property_identifier"})
# A node that stands for one of its children -> which.
_STANDS_FOR = dict.fromkeys(
    ("unary_expression", "pointer_type", "composite_literal", "type_annotation", "type", "generic_type"), 0
) | {"expression_list": 0, "assignment_expression": -1, "list_splat": 0, "spread_element": 0}
_ROUTER_TYPE = re.compile(
    r"[:*\s]*((\w+\.)?(FastifyInstance|Express|Router|FastAPI|APIRouter|Flask|Blueprint)|express\.Application"
    r"|gin\.(Engine|RouterGroup|IRouter|IRoutes)|chi\.Mux|http\.ServeMux)\b"
)
_ROUTER_NAME = re.compile(r"(?i)(app|router|routes?|server|fastify|instance|mux|engine|group|blueprint|bp)$")
_FORMATTERS = frozenset({"Sprintf", "format"})
_PASS_TEXT_ON = frozenset({"URL", "Request", "baseUrl", "encodeURI", "_", "gettext_lazy"})
_LONGEST_HANDLER = 60
_MOST_STEPS = 50


class Scope:
    def __init__(self, source: SourceFile, found: Findings) -> None:
        self.source = source
        self.found = found
        self.bindings = Bindings(source.language, source.root)
        self.calls = all_invocations(source)[::-1]
        """Inner calls come first, so that a router is known before its uses in the same chain."""
        self.calls.sort(key=lambda call: call.node.range().end.index)
        self._noted: set[str] = set()
        self._passed_on: dict[str, str] = {}
        self._note_names()

    def symbol(self, node: SgNode | None) -> str:
        """Nothing for a value that cannot be followed."""
        if node is None:
            return ""
        node = bare(node)
        kind = node.kind()
        if kind in ("this", "identifier") and node.text() in ("this", "self"):
            return self.bindings.class_at(node) or node.text()
        if kind in _NAMES:
            binding = self.bindings.lookup(node.text(), node)
            return self._note(binding) if binding else node.text()
        if kind in _MEMBERS:
            owner, name = map(node.field, _MEMBERS[kind])
            return f"{base}.{name.text()}" if name and (base := self.symbol(owner)) else ""
        if kind in _STANDS_FOR and (inner := items(node)):
            return self.symbol(inner[_STANDS_FOR[kind]])
        return self._result(node) if kind in CALLS else self.bindings.symbol_of(node)

    def named(self, value: SgNode) -> str:
        """A symbol for any value, strings and objects too."""
        self._define(symbol := f"value@{value.range().start.index}", value)
        return symbol

    def written(self, node: SgNode) -> SgNode:
        """What a variable was given, if it is one."""
        binding = self.bindings.lookup(node.text(), node) if node.kind() == "identifier" else None
        return bare(binding.value) if binding and binding.value else node

    def template(self, node: SgNode | None) -> str:
        """Of a string, or of what may be one."""
        return "".join(self._part(part) for part in pieces_of(node))

    def handler(self, node: SgNode | None) -> tuple[str, str]:
        """As written, and as a symbol. Wrappers such as `login_required(view)` are taken off."""
        while call := as_invocation(node):
            last = call.arguments[-1] if call.arguments else None
            if call.name in ("as_view", "bind"):
                node = call.receiver
            elif last and self.symbol(last) and all(literal(each) is None for each in call.arguments):
                node = last
            else:
                node = call.node.field("function")
                break
        if node is None or self.bindings.symbol_of(node):
            return "", ""
        return one_line(node.text()[:1000], _LONGEST_HANDLER), self.symbol(node)

    def same(self, call: Invocation, value: SgNode | None) -> None:
        """Note that a call gives back this value."""
        if symbol := self.symbol(value):
            result = self.symbol(call.node)
            # Straight to the start of a chain, which may be longer than aliases are followed.
            self.found.aliases[result] = self._passed_on[result] = self._passed_on.get(symbol, symbol)

    def is_router(self, node: SgNode | None) -> bool:
        """As far as this file tells: it is made or typed as one, or named like one."""
        symbol = self.symbol(node)
        for _ in range(_MOST_STEPS):
            if symbol in self.found.routers:
                return True
            symbol = self.found.aliases.get(symbol, "")
        return bool(node and node.kind() not in CALLS and _ROUTER_NAME.search(node.text()[-20:]))

    def pass_routers(self, call: Invocation) -> list[SgNode]:
        """`register(api)` puts the routes that `register` adds to its parameter under `api`. Gives those arguments."""
        routers = [(at, each) for at, each in enumerate(call.arguments) if self.is_router(each)]
        if routers and (callee := self.symbol(call.node.field("function"))):
            for position, each in routers:
                self.found.mount(self.symbol(each), "", f"{callee}.{position}", call.line)
        return [each for _, each in routers]

    def _part(self, part: str | SgNode) -> str:
        if isinstance(part, str):
            return part
        call = as_invocation(part)
        if call and call.name in _PASS_TEXT_ON and call.arguments:
            return self.template(call.arguments[0])
        if call and call.name in _FORMATTERS:
            pattern, *values = call.arguments if call.name == "Sprintf" else [call.receiver, *call.arguments]
            texts = map(self.template, values)
            return re.sub(r"%[sdv]|\{\}", lambda _: next(texts, "${}"), literal(pattern) or "${}")
        operator = part.field("operator")
        if operator and operator.text() in ("||", "??", "or"):  # a setting, then its default
            return self.template(part.field("right"))
        return f"${{{self.symbol(part)}}}"

    def _result(self, node: SgNode) -> str:
        symbol, callee = f"@{node.range().end.index}", node.field("function") or node.field("constructor")
        if callee and callee.is_leaf() and callee.text() in ("require", "import"):
            return self.found.imported(literal(Invocation(node).argument(0)) or "")
        if symbol not in self._noted:
            self._noted.add(symbol)
            if function := self.symbol(callee):
                self.found.aliases[symbol] = f"{function}.{RESULT}"
        return symbol

    def _note(self, binding: Binding) -> str:
        if binding.symbol not in self._noted and (binding.value or binding.type):
            self._noted.add(binding.symbol)
            if binding.value:
                self._define(binding.symbol, binding.value)
            elif binding.type and _ROUTER_TYPE.match(binding.type.text()):
                self.found.routers[binding.symbol] = ""
            elif type_ := self.symbol(binding.type):
                self.found.aliases[binding.symbol] = f"{type_}.{RESULT}"
        return binding.symbol

    def _define(self, symbol: str, value: SgNode) -> None:
        value = bare(value)
        if value.kind() == "object":
            for each in items(value):
                key = each.field("key") or each.field("name") or each
                if key.is_leaf():
                    self._define(f"{symbol}.{key.text()}", each.field("value") or each)
        elif not (other := HOLE.fullmatch(template := self.template(value))):
            self.found.texts[symbol] = template[:1000]
        elif other[1] not in ("", symbol):
            self.found.aliases[symbol] = other[1]

    def _note_names(self) -> None:
        """Everything that another file may ask this one about."""
        found, is_script = self.found, self.source.language in ECMASCRIPT
        for local, module, name, _ in imports_in(self.source):
            if local == "*":
                found.star_imports.append(module)
            elif module:
                found.imports[local] = (module, name)
            elif local != name:
                found.aliases[local] = name
        for binding in self.bindings.public:
            self._note(binding)
        for target, value in self.bindings.members:
            symbol = self.symbol(target)
            if symbol in found.texts:  # it changes, so it is no constant
                found.texts[symbol] = f"${{{symbol}}}"
            elif symbol:
                self._define(re.sub(r"^(module\.)?exports\b\.?", "", symbol) or DEFAULT, value)
        for node in items(self.source.root) if is_script else ():
            if node.kind() == "export_statement" and (default := node.field("value")):
                self._define(DEFAULT, default)
        for node in self.source.root.find_all(kind="return_statement"):
            for value in items(node):
                self._define(f"{self.bindings.function_at(node)}.{RESULT}", value)
        for node in self.source.root.find_all(kind="arrow_function") if is_script else ():
            if body := node.field("body"):
                self._define(f"{self.bindings.symbol_of(node)}.{RESULT}", body)
        named = (symbol.partition(".")[0] for symbol in (*found.aliases, *found.texts, *found.imports))
        found.names = self.bindings.top_level | {name for name in named if "@" not in name}
