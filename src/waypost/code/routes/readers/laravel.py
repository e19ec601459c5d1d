"""Laravel's `Route` facade."""

from __future__ import annotations

import re

from waypost.base.record import Record
from waypost.base.syntax import line_of
from waypost.code.imports import imports_in
from waypost.code.inflection import singular
from waypost.code.invocations import Invocation, as_invocation, items, literal, pairs
from waypost.code.routes.findings import FILE, METHODS, Findings, method_named, rooted
from waypost.code.routes.resources import LARAVEL, chosen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

_STARTS = re.compile(r"[\w\\]*\bRoute|\$router?|\$(app|this)->router")
_VERBS = frozenset({*map(str.lower, METHODS), "any"})
_WITHOUT_HANDLER = {"view": ["GET"], "redirect": [], "permanentRedirect": []}
_RESOURCE = re.compile(r"(api)?([rR]esource|[sS]ingleton)(s)?")


class _Group(Record):
    prefix: str = ""
    controller: str = ""


def read(source: SourceFile, found: Findings) -> None:
    found.routers[FILE] = "/api" if f"/{source.path}".endswith("/routes/api.php") else ""
    _Reader(source, found).walk(source.root, _Group())


class _Reader:
    def __init__(self, source: SourceFile, found: Findings) -> None:
        self._source, self._found = source, found
        self._classes = {local: f"{module}.{name}" for local, module, name, _ in imports_in(source)}

    def walk(self, node: SgNode, group: _Group) -> None:
        call = as_invocation(node)
        chain = call.chain() if call else []
        if chain and chain[0].receiver and _STARTS.fullmatch(chain[0].receiver.text()):
            self._read_chain({each.name: each for each in chain}, group)
        elif node.kind().startswith(("require", "include")):
            self._include(node, group.prefix)
        else:
            if call and call.name == "withRouting" and "api" in call.keywords:
                prefix = literal(call.keywords.get("apiPrefix"))
                for file in _listed(call.keywords["api"]):
                    self._include(file, rooted("api" if prefix is None else prefix))
            for child in node.named_children():
                self.walk(child, group)

    def _read_chain(self, calls: dict[str, Invocation], outer: _Group) -> None:
        settings = {name: call.arguments[0] for name, call in calls.items() if call.arguments}
        settings |= pairs(settings.get("group"))
        controller = settings.get("controller")
        group = _Group(outer.prefix + _url(settings.get("prefix")), _class(controller) or outer.controller)
        for name, call in calls.items():
            if not call.arguments:
                continue
            if name == "group":
                body = call.arguments[-1]
                self.walk(body, group) if "function" in body.kind() else self._include(body, group.prefix)
            elif name in _VERBS and len(call.arguments) + len(call.keywords) > 1:
                self._add([method_named(name)], _url(call.arguments[0]), call, group, call.argument(1, "action"))
            elif name == "match":
                methods = [method_named(each.text()) for each in _listed(call.arguments[0])]
                self._add(methods, _url(call.argument(1)), call, group, call.argument(2))
            elif name in _WITHOUT_HANDLER:
                self._found.add(
                    FILE, _WITHOUT_HANDLER[name], group.prefix + _url(settings[name]), call.line, (name, "")
                )
            elif name == "fallback":
                self._add(["GET"], "/*", call, group, call.arguments[0])
            elif kind := _RESOURCE.fullmatch(name):
                one = {literal(call.arguments[0]) or "": call.argument(1)}
                for resource, each in (pairs(call.arguments[0]) if kind[3] else one).items():
                    self._read_resource(resource, _class(each), kind, call, calls, group)

    def _read_resource(
        self,
        name: str,
        controller: str,
        kind: re.Match[str],
        call: Invocation,
        calls: dict[str, Invocation],
        group: _Group,
    ) -> None:
        def option(key: str) -> list[str]:
            given = calls[key].arguments if key in calls else [pairs(call.argument(2)).get(key)]
            return [literal(each) or "" for node in given if node for each in _listed(node)]

        renamed = pairs(calls["parameters"].argument(0)) if "parameters" in calls else {}

        def parameter(part: str) -> str:
            return f"/{{{literal(renamed.get(part)) or singular(part).replace('-', '_')}}}"

        folder, _, name = name.strip("/").rpartition("/")
        *parents, last = name.split(".")
        start, is_single = group.prefix + rooted(folder), kind[2].lower() == "singleton"
        many = start + "".join(f"/{each}{parameter(each)}" for each in parents) + f"/{last}"
        one = many if is_single else (f"{start}/{last}" if "shallow" in calls else many) + parameter(last)
        left_out = option("except") + (["create", "edit"] if kind[1] else [])
        if is_single:
            left_out += ["index"] if "creatable" in calls else ["index", "create", "store", "destroy"]
        for action, methods, url in chosen(LARAVEL, many, one, option("only") or None, left_out):
            self._found.add(FILE, methods, url, call.line, self._handler(controller, action))

    def _add(self, methods: list[str], url: str, call: Invocation, group: _Group, action: SgNode | None) -> None:
        action = pairs(action).get("uses", action) if action and action.kind().startswith("array") else action
        parts = _listed(action) if action else []
        controller, name = _class(parts[0]) if parts else "", literal(parts[-1]) if parts else None
        if name and "@" in name:
            controller, _, name = name.partition("@")
        elif name and len(parts) == 1 and group.controller:
            controller = group.controller
        self._found.add(FILE, methods, group.prefix + url, call.line, self._handler(controller, name or "__invoke"))

    def _handler(self, controller: str, action: str) -> tuple[str, str]:
        if not controller:
            return "", ""
        first, *rest = re.split(r"\\+", controller.strip("\\"))
        parts = [*self._classes.get(first, first).split("."), *rest]
        handler = f"{parts[-1]}.{action}"
        return handler, self._found.imported("/".join(parts) + ".php", handler)

    def _include(self, node: SgNode, prefix: str) -> None:
        if named := re.search(r"""['"]([^'"]+\.php)['"]""", node.text()[:500]):
            path = named[1].lstrip("/")
            child = self._found.imported(f"./{path}" if "__DIR__" in node.text() else path, FILE)
            self._found.mount(FILE, prefix, child, line_of(node), replaces=True)


def _listed(node: SgNode) -> list[SgNode]:
    return items(node) if node.kind() == "array_creation_expression" else [node]


def _url(node: SgNode | None) -> str:
    url = literal(node)
    return rooted(url) if url is not None else "/${}" if node else ""


def _class(node: SgNode | None) -> str:
    text = node.text() if node else ""
    return text.removesuffix("::class") if text.endswith("::class") else literal(node) or ""
