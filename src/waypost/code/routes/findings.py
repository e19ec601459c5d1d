"""What one file says about routes, in the same terms for every framework.

A *symbol* is a dotted name for a value, as one file sees it: `users.router`, `create_app.()` for what a function
returns, `register.0` for its first parameter, `@412` for an expression. A *template* is text in which `${symbol}`
stands for a computed part. Both get their meaning later, when other files can be looked at.
"""

from __future__ import annotations

import re

from waypost.base.record import Record

ANY = "ANY"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
RESULT = "()"
HOLE = re.compile(r"\$\{([^{}]*)\}")
FILE = "file"
"""The router of a file whose routes hang on no variable."""
BASE = "baseURL"
"""The member of a client's symbol that holds what goes before its URLs."""
API_ONLY = "config.api_only"
"""A text that a Rails application's settings have if it serves no forms."""

SURE, IF_ROUTER, INHERITABLE, UNLESS_MOUNTED, FORM = range(5)
"""When an endpoint counts.

`IF_ROUTER`: its receiver must prove to be a router, since a client's `api.get("/x", ...)` looks the same.
`INHERITABLE`: a view class's method, which counts where the class is mounted and no subclass has the same.
`UNLESS_MOUNTED`: it stands for a mount on its line, if that leads to no routes, as one of an outside package does.
`FORM`: a Rails `new` or `edit` page, which an API-only application lacks.
"""

Endpoint = tuple[str, str, str, int, str, str, int]
"""The router, method, URL template, line, handler as written, handler's symbol, and when it counts."""
Mount = tuple[str, str, str, int, bool]
"""The parent, prefix template, child, line, and whether the prefix replaces the child's own."""
FolderMount = tuple[str, str, str, str, bool]
"""The parent, prefix template, folder, the child's symbol in each file, and whether subfolders add to the prefix."""
Request = tuple[str, str, str, int, str, bool]
"""The client's symbol, possible methods, URL template, line, that line's text, and whether it may have a base URL."""


class Findings(Record):
    endpoints: list[Endpoint] = []
    mounts: list[Mount] = []
    folder_mounts: list[FolderMount] = []
    requests: list[Request] = []
    routers: dict[str, str] = {}
    """The symbols that are known to be routers, each with its own prefix."""
    aliases: dict[str, str] = {}
    texts: dict[str, str] = {}
    """The templates of the symbols that are strings."""
    imports: dict[str, tuple[str, str]] = {}
    """For a local name, the module and the name there."""
    star_imports: list[str] = []
    names: set[str] | None = None
    """What the file's top level defines."""
    is_partial: bool = False

    def add(
        self, router: str, methods: list[str], url: str, line: int, handler: tuple[str, str], counts: int = SURE
    ) -> None:
        self.endpoints += [(router, method, url, line, *handler, counts) for method in dict.fromkeys(methods or [ANY])]

    def mount(self, parent: str, prefix: str, child: str, line: int, *, replaces: bool = False) -> None:
        if child:
            self.mounts.append((parent, prefix, child, line, replaces))

    def imported(self, module: str, name: str = "") -> str:
        """A symbol for something in a module that is named in place, as in `include("shop.urls")`."""
        symbol = f"import@{len(self.imports)}"
        self.imports[symbol] = (module, name)
        return symbol


def method_named(word: str) -> str:
    """`get`, `http.MethodGet` and `RequestMethod.GET` are all GET. What is no single method is ANY."""
    name = word.strip("'\"`:").rpartition(".")[2].upper().removeprefix("METHOD")
    return name if name in (*METHODS, "TRACE", "CONNECT") else "DELETE" if name == "DEL" else ANY


def allows(served: str, asked: str) -> bool:
    """Whether a route's method is among those that a request may have."""
    return served == ANY or not {served, ANY}.isdisjoint(asked.split())


def rooted(url: str) -> str:
    """As a part to append to a prefix, for the frameworks that supply the slash between and ignore one at the end."""
    return f"/{url.strip('/')}".rstrip("/")
