"""Whether a reference to a file leads anywhere. How a site is served is unknown, so every usual way is tried."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection
from urllib.parse import unquote

from waypost.assets.facts import HOLE, IMPORT, LINK, STYLE, Facts, Use
from waypost.base.git import about_files
from waypost.base.project import Project
from waypost.base.syntax import ending_of
from waypost.code.roles import is_code

_STATIC = {
    "css", "scss", "less", "js", "mjs", "jsx", "ts", "tsx", "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico",
    "bmp", "woff", "woff2", "ttf", "otf", "eot", "mp3", "mp4", "webm", "ogg", "wav", "vtt", "pdf", "wasm",
    "webmanifest", "html", "htm",
}  # fmt: skip
_ROOTS = {
    "public", "static", "assets", "www", "wwwroot", "web", "webapp", "htdocs", "site", "resources", "images", "fonts",
    "src",
}  # fmt: skip
_MADE = {
    "node_modules", "bower_components", "webjars", "vendor", "dist", "build", "out", "target", "pkg", "generated",
    "__generated__", "_generated", "gen", "+types", ".next", "_next", ".nuxt", ".svelte-kit", "cdn-cgi", "_vercel",
    "socket.io", "_framework", "_content",
}  # fmt: skip
_MODULE_ENDINGS = "js jsx ts tsx d.ts mjs cjs mts cts d.mts d.cts json vue svelte node coffee res web.js ios.js"
_MODULE_ENDINGS += " native.js web.ts ios.ts native.ts web.tsx ios.tsx native.tsx"
_SOURCES = {"css": "scss sass less styl pcss", "js": "ts tsx jsx coffee", "html": "md rst njk pug adoc liquid haml"}
_NOT_A_PATH = re.compile(rf"^(?:[a-zA-Z][\w+.-]*:|//|[~@#])|[{HOLE}{{}}$<>*\\\[\]|+\x00-\x1f]|%[A-Z_(]\w*[%)]|%s")


class Targets:
    def __init__(self, project: Project, files: Collection[str], named_in_code: Collection[str]) -> None:
        self._project, self._named_in_code = project, named_in_code
        self._files = set(files)
        self._by_name: dict[str, list[str]] = {}
        folders = set()
        for path in files:
            self._by_name.setdefault(posixpath.basename(path).partition(".")[0], []).append(f"/{path}")
            while (path := posixpath.dirname(path)) and path not in folders:
                folders.add(path)
        self._roots = [folder for folder in folders if posixpath.basename(folder) in _ROOTS]
        self._folder_names = {posixpath.basename(folder) for folder in folders}
        self._has_server = any(is_code(path) and ending_of(path) not in ("js", "sh") for path in files)
        self._has_server |= "package" in self._by_name

    def sought(self, path: str, facts: Facts, use: Use) -> list[str]:
        """Where a missing file was looked for. Nothing, if it is there or if there is no telling."""
        target = unquote(re.split("[?#]", use.target)[0]) if use.target.strip() else ""
        if not target or _NOT_A_PATH.search(target) or _MADE.intersection(target.split("/")):
            return []
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target.lstrip("/")))
        if use.kind == IMPORT:
            return self._sought_module(beside) if target.startswith(("./", "../")) else []
        if ending_of(target) not in _STATIC or facts.has_base or posixpath.basename(target) in self._named_in_code:
            return []
        tail = re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(target))
        # These are resolved against the address of a page, or of a bundle, and not against this file.
        is_moved = (
            facts.is_template or ending_of(path) in ("scss", "sass", "less") or not (facts.is_page or use.kind == STYLE)
        )
        is_served = target.startswith("/") or is_moved
        above = [path[:at] for at, letter in enumerate(path) if letter == "/"]
        roots = ["", *above, *self._roots] if is_served else self._roots if self._has_server else []
        places = [beside, *(posixpath.join(root, tail) for root in roots)]
        if any(self._exists(place) for place in places) or self._is_served_or_built(tail, is_served):
            return []
        is_package = use.kind == STYLE and ending_of(target) == "css" and not target.startswith(".")
        if self._has_server and (is_served or is_package or beside.startswith("../")):
            folder = posixpath.basename(posixpath.dirname(tail))
            is_route = use.kind == LINK and ending_of(tail) in ("html", "htm", "pdf") and facts.is_template
            if is_route or (folder and folder not in self._folder_names):
                return []
        return [place for place in places if "/" in tail and self._exists(posixpath.dirname(place))] or places

    def ignored_among(self, places: Collection[str]) -> set[str]:
        """What git would ignore is built or downloaded later."""
        project = self._project
        asked = [each for each in places if project.relative(each) == each]
        names = "".join(f"./{each}\0" for each in asked)
        found = about_files(project, "check-ignore", "--no-index", "-z", "--stdin", stdin=names)() if asked else []
        return {each[2:] for each in found}

    def _is_past_our_files(self, path: str) -> bool:
        """Git lists a submodule or a link as a file, and knows nothing of what lies in it."""
        return any(path[:at] in self._files for at, letter in enumerate(path) if letter == "/")

    def _sought_module(self, path: str) -> list[str]:
        stem = path.rpartition(".")[0] if ending_of(path) in ("js", "jsx", "mjs", "cjs") else path
        places = [path, *(f"{each}.{ending}" for each in {path, stem} for ending in _MODULE_ENDINGS.split())]
        is_unknowable = path.startswith("../") or re.search(r"[.-]gen(?:erated)?\b|!", path)
        return [] if is_unknowable or any(map(self._exists, places)) else [path, f"{stem}.ts", f"{stem}.js"]

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._project.root, path)) or self._is_past_our_files(path)

    def _is_served_or_built(self, tail: str, is_served: bool) -> bool:
        name = posixpath.basename(tail)
        stem, sources = name.partition(".")[0], _SOURCES.get(ending_of(name), "").split()
        for file in self._by_name.get(stem, ()):
            if ending_of(file) in sources or posixpath.basename(file).startswith(f"{name}."):
                return True
            # A folder can be mounted under any prefix, so `/static/css/a.css` may be `public/css/a.css`.
            unmounted = "/" + tail.partition("/")[2]
            is_mounted = file.endswith(unmounted) and (
                unmounted.count("/") > 1 or posixpath.basename(posixpath.dirname(file)) in _ROOTS
            )
            if is_served and self._has_server and (file.endswith(f"/{tail}") or is_mounted):
                return True
        return False
