"""Which file an import means."""

from __future__ import annotations

import posixpath

from waypost.base.syntax import ECMASCRIPT, ending_of, language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from waypost.code.index.store import Index

_SCRIPT_ENDINGS = ("", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".vue", ".svelte", ".d.ts")


class Modules:
    """Source roots and path aliases are not read from build settings. The nearest file whose path fits is taken."""

    def __init__(self, index: Index) -> None:
        self._catalog = index.catalog
        self._resolved: dict[tuple[str, str, str], str | None] = {}

    def resolve(self, importer: str, module: str) -> str | None:
        """The path of the module's file or, for Go, of its folder. None for a package from outside."""
        key = (language_of(importer), posixpath.dirname(importer), module)
        if key not in self._resolved:
            self._resolved[key] = self._find(*key)
        return self._resolved[key]

    def _find(self, language: str, folder: str, module: str) -> str | None:
        if language in ECMASCRIPT:
            return self._script(folder, module)
        if language == "go":
            parts = module.split("/")
            tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
            return next(filter(None, (self._nearest(folder, [tail], are_folders=True) for tail in tails)), None)
        if language != "python":
            return None
        name = module.lstrip(".").replace(".", "/")
        if not module.startswith("."):
            return self._nearest(folder, [f"{name}.py", f"{name}/__init__.py"], from_a_root=True)
        stem = posixpath.join(folder, *[".."] * (len(module) - len(module.lstrip(".")) - 1), name)
        return self._first([f"{stem}.py", f"{stem}/__init__.py"])

    def _script(self, folder: str, module: str) -> str | None:
        # TypeScript imports `a.ts` as `a.js`.
        stems = [module, module.rpartition(".")[0]] if ending_of(module) in ("js", "jsx", "mjs") else [module]
        names = [stem + middle + ending for stem in stems for middle in ("", "/index") for ending in _SCRIPT_ENDINGS]
        if module.startswith("."):
            return self._first(posixpath.join(folder, name) for name in names)
        if module.startswith(("@/", "~/", "#/")):
            return self._nearest(folder, [name[2:] for name in names])
        if module.startswith("$lib/"):
            return self._nearest(folder, [name[1:] for name in names])
        return self._nearest(folder, names) if "/" in module and not module.startswith("@") else None

    def _first(self, paths: Iterable[str]) -> str | None:
        return next((path for path in map(posixpath.normpath, paths) if self._catalog.file(path)), None)

    def _nearest(
        self, folder: str, tails: list[str], *, are_folders: bool = False, from_a_root: bool = False
    ) -> str | None:
        fitting = [(path, tail) for tail in tails for path in self._catalog.ending_in(tail, are_folders)]
        if from_a_root:  # `import json` does not mean `django/core/serializers/json.py`
            fitting = [
                each for each in fitting if not self._catalog.file(f"{each[0].removesuffix(each[1])}__init__.py")
            ]

        def nearness(each: tuple[str, str]) -> tuple[int, int]:
            base = each[0].removesuffix(each[1])
            return len(posixpath.commonprefix([base.split("/"), folder.split("/")])), -len(base)

        return max(fitting, key=nearness)[0] if fitting else None
