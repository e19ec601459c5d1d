"""The answer to `routes`: all of them, or those that a URL or a fragment picks out."""

from __future__ import annotations

from waypost.base.budget import clamp
from waypost.base.result import Listing, Result
from waypost.code.routes.callers import Caller, Callers
from waypost.code.routes.findings import ANY, METHODS, allows
from waypost.code.routes.frameworks import candidates, is_aside
from waypost.code.routes.linker import Linker
from waypost.code.routes.mounting import MOST_PREFIXES, Mounting, Served
from waypost.code.routes.patterns import DIGITS, EXACT, ONE, Tree, normalised, variants, without_origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.code.index.store import Index

_CALLERS_SHOWN = 8


class Route(Result):
    method: str
    url: str
    path: str
    line: int
    """Where the route is declared."""
    handler: str
    """Empty for one that is written in place."""
    handler_path: str
    handler_line: int
    """The handler's definition. Without one in the project, an empty path and 0."""
    callers: list[Caller]

    def render(self) -> str:
        text = f"{self.method} {self.url}  {self.path}:{self.line}  {self.handler}".rstrip()
        if self.handler_path not in ("", self.path):
            text += f" ({self.handler_path}:{self.handler_line})"
        places = [f"{each.path}:{each.line}" for each in self.callers[:_CALLERS_SHOWN]]
        if more := len(self.callers) - len(places):
            places.append(f"and {more} more (--json has all)")
        return f"{text}\n  called from {', '.join(places)}" if places else text


class Routes(Listing):
    results: Sequence[Route]
    skipped_tests: bool = False
    """Whether tests or vendored files that might declare routes were passed over."""

    def render(self) -> str:
        hint = " Tests and vendored code were not read; --all reads them."
        return super().render() + hint * (self.skipped_tests and not self.results)


def routes(index: Index, query: str, *, with_all: bool, limit: int) -> Routes:
    files = candidates(index)
    wanted = [file for file in files if with_all or not is_aside(file.path)]
    linker = Linker(index, wanted)
    mounting = Mounting(linker)
    served = sorted(mounting.routes(), key=lambda route: with_all and is_aside(route.path))
    tree = Tree([route.url for route in served])
    picked = _picked(query, served, tree)
    callers = Callers(linker, served, tree).by_route() if picked else {}
    shown = [_route(linker, served[number], callers.get(number, [])) for number in picked[: clamp(limit)]]
    warnings = [f"{path} is too intricate to be read whole" for path, each in linker.files.items() if each.is_partial]
    warnings += [f"{path} is mounted too deeply, or in over {MOST_PREFIXES} ways" for path in sorted(mounting.crowded)]
    return Routes(shown, len(picked) - len(shown), _first_few(warnings), len(wanted) < len(files))


def _picked(query: str, routes: list[Served], tree: Tree) -> list[int]:
    """The routes that the whole URL fits, best first. Then, unless one fits it by name, those that hold it."""
    first, _, rest = " ".join(query.split()).partition(" ")
    has_method = first.upper() in METHODS and (rest or first.isupper())
    method, url = (first.upper(), rest) if has_method else (ANY, query.strip())
    numbers = [at for at, route in enumerate(routes) if allows(route.method, method)]
    if not url:
        return numbers
    host, url = without_origin(url.strip("'\"`"))
    ranks = {number: rank for each in variants(url) for number, rank in tree.matches(each).items()}
    is_whole = bool(host) or url.startswith("/")
    named = {number for number, rank in ranks.items() if EXACT in rank or not rank}
    fitting = sorted((number for number in numbers if number in (ranks if is_whole else named)), key=ranks.__getitem__)
    if is_whole and named:
        return fitting
    fragment = _comparable(url)
    holding = (at for at in numbers if fragment in _comparable(routes[at].url) or url == routes[at].handler)
    return [*dict.fromkeys((*fitting, *holding))] if fragment else fitting


def _comparable(url: str) -> str:
    return normalised(url).replace(DIGITS, ONE).lower().rstrip("/")


def _route(linker: Linker, route: Served, callers: list[Caller]) -> Route:
    in_place = ("", 0) if route.handler else (route.path, route.line)
    defined = (route.symbol and linker.definition(route.path, route.symbol)) or in_place
    return Route(route.method, route.url, route.path, route.line, route.handler, *defined, callers)


def _first_few(warnings: list[str]) -> list[str]:
    return warnings if len(warnings) <= 5 else [*warnings[:4], f"and {len(warnings) - 4} more like these"]
