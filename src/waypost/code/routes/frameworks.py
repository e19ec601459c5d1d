"""Which files each framework's reader looks at."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module

from waypost.base.record import Record
from waypost.base.syntax import ECMASCRIPT, language_of
from waypost.code.roles import COPY, TEST, role_of
from waypost.code.routes.findings import Findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from waypost.code.index.catalog import File
    from waypost.code.index.store import Index
    from waypost.code.source_file import SourceFile

_MARKUP = "markup"
_MARKUP_ENDINGS = (".html", ".htm", ".erb", ".blade.php", ".jinja", ".jinja2", ".j2", ".twig", ".ejs", ".hbs")
_SCOPED = frozenset({"python", "go", "java", *ECMASCRIPT})
"""The languages whose readers follow variables, and so take a `Scope`."""


class _Framework(Record):
    reader: str
    """As `module.function`."""
    languages: tuple[str, ...]
    sign: str = ""
    """A regular expression that the text must hold, to be worth parsing."""
    words: str = ""
    """The index finds the files by these identifiers. A dotted one needs all its parts."""
    paths: str = ""
    """Or by these globs. With neither, a file is read only when a mount leads to it."""


_PYTHON = ("python",)
_SCRIPTS = "*.[jt]s *.[jt]sx *.[cm][jt]s *.vue *.svelte"
_FRAMEWORKS = (
    _Framework("django.read", _PYTHON, r"urlpatterns|django\.(conf\.)?urls\b", "urlpatterns"),
    _Framework("django.read_rest_framework", _PYTHON, r"(?i:viewset)|rest_framework", "DefaultRouter SimpleRouter"),
    _Framework(
        "flask.read",
        _PYTHON,
        r"@[\w.]+\.(route|api_route|get|post|put|patch|delete|head|options|websocket)\(|(Flask|FastAPI|APIRouter"
        r"|Blueprint|include_router|register_blueprint|add_url_rule|add_api_route|add_resource)\(",
        "flask fastapi quart route router bp blueprint include_router register_blueprint add_url_rule add_resource "
        "app.get app.post app.put app.patch app.delete api.get api.post",
    ),
    _Framework("flask.read_view_classes", _PYTHON, r"(Resource|MethodView)\):"),
    _Framework(
        "express.read",
        ECMASCRIPT,
        r"[eE]xpress|[fF]astify|Router\(|\.(get|post|put|patch|delete|head|options|all|use|register|route)\s*[(<]",
        paths=_SCRIPTS,
    ),
    _Framework("nextjs.read", ECMASCRIPT, paths="*app/*route.[jt]s* *pages/api[/.]*"),
    _Framework(
        "clients.read",
        ECMASCRIPT,
        r"(?i)(fetch|axios|ajax|request|swr|api|http|json|beacon|source|socket|query|mutation|client|\b(ky|open|get|post"
        r"|put|patch|del|delete|head|options))\w{0,30}\s*[(<]|baseurl|prefixurl",
        paths=_SCRIPTS,
    ),
    _Framework("clients.read", (_MARKUP,), "<script", "fetch axios ajax getJSON XMLHttpRequest script.get script.post"),
    _Framework(
        "go.read",
        ("go",),
        r"\.(GET|POST|PUT|PATCH|DELETE|Any|Group|Route|Mount|Handle|HandleFunc|(Get|Post|Put|Patch|Delete))\(|"
        r"gin-gonic|go-chi|NewServeMux",
        "gin chi echo mux router HandleFunc http.Handle NewServeMux",
    ),
    _Framework(
        "spring.read",
        ("java",),
        r"Mapping\b|Controller\b",
        "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping RestController",
    ),
    _Framework("spring.read_settings", ("",), "context-path", paths="*/resources/application.*"),
    _Framework(
        "laravel.read", ("php",), r"Route::|\$router->|withRouting|require[^;]{1,200}\.php", "route router withRouting"
    ),
    _Framework("rails.read", ("ruby",), paths="*config/routes.rb *config/routes/*.rb"),
    _Framework("rails.read_settings", ("ruby",), "api_only", paths="*config/application.rb"),
)


def candidates(index: Index) -> list[File]:
    """The files that may declare or call routes, found without reading any."""
    globs = {glob for each in _FRAMEWORKS for glob in each.paths.split()}
    files = {file.path: file for glob in globs for file in index.catalog.files_like(glob)}
    for language in {each.languages[0] for each in _FRAMEWORKS if each.words}:
        words = [word for each in _FRAMEWORKS if language in each.languages for word in each.words.split()]
        files |= {file.path: file for file in index.files_with(words) if _language(file.path) == language}
    return [files[path] for path in sorted(files)]


def is_aside(path: str) -> bool:
    """Whether a file is a test or vendored. In Next.js, the folders below `api` are only parts of a URL."""
    role = role_of(re.sub(r"\b((?:app|pages)/api)/.*/(route\.\w+)$", r"\1/\2", path))
    return role == TEST or (role == COPY and "generated" not in path)


def extract(source: SourceFile, *, wanted: bool = False) -> dict[str, Any] | None:
    """A file's findings as plain data. With no sign of a framework, None, unless its names are wanted."""
    language = _language(source.path)
    readers = [_reader(each.reader) for each in _FRAMEWORKS if _applies(each, language, source)]
    if not (readers or wanted):
        return None
    found = Findings()
    try:
        arguments = _arguments(source, language, found)
        for read in readers:
            read(*arguments)
    except RecursionError:
        found.is_partial = True
    has_routes = found.endpoints or found.mounts or found.folder_mounts or found.requests or found.is_partial
    return vars(found) if wanted or has_routes else None


def _arguments(source: SourceFile, language: str, found: Findings) -> tuple[object, ...]:
    from waypost.code.routes.scope import Scope
    from waypost.code.source_file import SourceFile

    if language == _MARKUP:  # a page keeps its code in `<script>` elements, as a component does
        return (Scope(SourceFile(f"{source.path}.vue", source.text, []), found),)
    return (Scope(source, found),) if language in _SCOPED else (source, found)


def _applies(framework: _Framework, language: str, source: SourceFile) -> bool:
    from fnmatch import fnmatchcase

    if language not in framework.languages:
        return False
    is_placed = not framework.paths or any(fnmatchcase(source.path, glob) for glob in framework.paths.split())
    return is_placed and re.search(framework.sign, source.text) is not None


@cache
def _reader(name: str) -> Any:
    module, function = name.split(".")
    return getattr(import_module(f"waypost.code.routes.readers.{module}"), function)


def _language(path: str) -> str:
    return _MARKUP if path.endswith(_MARKUP_ENDINGS) else language_of(path)
