"""Following a file's symbols, through aliases and imports, to the file and the symbol that they end at."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from waypost.base.syntax import ECMASCRIPT, language_of
from waypost.code.definitions import CALLABLE, Definition
from waypost.code.imports import DEFAULT
from waypost.code.index.facts import facts
from waypost.code.modules import Modules
from waypost.code.routes.findings import HOLE, RESULT, Findings
from waypost.code.routes.frameworks import extract

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.index.catalog import File
    from waypost.code.index.store import Index

Place = tuple[str, str]
"""A path and a symbol. The path is empty for what lies outside the project."""

_MOST_STEPS = 60
_LONGEST_TEXT = 2000


class Linker:
    def __init__(self, index: Index, files: list[File]) -> None:
        self.index = index
        self._modules = Modules(index)
        found = facts(index, "routes", files, extract)
        self.files = {path: Findings(**each) for path, each in found.items() if each}
        """The files read so far. Following an import adds to them."""
        self._places: dict[Place, Place] = {}
        self._texts: dict[Place, str] = {}
        self._outlines: dict[str, dict[str, Definition]] = {}
        self._packages: dict[str, dict[str, str]] = {}

    def findings(self, path: str) -> Findings:
        if path not in self.files:
            file = self.index.catalog.file(path)
            found = facts(self.index, "routes names", [file], partial(extract, wanted=True))[path] if file else {}
            self.files[path] = Findings(**found)
        return self.files[path]

    def place(self, path: str, symbol: str) -> Place:
        if (path, symbol) not in self._places:
            *_, self._places[path, symbol] = self._trail((path, symbol))
        return self._places[path, symbol]

    def text(self, path: str, template: str) -> str:
        """With the constants filled in. What stays unknown reads as `${name}`."""
        return HOLE.sub(lambda hole: self._constant(path, hole[1]), template)[:_LONGEST_TEXT]

    def definition(self, path: str, symbol: str) -> tuple[str, int] | None:
        """The file and line of a handler."""
        found = None
        for file, name in self._trail((path, symbol)):
            if not file or re.fullmatch(r"@\d+", name):  # as in `show = catch_errors(...)`, which defines `show`
                break
            if defined := self._outline(file).get(name.partition("@")[0]):
                found = (file, defined.line)
        return found

    def _trail(self, place: Place | None) -> Iterator[Place]:
        for _ in range(_MOST_STEPS):  # names can go round in a circle
            if place is None:
                return
            yield place
            place = self._step(*place) if place[0] and len(place[1]) < _LONGEST_TEXT else None

    def _constant(self, path: str, symbol: str) -> str:
        place = self.place(path, symbol)
        unknown = "${" + (symbol.rpartition(".")[2].partition("@")[0].lstrip("0123456789") or "…") + "}"
        if not place[0] or (template := self.findings(place[0]).texts.get(place[1])) is None:
            return unknown
        if place not in self._texts:
            self._texts[place] = unknown  # what a constant that holds itself gets
            self._texts[place] = self.text(place[0], template)
        return self._texts[place]

    def _step(self, path: str, symbol: str) -> Place | None:
        """None at the end."""
        if path not in self.files and symbol in self._outline(path) and self._outline(path)[symbol].kind in CALLABLE:
            return None  # so that a file of handlers is never parsed
        found = self.findings(path)
        if symbol in found.routers or symbol in found.texts:
            return None
        parts = symbol.split(".")
        for length in range(len(parts), 0, -1):
            head, rest = ".".join(parts[:length]), parts[length:]
            if head in found.aliases:
                return path, ".".join([found.aliases[head], *rest])
            if head in found.imports:
                module, name = found.imports[head]
                return self._imported(path, module, [*filter(None, name.split(".")), *rest])
        if found.names is not None and parts[0] not in found.names and "@" not in parts[0]:
            if elsewhere := self._undeclared(path, parts):
                return elsewhere
            if parts[0] == DEFAULT and parts[1:]:
                return path, ".".join(parts[1:])
        if RESULT in parts[:-1]:  # an instance has the members of its class
            parts.remove(RESULT)
            return path, ".".join(parts)
        return self._in_package(posixpath.dirname(path), parts, path) if path.endswith(".go") else None

    def _imported(self, path: str, module: str, parts: list[str]) -> Place:
        language, outside = language_of(path), ("", ".".join([module, *parts]))
        if language == "java":
            names = [*module.split("."), *parts]
            first = next((at for at, name in enumerate(names) if name[:1].isupper()), len(names))
            target = self._file_ending_in(path, "/".join(names[: first + 1]) + ".java")
            return (target, ".".join(names[first:])) if target else outside
        target = (
            self._file_ending_in(path, module) if language in ("php", "ruby") else self._modules.resolve(path, module)
        )
        if language == "go":
            return (target and parts and self._in_package(target, parts)) or outside
        if language == "python" and parts and (target is None or target.endswith("__init__.py")):
            inner = f"{module}{'' if module.endswith('.') else '.'}{parts[0]}"
            is_shadowed = target not in (None, path) and parts[0] in (self.findings(target or "").names or ())
            if not is_shadowed and (self._modules.resolve(path, inner) or (target is None and parts[1:])):
                return self._imported(path, inner, parts[1:])
        if target and language in ECMASCRIPT and parts[:1] != [DEFAULT]:
            found = self.findings(target)
            is_member = parts and parts[0].isidentifier()
            if not is_member or (parts[0] not in (found.names or ()) and DEFAULT in found.aliases):
                parts = [DEFAULT, *parts]  # `require` gives what `module.exports` was set to
        return (target, ".".join(parts)) if target else outside

    def _undeclared(self, path: str, parts: list[str]) -> Place | None:
        """A name that the file neither defines nor imports by name."""
        stars = self.findings(path).star_imports
        if path.endswith(".java"):
            near = self._file_ending_in(path, f"{parts[0]}.java") if parts[0][:1].isupper() else None
            return (near, ".".join(parts)) if near else None
        for module in stars:
            target = self._modules.resolve(path, module)
            if target and (len(stars) == 1 or parts[0] in (self.findings(target).names or ())):
                return target, ".".join(parts)
        return None

    def _in_package(self, folder: str, parts: list[str], besides: str = "") -> Place | None:
        """Go's files share the names of their folder."""
        if folder not in self._packages:
            files = self.index.catalog.files_like(re.sub(r"[*?\[]", r"[\g<0>]", posixpath.join(folder, "")) + "*.go")
            paths = [file.path for file in files if posixpath.dirname(file.path) == folder]
            paths.sort(key=lambda path: not path.endswith("_test.go"))
            self._packages[folder] = {each.qualified: path for path in paths for each in self._outline(path).values()}
        for name in (".".join(parts[:2]), parts[0]):
            if besides and name in self._outline(besides):
                return None
            if name in self._packages[folder]:
                return self._packages[folder][name], ".".join(parts)
        return None

    def _file_ending_in(self, path: str, tail: str) -> str | None:
        """For PHP, Ruby and Java: the file that shares most of its last folders with the tail, and then the nearest."""
        folder = posixpath.dirname(path)
        if tail.startswith("./"):
            beside = posixpath.normpath(posixpath.join(folder, tail))
            return beside if self.index.catalog.file(beside) else None
        wanted = tail.lower().split("/")[::-1]

        def fit(other: str) -> tuple[int, int, int]:
            shared = posixpath.commonprefix([other.lower().split("/")[::-1], wanted])
            return len(shared), len(posixpath.commonprefix([other.split("/"), folder.split("/")])), -len(other)

        # A PHP namespace need not begin as its folder does.
        needed = posixpath.basename(tail) if tail.endswith(".php") else tail
        return max(
            (each for each in self.index.catalog.ending_in(needed, False) if each != path), key=fit, default=None
        )

    def _outline(self, path: str) -> dict[str, Definition]:
        """By qualified name, and outside Go by plain name too."""
        if path not in self._outlines:
            file = self.index.catalog.file(path)
            outline = self.index.catalog.outline(file) if file else []
            plain = {} if path.endswith(".go") else {each.name: each for each in outline}
            self._outlines[path] = plain | {each.qualified: each for each in outline}
        return self._outlines[path]
