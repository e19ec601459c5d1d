"""Flask and FastAPI, which both hang decorators on an application or a router."""

from __future__ import annotations

import re

from waypost.base.syntax import line_of
from waypost.code.invocations import Invocation, as_invocation, items
from waypost.code.routes.findings import IF_ROUTER, INHERITABLE, METHODS, SURE, UNLESS_MOUNTED, method_named
from waypost.code.routes.loops import unroll

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

_MAKER = re.compile(r"\w*(Flask|FastAPI|Router|Blueprint)|Quart|Starlette")
_VERBS = {method.lower(): method for method in METHODS} | {"websocket": "WEBSOCKET"}
_DECORATORS = {*_VERBS, "route", "api_route"}
_RULES = ("add_url_rule", "add_api_route", "add_route")


def read(scope: Scope) -> None:
    found = scope.found
    for call in scope.calls:
        prefix = call.keywords.get("url_prefix") or call.keywords.get("prefix")
        if _MAKER.fullmatch(call.name):
            found.routers[scope.symbol(call.node)] = _prefix(scope, prefix)
        elif call.name == "Api":  # Flask-RESTful
            found.routers[scope.symbol(call.node)] = _prefix(scope, prefix)
            found.mount(scope.symbol(call.argument(0, "app")), "", scope.symbol(call.node), call.line)
        elif call.name in ("register_blueprint", "include_router"):
            child = scope.symbol(call.argument(0, "router") or call.keywords.get("blueprint"))
            replaces = "url_prefix" in call.keywords
            found.mount(scope.symbol(call.receiver), _prefix(scope, prefix), child, call.line, replaces=replaces)
        elif call.name == "mount" and scope.is_router(call.receiver):
            parent, url, app = scope.symbol(call.receiver), _prefix(scope, call.argument(0)), call.argument(1, "app")
            found.mount(parent, url, scope.symbol(app), call.line)
            found.add(parent, [], f"{url}/*", call.line, scope.handler(app), UNLESS_MOUNTED)
        elif call.name == "add_resource" and call.arguments:
            for url_node in call.arguments[1:]:
                view = scope.symbol(call.arguments[0])
                found.mount(scope.symbol(call.receiver), _url(scope, url_node), view, call.line)
        elif call.name in _RULES:
            _read_rule(scope, call)
        elif (decorator := as_invocation(call.node.field("function"))) and decorator.name in _DECORATORS:
            _add(scope, decorator, scope.handler(call.argument(0)))
        else:
            scope.pass_routers(call)
    for function in scope.source.root.find_all(kind="function_definition", inside={"kind": "decorated_definition"}):
        name = function.field("name")
        for call in decorators(function):
            if name and call.name in _DECORATORS:
                _add(scope, call, (name.text(), scope.bindings.symbol_of(function)))
    unroll(scope)


def read_view_classes(scope: Scope) -> None:
    for node in scope.source.root.find_all(kind="class_definition"):
        view = scope.bindings.symbol_of(node)
        for name, method in methods_of(node).items():
            if name.upper() in METHODS:
                scope.found.add(view, [name.upper()], "", line_of(method), (f"{view}.{name}",) * 2, INHERITABLE)


def methods_of(class_: SgNode) -> dict[str, SgNode]:
    members = (each.field("definition") or each for each in items(class_.field("body")))
    return {name.text(): each for each in members if (name := each.field("name"))}


def decorators(function: SgNode) -> list[Invocation]:
    parent = function.parent()
    written = items(parent)[:-1] if parent and parent.kind() == "decorated_definition" else []
    return [call for each in written for inner in items(each) if (call := as_invocation(inner))]


def _read_rule(scope: Scope, call: Invocation) -> None:
    position, keyword = (2, "view_func") if call.name == "add_url_rule" else (1, "endpoint")
    view = call.argument(position, keyword)
    handler = scope.handler(view)
    if view and ".as_view(" in view.text() and "methods" not in call.keywords:
        router, url = scope.symbol(call.receiver), _url(scope, call.argument(0, "rule"))
        scope.found.mount(router, url, handler[1], call.line)
        scope.found.add(router, [], url, call.line, handler, UNLESS_MOUNTED)
    elif view:
        _add(scope, call, handler)


def _add(scope: Scope, call: Invocation, handler: tuple[str, str]) -> None:
    written = call.argument(0, "path") or call.keywords.get("rule")
    if written is None or not (router := scope.symbol(call.receiver)):
        return
    listed = call.keywords.get("methods")
    methods = [method_named(each.text()) for each in items(listed)] if listed else [_VERBS.get(call.name, "GET")]
    is_plain = scope.template(written)[:1] in ("", "/", "$") and (
        call.name == "route" or scope.is_router(call.receiver)
    )
    scope.found.add(router, methods, _url(scope, written), call.line, handler, SURE if is_plain else IF_ROUTER)


def _url(scope: Scope, node: SgNode | None) -> str:
    url = scope.template(node)
    if node and node.text().startswith(("f'", 'f"')):
        url = url.replace("{{", "{").replace("}}", "}")
    return url and f"/{url.removeprefix('/')}"


def _prefix(scope: Scope, node: SgNode | None) -> str:
    return "" if node and node.kind() == "none" else _url(scope, node).rstrip("/")
