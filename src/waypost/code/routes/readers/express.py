"""Express and Fastify."""

from __future__ import annotations

import posixpath
import re

from waypost.code.imports import DEFAULT
from waypost.code.invocations import Invocation, as_invocation, items, literal, pairs
from waypost.code.routes.findings import IF_ROUTER, METHODS, SURE, method_named, rooted
from waypost.code.routes.loops import unroll
from waypost.code.routes.regexes import pattern_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

_MAKERS = frozenset({"express", "Router", "fastify", "Fastify", "require('express')", "require('fastify')"})
_VERBS = frozenset({*map(str.lower, METHODS), "all"})
_RETURN_RECEIVER = _VERBS | {"use", "register", "route", "withTypeProvider", "addHook"}
_RETURN_ARGUMENT = frozenset({"fp", "fastifyPlugin"})
_NAMED_ROUTER = re.compile(r"(?i)[\w$.]*(app|router|fastify)\s*\.\w+\s*[(<]")
_DATA = frozenset({"object", "string", "template_string", "number", "true", "false", "null"})


def read(scope: Scope) -> None:
    single_paths: set[str] = set()
    for call in scope.calls:
        if call.name.replace('"', "'") in _MAKERS:
            scope.found.routers[scope.symbol(call.node)] = ""
        elif call.name in _RETURN_ARGUMENT:
            scope.same(call, call.argument(0))
        elif call.name not in _RETURN_RECEIVER or not (router := scope.symbol(call.receiver)):
            scope.pass_routers(call)
        elif call.name == "route" and (urls := _urls(scope, call.argument(0))):
            single_paths.add(child := scope.symbol(call.node))
            scope.found.aliases.pop(child, None)
            for url in urls:
                scope.found.mount(router, url, child, call.line)
        else:
            scope.same(call, call.receiver)
            if not single_paths.isdisjoint((router, scope.found.aliases.get(router))):
                _add(scope, call, [call.name], [""], call.arguments[-1] if call.arguments else None)
            elif call.name in _READERS:
                _READERS[call.name](scope, router, call)
            elif call.name in _VERBS and len(call.arguments) > 1:
                last = call.arguments[-1]
                _add(scope, call, [call.name], _urls(scope, call.arguments[0]), pairs(last).get("handler", last))
    unroll(scope)


def _add(scope: Scope, call: Invocation, verbs: list[str], urls: list[str], handler: SgNode | None) -> None:
    if handler is None or handler.kind() in _DATA:
        return
    if handler.kind() == "array" and (chain := items(handler)):
        handler = chain[-1]
    # A name alone proves little: `instance.post("/users", user)` is a request.
    is_function = bool(scope.bindings.symbol_of(handler))
    is_named = _NAMED_ROUTER.match(call.node.text()[:200])
    counts = SURE if is_named or (is_function and scope.is_router(call.receiver)) else IF_ROUTER
    for url in urls:
        methods = [*map(method_named, verbs)]
        scope.found.add(scope.symbol(call.receiver), methods, url, call.line, scope.handler(handler), counts)


def _read_use(scope: Scope, router: str, call: Invocation) -> None:
    first = call.argument(0)
    # In `use(auth, users)` the first is middleware, so a name is a prefix only where it is a string or looks constant.
    is_prefix = first is not None and (
        first.kind() in ("array", "regex", "string", "template_string", "binary_expression")
        or scope.symbol(first) in scope.found.texts
        or bool(re.search(r"(?i:prefix|path|url|base|root)$|\b[A-Z_\d]{2,}$", first.text()[-40:]))
    )
    for prefix in _urls(scope, first) if is_prefix else [""]:
        for each in call.arguments[is_prefix:]:
            for child in items(each) if each.kind() == "array" else [each]:
                scope.found.mount(router, prefix, scope.symbol(child), call.line)


def _read_register(scope: Scope, router: str, call: Invocation) -> None:
    options = _options(call.argument(1))
    prefix = rooted(scope.template(options.get("prefix") or _options(options.get("options")).get("prefix")))
    if folder := options.get("dir"):  # @fastify/autoload
        joined = as_invocation(folder)
        names = [literal(each) or "" for each in (joined.arguments if joined else [folder])]
        below = re.sub(r"\{[^{}]*\}", "", "/".join(names)).strip("/")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(scope.source.path), below))
        nests = "dirNameRoutePrefix" not in options or options["dirNameRoutePrefix"].text() != "false"
        scope.found.folder_mounts.append((router, prefix, path, f"{DEFAULT}.0", nests))
    elif plugin := scope.symbol(call.argument(0)):
        scope.found.routers.setdefault(place := f"{plugin}@{call.line}-{len(scope.found.mounts)}", "")
        scope.found.mount(router, prefix, place, call.line)
        scope.found.mount(place, "", f"{plugin}.0", call.line)


def _read_route(scope: Scope, _: str, call: Invocation) -> None:
    options = _options(call.argument(0))
    if method := options.get("method"):
        verbs = [each.text() for each in (items(method) if method.kind() == "array" else [method])]
        _add(scope, call, verbs, _urls(scope, options.get("url") or options.get("path")), options.get("handler"))


def _options(node: SgNode | None) -> dict[str, SgNode]:
    """An object's entries, with those that are written as a bare name or as a method."""
    if node is None or node.kind() != "object":
        return {}
    return {(each.field("name") or each).text(): each for each in items(node) if each.kind() != "pair"} | pairs(node)


def _urls(scope: Scope, node: SgNode | None) -> list[str]:
    if node and node.kind() == "array":
        return [url for each in items(node) for url in _urls(scope, each)]
    if node and (expression := node.field("pattern")):
        return [rooted(pattern_of(expression.text()))]
    url = scope.template(node)
    return [rooted(url)] if node and url != "${}" and url[:1] in ("", "/", "*", "$") else []


_READERS = {"use": _read_use, "register": _read_register, "route": _read_route}
