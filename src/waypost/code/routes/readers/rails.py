"""Rails' `config/routes.rb`, and the files that it draws."""

from __future__ import annotations

import re

from waypost.base.record import Record
from waypost.base.syntax import line_of
from waypost.code.inflection import plural, singular
from waypost.code.invocations import Invocation, as_invocation, items, literal
from waypost.code.routes.findings import (
    API_ONLY,
    FILE,
    FORM,
    METHODS,
    SURE,
    UNLESS_MOUNTED,
    Findings,
    method_named,
    rooted,
)
from waypost.code.routes.resources import RAILS, chosen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

_VERBS = frozenset({*map(str.lower, METHODS), "match"})
_MOST_CALLS = 50_000


class _Place(Record):
    """What the blocks around a line have set."""

    path: str = ""
    module: str = ""
    controller: str = ""
    shallow_path: str = ""
    """The path without the resources in it."""
    is_shallow: bool = False
    resource: dict[str, str] = {}
    """The paths of the enclosing resource's `member`, `collection` and `new`."""

    def but(self, **changes: Any) -> _Place:
        return _Place(**vars(self) | changes)


def read(source: SourceFile, found: Findings) -> None:
    found.routers[FILE] = ""
    _Reader(found).walk(source.root, _Place())


def read_settings(source: SourceFile, found: Findings) -> None:
    if re.search(r"(?m)^[ \t]*config\.api_only\s*=\s*true", source.text):
        found.texts[API_ONLY] = "true"


class _Reader:
    def __init__(self, found: Findings) -> None:
        self._found = found
        self._concerns: dict[str, SgNode | None] = {}
        self._calls = 0

    def walk(self, node: SgNode | None, place: _Place) -> None:
        for child in items(node):
            if call := as_invocation(child):
                self._calls += 1  # concerns can multiply one another
                self._found.is_partial |= self._calls > _MOST_CALLS
                if not self._found.is_partial:
                    self._read(call, place)
            else:
                self.walk(child, place)

    def _read(self, call: Invocation, place: _Place) -> None:
        name = "" if call.receiver else call.name
        options = {key: text for key, value in call.keywords.items() if (text := literal(value)) is not None}
        first = literal(call.argument(0)) or ""
        if name in _VERBS or name == "root":
            self._read_route(call, options, place)
        elif name in ("resources", "resource"):
            for each in filter(None, map(literal, call.arguments)):
                self._read_resource(each, call, options, place)
        elif name in ("namespace", "scope"):
            options = {"path": first, "module": first if name == "namespace" else ""} | options
            path = "" if "path" in call.keywords and literal(call.keywords["path"]) is None else rooted(options["path"])
            inner = place.but(path=place.path + path, controller=options.get("controller", place.controller))
            inner.shallow_path += rooted(options["shallow_path"]) if "shallow_path" in options else path
            inner.module += rooted(options["module"])
            inner.is_shallow |= _is_true(call, "shallow")
            self.walk(call.block, inner)
        elif name in place.resource:
            self.walk(call.block, place.but(path=place.resource[name]))
        elif name == "concern":
            self._concerns[first] = call.block
        elif name == "concerns":
            self._replay([each for node in call.arguments for each in _names(node)], place)
        elif name == "draw":
            self._found.mount(FILE, place.path, self._found.imported(f"config/routes/{first}.rb", FILE), call.line)
        elif name == "mount":
            self._read_mount(call, options, place)
        else:
            controller = first if name == "controller" else place.controller
            self.walk(call.block, place.but(controller=controller, is_shallow=place.is_shallow or name == "shallow"))

    def _read_route(self, call: Invocation, options: dict[str, str], place: _Place) -> None:
        target = call.keywords.get("to")
        paths = [each for each in map(literal, call.arguments) if each is not None]
        if call.name == "root":
            paths, target = [""], call.argument(0, "to")
        elif not call.arguments and call.keywords:  # `get "path" => "controller#action"`
            path, target = next(iter(call.keywords.items()))
            paths = [path]
        verbs = _names(call.keywords.get("via")) if call.name == "match" else [call.name.replace("root", "get")]
        start = place.resource.get(options.get("on", ""), place.path)
        written = [each.text() for each in call.arguments]
        for path in paths:
            folder, _, last = path.strip("/").rpartition("/")
            controller, _, action = (literal(target) or "").rpartition("#")
            controller = controller or options.get("controller") or place.controller or folder
            handler = self._handler(place.module, controller, action or options.get("action") or last.replace("-", "_"))
            if target and literal(target) is None:
                handler = (re.split(r"[\s({]", target.text())[0][:60], "")
            # `delete :destroy` on a member needs no more path than the member's.
            is_plain = path in RAILS and path != "edit" and f":{path}" in written and start in place.resource.values()
            url = start + rooted(options.get("path", "" if is_plain else path))
            self._found.add(FILE, [*map(method_named, verbs)], _tidy(url), call.line, handler)

    def _read_resource(self, name: str, call: Invocation, options: dict[str, str], place: _Place) -> None:
        is_single, is_shallow = call.name == "resource", place.is_shallow or _is_true(call, "shallow")
        path, parameter = rooted(options.get("path", name)), options.get("param", "id")
        many = place.path + path
        base = place.shallow_path + path if is_shallow and not is_single else many
        one, nested = (many, many) if is_single else (f"{base}/:{parameter}", f"{base}/:{singular(name)}_{parameter}")
        module = place.module + rooted(options.get("module", ""))
        controller = options.get("controller", plural(name) if is_single else name)
        paths = {"member": one, "collection": many, "new": f"{many}/new"}
        inner = place.but(path=nested, module=module, controller=controller, is_shallow=is_shallow, resource=paths)
        self.walk(call.block, inner)
        self._replay(_names(call.keywords.get("concerns")), inner)
        only = _names(call.keywords["only"]) if "only" in call.keywords else None
        left_out = _names(call.keywords.get("except")) + (["index"] if is_single else [])
        for action, methods, url in chosen(RAILS, many, one, only, left_out):
            counts = FORM if action in ("new", "edit") and only is None else SURE
            self._found.add(FILE, methods, _tidy(url), call.line, self._handler(module, controller, action), counts)

    def _read_mount(self, call: Invocation, options: dict[str, str], place: _Place) -> None:
        app, at = (
            (call.arguments[0].text(), options.get("at")) if call.arguments else next(iter(options.items()), ("", None))
        )
        if at is not None:
            url = place.path + rooted(at)
            engine = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", app.strip(":").removesuffix("::Engine")).lower()
            routes = self._found.imported(f"{engine.replace('::', '_')}/config/routes.rb", FILE)
            self._found.mount(FILE, url, routes, line_of(call.node))
            self._found.add(FILE, [], f"{url}/*", line_of(call.node), (app[:60], ""), UNLESS_MOUNTED)

    def _replay(self, concerns: list[str], place: _Place) -> None:
        for name in concerns:
            block = self._concerns.pop(name, None)  # so that it cannot hold itself
            self.walk(block, place)
            self._concerns[name] = block

    def _handler(self, module: str, controller: str, action: str) -> tuple[str, str]:
        if not controller:
            return "", ""
        controller = (controller if controller.startswith("/") else f"{module}/{controller}").strip("/")
        return f"{controller}#{action}", self._found.imported(f"{controller}_controller.rb", action)


def _names(node: SgNode | None) -> list[str]:
    listed = items(node) if node and node.kind().endswith("array") else [node]
    return [*filter(None, map(literal, listed))]


def _is_true(call: Invocation, option: str) -> bool:
    return option in call.keywords and call.keywords[option].text() == "true"


def _tidy(url: str) -> str:
    """Every route takes a format, and the slash before an optional part belongs to it."""
    return re.sub(r"/\(/?", "(/", url.replace("(.:format)", ""))
