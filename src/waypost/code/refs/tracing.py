"""Following a name through the files: its aliases, its re-exports, and the namesakes that are not it."""

from __future__ import annotations

import re
from functools import cache, cached_property, partial

from waypost.base.budget import counted
from waypost.base.record import Record
from waypost.base.syntax import SCRIPT, family_of
from waypost.code.definitions import Definition
from waypost.code.index.catalog import File
from waypost.code.index.facts import facts
from waypost.code.index.store import Index
from waypost.code.modules import Modules
from waypost.code.refs.kinds import DEFINITION, IMPORT, KEY, LOCAL, NAMESAKE, REFERENCES, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.imports import Import
    from waypost.code.source_file import SourceFile

_MOST_ALIASES = 200
_LONGEST_CHAIN = 5
_MODULE_MARKS = r"^(?:import|export|module\.exports|exports)\b"
_SELVES = ("self", "cls", "this", "$this", "self::", "Self::", "static::")
_NO_BARE_MEMBERS = ("python", SCRIPT, "go", "php", "rust", "lua")


class Occurrence(Record):
    path: str
    line: int
    column: int
    kind: str
    function: str
    text: str
    alias: str = ""


class Trace:
    """One name's references. No types are inferred, so `x.total` counts for every member that is called `total`."""

    def __init__(self, index: Index, name: str, targets: list[tuple[File, Definition]]) -> None:
        self._index, self._modules = index, Modules(index)
        self._name = name.rpartition(".")[2]
        self._targets = {(file.path, each.line) for file, each in targets}
        self._members = {(file.path, each.owner) for file, each in targets if each.is_member}
        self._has_fields = any(each.is_member and each.kind != "method" for _, each in targets)
        self._homes = {file.path for file, each in targets if not each.is_member}
        self._owners = {each.owner.rpartition(".")[2] for _, each in targets}
        self._rivals: set[str] = set()
        self._is_defined = cache(lambda name: bool(index.definitions(name)))
        self._families = {_family(file.path) for file, _ in targets}

    def everywhere(self) -> list[Occurrence]:
        found = self._occurrences(self._name, self._index.files_with([self._name]))
        defined = (row[4].split(".") for rows, _ in found.values() for row in rows if row[2] == DEFINITION)
        self._rivals = {parts[-2] for parts in defined if parts[1:] and parts[-1] == self._name} - self._owners
        offering = self._offering(self._name, self._homes, found)
        results = [each for path in found for each in self._judged(path, *found[path], offering)]
        aliases = [*self._aliases(self._name, found, offering)]
        for path, alias in aliases:
            if alias == "default":
                more = list(self._importers_of_default(path))
            else:
                found = self._occurrences(alias, self._index.files_with([alias]))
                offering = self._offering(alias, {path}, found)
                results += self._through_alias(alias, found, offering)
                more = list(self._aliases(alias, found, offering))
            aliases += [each for each in more if each not in aliases and each[1] != self._name][
                : _MOST_ALIASES - len(aliases)
            ]
        return results

    def doubt(self) -> list[str]:
        """After `everywhere`, a warning if calls on other classes' members of this name may be counted in."""
        if not (self._members and self._rivals):
            return []
        others = counted(len(self._rivals), "other class", "other classes")
        return [f"types are not inferred, so `x.{self._name}` may mean the member of {others}."]

    def within(self, file: File) -> list[Occurrence]:
        """In one file, without aliases."""
        found = self._occurrences(self._name, [file])
        return list(self._judged(file.path, *found[file.path], None)) if found else []

    def scan_of(self, file: File) -> tuple[list[Row], list[Import]]:
        """What a file's syntax says of the name, before any tracing."""
        return self._occurrences(self._name, [file]).get(file.path, ([], []))

    def origin_in(self, file: File) -> tuple[str, set[str | None]]:
        """The name before imports renamed it, and the files or packages that it may come from."""
        _, imports = self.scan_of(file)
        modules = [module for _, module, _, _ in imports if module]
        modules += [f"{module.removesuffix('.')}.{origin}" for _, module, origin, _ in imports if module and origin]
        homes = {self._modules.resolve(file.path, module) for module in modules}
        name, path = self._name, file.path
        for _ in range(_LONGEST_CHAIN):
            step = next((each for each in imports if each[0] == name and each[2] not in ("", "default")), None)
            if step is None:
                break
            name = step[2]
            if not (source := self._index.catalog.file(self._modules.resolve(path, step[1]) or "")):
                break
            path, imports = source.path, self._imports([source])[source.path]
            homes.add(path)
        return name, homes

    def _occurrences(self, name: str, files: list[File]) -> dict[str, tuple[list[Row], list[Import]]]:
        found = facts(self._index, f"refs {name}", files, partial(_draw_occurrences, name))
        return {path: each for path, each in found.items() if each[0]}

    def _offering(self, name: str, homes: set[str], found: dict[str, tuple[list[Row], list[Import]]]) -> set[str]:
        """The files from which an import of the name gives this thing: its homes, and those that pass it on."""
        offering, size = set(homes), -1
        while len(offering) > size:
            size = len(offering)
            for path, (_, imports) in found.items():
                sources = (module for local, module, _, _ in imports if module and local in (name, "*"))
                if path not in offering and any(self._offers(path, module, name, offering) for module in sources):
                    offering.add(path)
        return offering

    def _offers(self, importer: str, module: str, name: str, offering: set[str] | None, depth: int = 0) -> bool:
        path = self._modules.resolve(importer, module)
        if path is None:
            # A script's `@scope/package` may be a workspace of this repository.
            return not self._targets or (_family(importer) == SCRIPT and module.startswith(("@", "#", "~", "$")))
        if offering is None or not self._targets or path in offering:
            return True
        file = self._index.catalog.file(path)
        if file is None:
            return any(each.rpartition("/")[0] == path for each in offering)  # a Go package
        # A file that says `export * from` passes the name on without spelling it.
        stars = (
            [module for local, module, _, _ in self._imports([file])[path] if local == "*"]
            if depth < _LONGEST_CHAIN
            else []
        )
        return any(self._offers(path, star, name, offering, depth + 1) for star in stars)

    def _aliases(
        self, name: str, found: dict[str, tuple[list[Row], list[Import]]], offering: set[str]
    ) -> Iterator[tuple[str, str]]:
        for path, (_, imports) in found.items():
            by_path = _family(path) not in ("python", SCRIPT)
            for local, module, origin, _ in imports:
                if origin == name != local and (
                    by_path or (self._offers(path, module, name, offering) if module else path in offering)
                ):
                    yield path, local

    def _importers_of_default(self, home: str) -> Iterator[tuple[str, str]]:
        *_, folder, name = f"/{home}".split("/")
        stem = name.partition(".")[0]
        files = self._index.files_with([folder if stem == "index" and folder else stem])
        for path, imports in self._imports([file for file in files if _family(file.path) == SCRIPT]).items():
            for local, module, origin, _ in imports:
                if module and origin in ("default", "", "*") and self._modules.resolve(path, module) == home:
                    yield path, "default" if local == "*" else local

    def _through_alias(
        self, alias: str, found: dict[str, tuple[list[Row], list[Import]]], offering: set[str]
    ) -> Iterator[Occurrence]:
        for path, (rows, imports) in found.items():
            for line, column, kind, receiver, function, text in rows:
                is_it = self._is_module(path, receiver, imports, alias, offering) if receiver else path in offering
                if is_it and kind in REFERENCES:
                    yield Occurrence(path, line, column, IMPORT if kind == DEFINITION else kind, function, text, alias)

    def _judged(
        self, path: str, rows: list[Row], imports: list[Import], offering: set[str] | None
    ) -> Iterator[Occurrence]:
        own = {row[4] for row in rows if row[2] == DEFINITION and (path, row[0]) not in self._targets}
        for line, column, kind, receiver, function, text in rows:
            if kind == DEFINITION:
                is_it = (path, line) in self._targets
            else:
                is_it = kind not in REFERENCES or self._means_it(path, kind, receiver, function, imports, offering, own)
            yield Occurrence(path, line, column, kind if is_it else NAMESAKE, function, text)

    def _means_it(
        self,
        path: str,
        kind: str,
        receiver: str,
        function: str,
        imports: list[Import],
        offering: set[str] | None,
        own: set[str],
    ) -> bool:
        """`own` has the qualified names of the file's other definitions of this name."""
        family = _family(path)
        if receiver == LOCAL or not self._targets:
            return receiver != LOCAL
        if family not in self._families or receiver.removesuffix("::").rpartition(".")[2] in self._rivals:
            return False
        if self._members and self._is_outside_type(receiver, imports):
            return False
        is_on_self = receiver in _SELVES or not (receiver or family in _NO_BARE_MEMBERS)
        if is_on_self and self._is_nearer(path, function, own):
            return False
        if receiver and kind != IMPORT:
            if receiver == KEY:
                return self._has_fields or family == "c"
            if self._members or family not in ("python", SCRIPT, "go"):
                return bool(self._members) or receiver.endswith("::") or family not in ("php", "rust", "c")
            return self._is_module(path, receiver, imports, self._name, offering)
        if family not in _NO_BARE_MEMBERS or (path, function) in self._members:
            return self._name not in own
        if family == "go":
            return any(home.rpartition("/")[0] == path.rpartition("/")[0] for home in self._homes)
        if family not in ("python", SCRIPT) or not self._homes:
            return bool(self._homes)
        sources = [module for local, module, origin, _ in imports if module and self._name in (local, origin)]
        if path in self._homes or (offering and path in offering):
            return True
        if sources:
            return any(self._offers(path, module, self._name, offering) for module in sources)
        is_shadowed = any(each.rpartition(".")[2] == self._name for each in own)
        return family == SCRIPT and not is_shadowed and self._is_global

    def _is_nearer(self, path: str, scope: str, own: set[str]) -> bool:
        """Whether a class around the place has a member of this name that is not the one in question."""
        while scope and (path, scope) not in self._members:
            if f"{scope}.{self._name}" in own:
                return True
            scope = scope.rpartition(".")[0]
        return False

    def _is_outside_type(self, receiver: str, imports: list[Import]) -> bool:
        """As in `Vec::new`. A single letter is a type parameter, which could be anything."""
        if receiver in _SELVES or not re.fullmatch(r"[A-Z]\w+::", receiver):
            return False
        name = receiver.removesuffix("::")
        return not self._is_defined(next((origin for local, _, origin, _ in imports if local == name), name))

    @cached_property
    def _is_global(self) -> bool:
        """A script that is not a module shares its names through the page."""
        homes = filter(None, map(self._index.catalog.file, self._homes))
        return any(not re.search(_MODULE_MARKS, self._index.text(home), re.MULTILINE) for home in homes)

    def _is_module(self, path: str, receiver: str, imports: list[Import], name: str, offering: set[str] | None) -> bool:
        """Whether `receiver.name` reaches the thing through an imported module."""
        if receiver in ("exports", "module.exports"):
            return offering is None or path in offering
        for local, module, origin, _ in imports:
            if module and f"{receiver}.".startswith(f"{local}."):
                rest = [origin, receiver[len(local) + 1 :]] if _family(path) == "python" else []
                inner = ".".join(filter(None, rest))
                full = module + ("." * bool(inner and not module.endswith("."))) + inner
                if self._offers(path, full, name, offering):
                    return True
        return False

    def _imports(self, files: list[File]) -> dict[str, list[Import]]:
        return facts(self._index, "imports", files, _draw_imports)


def _family(path: str) -> str:
    family = family_of(path)
    return "java" if family in ("kotlin", "scala") else family


# The parser is imported only when a file has no facts yet.
def _draw_occurrences(name: str, source: SourceFile) -> object:
    from waypost.code.refs.occurrences import occurrences

    return occurrences(name, source)


def _draw_imports(source: SourceFile) -> object:
    from waypost.code.imports import imports_in

    return imports_in(source)
