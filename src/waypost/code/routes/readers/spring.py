"""Spring's annotated controllers."""

from __future__ import annotations

import re

from waypost.base.syntax import line_of
from waypost.code.invocations import items, pairs
from waypost.code.routes.findings import FILE, Findings, method_named, rooted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope
    from waypost.code.source_file import SourceFile

_MAPPING = re.compile("(Get|Post|Put|Patch|Delete|Request)Mapping")
_CLIENTS = frozenset({"FeignClient", "HttpExchange"})
_CONTEXT_PATH = re.compile(r"""(?m)^[ \t]*(?:server\.)?(?:servlet\.)?context-path[ \t]*[:=][ \t]*["']?(/[\w/.-]*)""")


def read(scope: Scope) -> None:
    found = scope.found
    for node in scope.source.root.find_all(any=[{"kind": "class_declaration"}, {"kind": "interface_declaration"}]):
        annotations, controller = _annotations(node), scope.bindings.symbol_of(node)
        if _CLIENTS & annotations.keys():
            continue
        shared = annotations.get("RequestMapping")
        prefixes = _urls(scope, shared)
        found.routers[controller] = prefixes[0]
        if any(name.endswith("Controller") for name in annotations):
            for prefix in prefixes:
                found.mount(FILE, prefix, controller, line_of(node), replaces=True)
            interfaces = [each for listed in items(node.field("interfaces")) for each in items(listed)]
            for each in (*items(node.field("superclass")), *interfaces):
                # The mapping on a class takes the place of the one on its supertype.
                found.mount(controller, "", scope.symbol(each), line_of(node), replaces=shared is not None)
        for method in items(node.field("body")):
            _read_method(scope, controller, method, shared)


def read_settings(source: SourceFile, found: Findings) -> None:
    if setting := _CONTEXT_PATH.search(source.text):
        found.folder_mounts.append((FILE, rooted(setting[1]), source.path.rpartition("/resources/")[0], FILE, False))


def _read_method(scope: Scope, controller: str, method: SgNode, shared: SgNode | None) -> None:
    name = method.field("name")
    for label, annotation in _annotations(method).items() if method.kind() == "method_declaration" else ():
        if name and (mapping := _MAPPING.fullmatch(label)):
            listed = [verb.text() for each in (annotation, shared) for verb in _values(each, "method")]
            methods = [*map(method_named, listed if mapping[1] == "Request" else [mapping[1]])]
            handler = f"{controller}.{name.text()}"
            for url in _urls(scope, annotation):
                scope.found.add(controller, methods, url, line_of(annotation), (handler, handler))


def _annotations(node: SgNode) -> dict[str, SgNode]:
    written = (each for part in items(node) if part.kind() == "modifiers" for each in items(part))
    return {name.text().rpartition(".")[2]: each for each in written if (name := each.field("name"))}


def _values(annotation: SgNode | None, key: str) -> list[SgNode]:
    arguments = annotation.field("arguments") if annotation else None
    named = pairs(arguments)
    value = named.get(key) if named or key != "value" else next(iter(items(arguments)), None)
    return [] if value is None else items(value) if value.kind() == "element_value_array_initializer" else [value]


def _urls(scope: Scope, annotation: SgNode | None) -> list[str]:
    urls = map(scope.template, _values(annotation, "value") or _values(annotation, "path"))
    # `${name:/default}` is a setting.
    return [rooted(re.sub(r"\$\{[\w.-]+:([^{}]*)\}", r"\1", url)) for url in urls] or [""]
