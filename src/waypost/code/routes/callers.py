"""Giving each request to the route that would answer it."""

from __future__ import annotations

import re

from waypost.base.record import Record
from waypost.code.routes.findings import BASE, Request, allows
from waypost.code.routes.patterns import EXACT, PARTLY, Tree, variants, without_origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.code.routes.linker import Linker
    from waypost.code.routes.mounting import Served

_LOCAL_HOST = re.compile(r"(?:[\w-]+|[\d.]+|\[::1\]|.*\.(?:localhost|local|test)|.*\$\{.*)(?::\d+)?")
_API_ROOT = re.compile(r"(?:/(?:api|rest|v\d\w*)(?=/))+")
_UNKNOWN_START = re.compile(r"(?:\$\{[^{}]*\})+")


class Caller(Record):
    path: str
    line: int
    text: str


class Callers:
    def __init__(self, linker: Linker, routes: list[Served], tree: Tree) -> None:
        self._linker, self._routes, self._tree = linker, routes, tree
        roots = (found[0] for route in routes if (found := _API_ROOT.match(route.url)))
        self._roots = sorted({root[:end] for root in roots for end in (len(root), root.find("/", 1)) if end > 0})

    def by_route(self) -> dict[int, list[Caller]]:
        found: dict[int, list[Caller]] = {}
        declarations = {(route.path, route.line) for route in self._routes}
        for path, findings in sorted(self._linker.files.items()):
            mounts = {mount[3] for mount in findings.mounts}
            for request in sorted(findings.requests, key=lambda each: each[3]):
                caller = Caller(path, request[3], request[4])
                if caller.line not in mounts and (path, caller.line) not in declarations:
                    for number in self._answering(path, request):
                        if caller not in found.setdefault(number, [])[-1:]:
                            found[number].append(caller)
        return found

    def _answering(self, path: str, request: Request) -> list[int]:
        client, method, template, _, _, may_have_base = request
        if (host := without_origin(template)[0]) and not _LOCAL_HOST.fullmatch(host):
            return []  # another site's
        host, url = without_origin(self._linker.text(path, template))
        if unknown := _UNKNOWN_START.match(url):
            url = url[unknown.end() :]
        if "/" not in url and not (url[:1].isalpha() and (unknown or not template.startswith("$"))):
            return []
        if may_have_base and not host:
            base = self._linker.text(path, f"${{{client}.{BASE}}}")
            if base := _UNKNOWN_START.sub("", without_origin(base)[1]):
                return self._best(method, url, base)
        # A wrapper or a setting that cannot be followed is taken to supply the API's root, if nothing else fits.
        guesses = self._roots if unknown or (may_have_base and not host) else []
        return self._best(method, url) or [number for root in guesses for number in self._best(method, url, root)]

    def _best(self, method: str, url: str, base: str = "") -> list[int]:
        """The most specific routes. One that shares no word with the URL would draw every stray request."""
        fitting = {}
        start = len(variants(base)[0])
        for number, rank in self._tree.matches(variants(f"{base}/{url}")[0]).items():
            if allows(self._routes[number].method, method) and min(rank[start:], default=EXACT) <= PARTLY:
                fitting[number] = rank
        best = min(fitting.values(), default=None)
        return [number for number, rank in fitting.items() if rank == best]
