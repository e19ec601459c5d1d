"""Django's URL lists, and the routers and view sets of Django REST framework."""

from __future__ import annotations

import re

from waypost.base.syntax import line_of
from waypost.code.invocations import Invocation, as_invocation, items, literal
from waypost.code.routes.findings import INHERITABLE, RESULT, UNLESS_MOUNTED, method_named
from waypost.code.routes.readers.flask import decorators, methods_of
from waypost.code.routes.regexes import pattern_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

_ENTRIES = ("path", "re_path", "url")
_HOLDS_ENTRIES = r"\b(path|re_path|url)\(|urlpatterns"
_STATEMENTS = [{"kind": kind} for kind in ("assignment", "augmented_assignment", "return_statement")]
_COLLECTIONS = ("list", "tuple", "binary_operator", "list_splat", "parenthesized_expression", "conditional_expression")
_DETAIL = "/<pk>"
# A view set's method -> its HTTP method and URL, and the mixin that supplies it.
_ACTIONS = {
    "list": ("GET", "", "List"),
    "create": ("POST", "", "Create"),
    "retrieve": ("GET", _DETAIL, "Retrieve"),
    "update": ("PUT", _DETAIL, "Update"),
    "partial_update": ("PATCH", _DETAIL, "Update"),
    "destroy": ("DELETE", _DETAIL, "Destroy"),
}
_SUPPLIED = {"ModelViewSet": [*_ACTIONS], "ReadOnlyModelViewSet": ["list", "retrieve"]} | {
    f"{mixin}ModelMixin": [name for name in _ACTIONS if _ACTIONS[name][2] == mixin] for *_, mixin in _ACTIONS.values()
}


def read(scope: Scope) -> None:
    for node in scope.source.root.find_all(any=_STATEMENTS, regex=_HOLDS_ENTRIES):  # type: ignore[arg-type]
        if node.kind() == "return_statement":
            _fill(scope, f"{scope.bindings.function_at(node)}.{RESULT}", next(iter(items(node)), None))
        else:
            _fill(scope, scope.symbol(node.field("left")), node.field("right"))
    for call in scope.calls:
        if call.name in ("append", "extend", "insert") and re.search(_HOLDS_ENTRIES, call.node.text()):
            _fill(scope, scope.symbol(call.receiver), call.arguments[-1] if call.arguments else None)


def read_rest_framework(scope: Scope) -> None:
    found = scope.found
    for call in scope.calls:
        if re.search("(Default|Simple)Router$", call.name):
            router = scope.symbol(call.node)
            found.routers[router], found.aliases[f"{router}.urls"] = "", router
        elif call.name == "register" and scope.is_router(call.receiver) and (prefix := call.argument(0, "prefix")):
            view_set, url = scope.symbol(call.argument(1, "viewset")), pattern_of(scope.template(prefix))
            found.mount(scope.symbol(call.receiver), url, view_set, call.line)
    for node in scope.source.root.find_all(kind="class_definition"):
        if re.search("ViewSet|Mixin", node.text()[:300].partition(":")[0], re.IGNORECASE):
            _read_view_set(scope, node)


def _fill(scope: Scope, owner: str, node: SgNode | None) -> None:
    """Put the entries that an expression holds under the list that it is given to."""
    if node is None or not owner:
        return
    call = as_invocation(node)
    if call and call.name in _ENTRIES and (call.receiver is None or call.receiver.text().endswith("urls")):
        _read_entry(scope, owner, call)
    elif node.kind() == "list_comprehension":
        _fill(scope, owner, node.field("body"))
    elif node.kind() in _COLLECTIONS or (call and call.name.endswith("_patterns")):
        for each in call.arguments if call else items(node):
            _fill(scope, owner, each)
    elif owner in scope.found.routers or re.search(r"(patterns|urls)\b|^@\d+$", owner):
        scope.found.routers[owner] = ""
        scope.found.mount(owner, "", scope.symbol(node), line_of(node))


def _read_entry(scope: Scope, owner: str, call: Invocation) -> None:
    found, view = scope.found, call.argument(1, "view")
    if view is None:
        return
    found.routers[owner] = ""
    url = scope.template(call.argument(0, "route") or call.keywords.get("regex"))
    url = url if call.name == "path" else pattern_of(url)
    inner = as_invocation(view)
    included = inner.argument(0, "arg") if inner and inner.name == "include" else None
    if included is None and view.kind() not in ("list", "tuple") and not view.text().endswith(".urls"):
        found.add(owner, [], url, call.line, scope.handler(view))
        return
    included = included or view
    if included.kind() == "tuple" and (parts := items(included)):  # the list, then its application's name
        included = parts[0]
    group, module = scope.symbol(call.node), literal(included) if included.kind() == "string" else None
    found.routers[group] = ""
    found.mount(owner, url, group, call.line)
    if included.kind() in _COLLECTIONS:
        _fill(scope, group, included)
        return
    target = found.imported(module) if module else scope.symbol(included)
    for child in (target, f"{target}.urlpatterns"):
        found.mount(group, "", child, call.line)
    found.add(group, [], "*", call.line, (module or included.text()[:60], ""), UNLESS_MOUNTED)


def _read_view_set(scope: Scope, node: SgNode) -> None:
    found, view_set = scope.found, scope.bindings.symbol_of(node)

    def add(methods: list[str], url: str, place: SgNode, name: str) -> None:
        found.add(view_set, methods, f"{url}/", line_of(place), (f"{view_set}.{name}",) * 2, INHERITABLE)

    for name, method in methods_of(node).items():
        if name in _ACTIONS:
            add([_ACTIONS[name][0]], _ACTIONS[name][1], method, name)
        for action in (call for call in decorators(method) if call.name == "action"):
            detail, verbs = action.keywords.get("detail"), items(action.keywords.get("methods"))
            url = _DETAIL if detail and detail.text() == "True" else ""
            url += "/" + pattern_of(literal(action.keywords.get("url_path")) or name)
            add([method_named(verb.text()) for verb in verbs] or ["GET"], url, action.node, name)
    for base in items(node.field("superclasses")):
        found.mount(view_set, "", scope.symbol(base), line_of(base))
        for name in _SUPPLIED.get(base.text().rpartition(".")[2], ()):
            add([_ACTIONS[name][0]], _ACTIONS[name][1], node, name)
