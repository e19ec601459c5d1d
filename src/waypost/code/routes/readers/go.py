"""Go's net/http, gin and chi. Echo and gorilla/mux use the same calls."""

from __future__ import annotations

import re

from waypost.code.invocations import Invocation, as_invocation, items
from waypost.code.routes.findings import ANY, IF_ROUTER, METHODS, SURE, UNLESS_MOUNTED, method_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

_MAKER = re.compile(r"gin\.(New|Default)|echo\.New|(chi|mux)\.New(Router|Mux)|http\.NewServeMux")
_VERBS = frozenset({*METHODS, *map(str.title, METHODS), "Any", "Connect", "Trace"})
_HANDLES = frozenset({"Handle", "HandleFunc", "Mount"})
_METHOD_FIRST = frozenset({"Method", "MethodFunc", "Match"})
_GROUPS = frozenset({"Group", "Route", "PathPrefix"})
_RETURN_RECEIVER = frozenset({"With", "Use", "Subrouter", "StrictSlash"})
_PATTERN = re.compile(r"(?:(?P<method>[A-Z]+|\$\{[\w.]*Method\w+\})\s+)?(?:[\w-]+\.[\w.-]+(?=/))?(?P<url>[/$].*|)")


def read(scope: Scope) -> None:
    is_plain_http = not re.search("/chi|/mux", scope.source.text)
    for call in scope.calls:
        callee = call.node.field("function")
        if callee and _MAKER.fullmatch(callee.text()):
            scope.found.routers[scope.symbol(call.node)] = ""
        elif call.name == "StripPrefix" and len(call.arguments) == 2:
            scope.found.routers[stripped := scope.symbol(call.node)] = ""
            _mount(scope, stripped, scope.template(call.arguments[0]).rstrip("/"), call.arguments[1], call.line)
        elif call.name in _RETURN_RECEIVER:
            scope.same(call, call.receiver)
        elif call.name in _GROUPS and call.receiver and call.arguments:
            _read_group(scope, call)
        elif call.name in _VERBS | _HANDLES | _METHOD_FIRST and call.receiver and len(call.arguments) > 1:
            _read_route(scope, call, is_plain_http)
        elif routers := scope.pass_routers(call):
            scope.same(call, routers[0])  # middleware gives back what it wraps


def _read_group(scope: Scope, call: Invocation) -> None:
    first, last = call.arguments[0], call.arguments[-1]
    takes_function = call.name == "Route" or first.kind() == "func_literal"
    prefix = "" if takes_function and len(call.arguments) == 1 else scope.template(first)
    if prefix[:1] not in ("", "/") and not scope.is_router(call.receiver):  # as in an ORM's `db.Group("name")`
        return
    scope.found.routers[group := scope.symbol(call.node)] = ""
    scope.found.mount(scope.symbol(call.receiver), prefix and f"/{prefix}", group, call.line)
    # chi's `Group(routes)` takes a function where gin's takes a prefix. Of a name, the other reading leads nowhere.
    if function := scope.symbol(last):
        parent = group if takes_function else scope.symbol(call.receiver)
        scope.found.mount(parent, "", f"{function}.0", call.line)


def _read_route(scope: Scope, call: Invocation, is_plain_http: bool) -> None:
    found, router, handler = scope.found, scope.symbol(call.receiver), call.arguments[-1]
    written, verbs = call.arguments[0], [call.name]
    if call.name in _METHOD_FIRST or (call.name == "Handle" and len(call.arguments) > 2):
        written, verbs = call.arguments[1], [each.text() for each in items(written.field("body")) or [written]]
    template, is_router = scope.template(written), scope.is_router(call.receiver)
    pattern = _PATTERN.fullmatch(template) or (_PATTERN.fullmatch(f"/{template}") if is_router else None)
    if pattern is None or handler.kind().endswith(("string_literal", "nil")) or not router:
        return
    scope.same(call, call.receiver)
    verbs = [pattern["method"].strip("${}")] if pattern["method"] else _chained_methods(call) or verbs
    methods, url = [*map(method_named, verbs)], pattern["url"] and f"/{pattern['url']}"
    if call.name == "Mount":
        _mount(scope, router, url, handler, call.line)
        found.add(router, [], f"{url}/*", call.line, scope.handler(handler), UNLESS_MOUNTED)
    elif call.name in _HANDLES:
        # net/http hands the whole path to an inner mux, and a last slash takes in everything below.
        is_subtree = url.endswith("/") and len(call.arguments) == 2 and is_plain_http
        if methods == [ANY]:
            _mount(scope, router, "", handler, call.line)
        url = f"{url}*" if is_subtree and url != "//" else url.removesuffix("{$}")
        found.add(router, methods, url, call.line, scope.handler(handler), UNLESS_MOUNTED)
    else:
        parent = call.node.parent()
        is_statement = parent is not None and parent.kind() == "expression_statement"
        is_plain = is_statement and (is_router or (call.name.isupper() and template.startswith("/")))
        url = "" if url == "//" and not call.name.isupper() else url  # chi serves a group's root without the slash too
        found.add(router, methods, url, call.line, scope.handler(handler), SURE if is_plain else IF_ROUTER)


def _mount(scope: Scope, parent: str, prefix: str, handler: SgNode, line: int) -> None:
    """The router may be what a call returns, or be wrapped by it."""
    scope.found.mount(parent, prefix, scope.symbol(handler), line)
    call = as_invocation(handler)
    if call and call.name != "StripPrefix" and len(call.arguments) == 1:
        _mount(scope, parent, prefix, call.arguments[0], line)


def _chained_methods(call: Invocation) -> list[str]:
    member = call.node.parent()
    after = as_invocation(member.parent()) if member and member.kind() == "selector_expression" else None
    return [each.text() for each in after.arguments] if after and after.name == "Methods" else []
