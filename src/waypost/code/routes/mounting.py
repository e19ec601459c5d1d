"""Joining routers across files, which gives each endpoint its whole URLs."""

from __future__ import annotations

import posixpath
import re

from waypost.base.record import Record
from waypost.code.routes.findings import API_ONLY, FORM, IF_ROUTER, INHERITABLE, UNLESS_MOUNTED, Endpoint, FolderMount
from waypost.code.routes.frameworks import is_aside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.routes.linker import Linker, Place

MOST_PREFIXES = 64
_DEEPEST = 100


class Served(Record):
    method: str
    url: str
    path: str
    line: int
    handler: str
    symbol: str


class _Edge(Record):
    child: Place
    prefix: str
    replaces: bool
    path: str
    line: int


class Mounting:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._edges: dict[Place, list[_Edge]] = {}
        self._endpoints: dict[Place, list[tuple[str, Endpoint]]] = {}
        self._prefixes: dict[Place, dict[str, bool]] = {}
        """For each router, its whole prefixes, and whether a proven router leads to it."""
        self.crowded: set[str] = set()
        """The files with routers that are mounted in more ways, or more deeply, than are followed."""
        self._gather()
        self._connect_by_method_name()
        self._live = self._leading_to_endpoints()
        mounted = {edge.child for edges in self._edges.values() for edge in edges}
        # What only a circle of mounts leads to has no root, so the file nearest the top serves as one.
        for router in sorted(self._live, key=lambda place: (place in mounted, place[0].count("/"), place)):
            if router not in self._prefixes:
                self._descend(router, self._own_prefix(router), False, ())

    def routes(self) -> list[Served]:
        found: dict[tuple[object, ...], Served] = {}
        for router, prefixes in self._prefixes.items():  # a class comes before its bases
            mounts = {(edge.path, edge.line) for edge in self._edges.get(router, ()) if edge.child in self._live}
            for path, (_, method, template, line, handler, symbol, counts) in self._endpoints.get(router, ()):
                if (counts == UNLESS_MOUNTED and (path, line) in mounts) or (counts == FORM and self._is_api(path)):
                    continue
                own = self._linker.text(path, template)
                for prefix, is_proven in prefixes.items():
                    url = re.sub("//+", "/", f"/{prefix}{own}")
                    if is_proven or counts not in (IF_ROUTER, INHERITABLE):
                        # One that is mounted both with and without a setting before it is one route.
                        plain = re.sub(r"^/\$\{[^{}]*\}(?=/)", "", url)
                        key = (method, plain, is_aside(path)) if counts == INHERITABLE else (method, plain, path, line)
                        if key not in found or len(url) < len(found[key].url):
                            found[key] = Served(method, url, path, line, handler, symbol)
        return sorted(found.values(), key=lambda each: (each.path, each.line))

    def _gather(self) -> None:
        """Following a mount may read another file, with mounts of its own."""
        linker, done = self._linker, set[str]()
        while waiting := sorted(linker.files.keys() - done):
            done.update(waiting)
            for path in waiting:
                found = linker.files[path]
                for endpoint in found.endpoints:
                    self._endpoints.setdefault(self._router(path, endpoint[0]), []).append((path, endpoint))
                for parent, prefix, child, line, replaces in found.mounts:
                    edge = _Edge(linker.place(path, child), linker.text(path, prefix), replaces, path, line)
                    self._connect(self._router(path, parent), edge)
                for mount in found.folder_mounts:
                    for edge in self._files_in_folder(path, mount):
                        self._connect(self._router(path, mount[0]), edge)

    def _router(self, path: str, symbol: str) -> Place:
        """A router from an outside package, such as the default mux of Go, is taken as the file's own."""
        place = self._linker.place(path, symbol)
        return place if place[0] else (path, symbol)

    def _connect(self, parent: Place, edge: _Edge) -> None:
        # How a test mounts a router says nothing about the application.
        if edge.child[0] and edge.child != parent and (is_aside(edge.child[0]) or not is_aside(edge.path)):
            self._edges.setdefault(parent, []).append(edge)

    def _files_in_folder(self, path: str, mount: FolderMount) -> Iterator[_Edge]:
        _, prefix, folder, symbol, nests = mount
        inside = "" if folder in ("", ".") else f"{folder}/"
        for other, found in list(self._linker.files.items()):
            if other.startswith(inside) and other != path and (found.endpoints or found.mounts):
                below = re.sub(r"/_+(?=\w)", "/:", "/" + posixpath.dirname(other.removeprefix(inside))).rstrip("/")
                url = self._linker.text(path, prefix) + found.texts.get("autoPrefix", below if nests else "")
                yield _Edge(self._linker.place(other, symbol), url, False, path, 0)

    def _connect_by_method_name(self) -> None:
        """A router passed to a method of an interface goes to each method of that name that nothing else calls."""
        known = self._endpoints.keys() | self._edges.keys()
        mounted = {edge.child for edges in self._edges.values() for edge in edges}
        by_method: dict[tuple[str, ...], list[Place]] = {}
        for place in sorted(known - mounted):
            if len(parts := place[1].split(".")) == 3 and parts[2].isdigit():
                by_method.setdefault(tuple(parts[1:]), []).append(place)
        for parent, edges in self._edges.items():
            for edge in [each for each in edges if each.child not in known and each.child[1].count(".") > 1]:
                for child in by_method.get(tuple(edge.child[1].split(".")[-2:]), ()):
                    self._connect(parent, _Edge(child, edge.prefix, False, edge.path, edge.line))

    def _leading_to_endpoints(self) -> set[Place]:
        parents: dict[Place, list[Place]] = {}
        for parent, edges in self._edges.items():
            for edge in edges:
                parents.setdefault(edge.child, []).append(parent)
        live, waiting = set(self._endpoints), list(self._endpoints)
        while waiting:
            new = set(parents.get(waiting.pop(), ())) - live
            live |= new
            waiting += new
        return live

    def _descend(self, router: Place, prefix: str, is_proven: bool, above: tuple[Place, ...]) -> None:
        is_proven |= router[1] in self._linker.findings(router[0]).routers
        known = self._prefixes.setdefault(router, {})
        if router in above or known.get(prefix) in (True, is_proven):
            return
        if len(known) >= MOST_PREFIXES or len(above) > _DEEPEST:
            self.crowded.add(router[0])
            return
        known[prefix] = is_proven
        for edge in self._edges.get(router, ()):
            if edge.child in self._live:
                own = "" if edge.replaces else self._own_prefix(edge.child)
                self._descend(edge.child, prefix + edge.prefix + own, is_proven, (*above, router))

    def _own_prefix(self, router: Place) -> str:
        return self._linker.text(router[0], self._linker.findings(router[0]).routers.get(router[1], ""))

    def _is_api(self, path: str) -> bool:
        return API_ONLY in self._linker.findings(f"{path.rpartition('config/routes')[0]}config/application.rb").texts
