"""The requests that front-end code makes: fetch, axios, jQuery and wrappers that look like them."""

from __future__ import annotations

import re

from waypost.code.hits import window
from waypost.code.invocations import Invocation, as_invocation, bare, items, literal, pairs
from waypost.code.routes.findings import ANY, BASE, method_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

# A function that takes the URL as it is -> the method that it uses unless told another.
_BUILT_IN = {"fetch": "GET", "EventSource": "GET", "sendBeacon": "POST", "WebSocket": ANY, "open": ANY}
_GET_BY_DEFAULT = frozenset({"axios", "ajax", "ky", "$fetch", "ofetch", "useFetch", "useSWR", "getJSON"})
_VERB = re.compile(r"(?i)\$?(?:http|api)?(get|post|put|patch|delete|del|head|options)(?:json|request|data|form)?")
_WRAPPER = re.compile(r"(?i)fetch|request|ajax|axios|http|api|swr|client$|query$|mutation$")
# A word in a wrapper's name -> the methods that it may use.
_BY_WORD = {"delete": "DELETE", "post": "POST", "update": "POST PUT PATCH", "mutat": "POST PUT PATCH DELETE"}
_NO_CLIENT = re.compile(r"(?i)(map|cache|store|storage|params|headers|cookies?|routes|mock\w*|nock.*|rest)$")
_BASE_OPTIONS = ("baseURL", "baseUrl", "prefixUrl")
_DEEPEST_CHOICE = 5
_TEMPLATE_TAG = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|<%[^<>]*%>")


def read(scope: Scope) -> None:
    made = scope.source.root.find_all(kind="new_expression")
    for call in (*scope.calls, *map(Invocation, made)):
        if call.name in ("create", "extend", "createClient"):
            options = pairs(call.argument(0))
            if base := next(filter(None, map(options.get, _BASE_OPTIONS)), None):
                scope.found.texts[f"{scope.symbol(call.node)}.{BASE}"] = scope.template(base)
        elif call.arguments and not (call.receiver and _NO_CLIENT.search(call.receiver.text()[-40:])):
            _read_request(scope, call)


def _read_request(scope: Scope, call: Invocation) -> None:
    verb, (target, *rest) = _VERB.fullmatch(call.name), call.arguments
    if not (verb or call.name in _BUILT_IN or call.name in _GET_BY_DEFAULT or _WRAPPER.search(call.name[:60])):
        return
    method = method_named(verb[1]) if verb else ""
    if rest and method_named(literal(target) or "") != ANY:  # `xhr.open("GET", url)`
        method, target = method_named(target.text()), rest[0]
    elif call.name == "open":
        return
    if (request := as_invocation(target)) and request.name == "Request" and request.arguments:
        target, *rest = request.arguments
    target = scope.written(target) if scope.written(target).kind() == "object" else target
    options = target if target.kind() == "object" else scope.written(rest[-1]) if rest else None
    client, method = scope.symbol(call.receiver or call.node.field("function")), method or _methods(call, options)
    for each in _branches(scope, _entry(target, "url") if target.kind() == "object" else target):
        url = _TEMPLATE_TAG.sub("${}", scope.template(each))
        # `config.get("version")` is no request, though `http.get("version")` is.
        if "/" in url or (url != "${}" and (url.startswith("${") or (verb and _WRAPPER.search(client)))):
            text = window(scope.source.lines[call.line - 1][:2000])
            scope.found.requests.append((client, method, url, call.line, text, call.name not in _BUILT_IN))


def _branches(scope: Scope, node: SgNode | None, depth: int = 0) -> list[SgNode]:
    """`a ? b : c` may be either."""
    if node and depth < _DEEPEST_CHOICE and (choice := scope.written(node)).kind() == "ternary_expression":
        return [branch for each in items(choice)[1:] for branch in _branches(scope, bare(each), depth + 1)]
    return [node] if node else []


def _methods(call: Invocation, options: SgNode | None) -> str:
    if given := _entry(options, "method") or (_entry(options, "type") if call.name == "ajax" else None):
        choices = items(given)[1:] if given.kind() == "ternary_expression" else [given]
        return " ".join(method_named(each.text()) for each in choices)
    is_hidden = options and (options.kind() != "object" or any(e.kind() == "spread_element" for e in items(options)))
    if is_hidden and call.name in ("fetch", "axios"):
        return ANY
    if call.name in _BUILT_IN or call.name in _GET_BY_DEFAULT:
        return _BUILT_IN.get(call.name, "GET")
    return next((methods for word, methods in _BY_WORD.items() if word in call.name.lower()), ANY)


def _entry(node: SgNode | None, key: str) -> SgNode | None:
    if node is None or node.kind() != "object":
        return None
    return pairs(node).get(key) or next((each for each in node.named_children() if each.text() == key), None)
