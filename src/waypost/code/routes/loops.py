"""Routes that are added in a loop over a written list, as in `[{path, router}].forEach(...)`."""

from __future__ import annotations

import re

from waypost.base.syntax import line_of
from waypost.code.invocations import bare, items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

_MOST_WORK = 100_000


def unroll(scope: Scope) -> None:
    """Replace what each loop's body declares with one copy for each element."""
    found = scope.found
    loops = _loops(scope) if found.mounts or found.endpoints else ()
    written = [(loop, variable, scope.written(listed)) for loop, variable, listed in loops]
    work = 0
    for loop, variable, listed in (each for each in written if each[2].kind() in ("array", "list", "tuple")):
        lines, elements = range(line_of(loop), loop.range().end.line + 2), items(listed)
        mounts = [each for each in found.mounts if each[3] in lines]
        endpoints = [each for each in found.endpoints if each[3] in lines]
        work += len(found.mounts) + len(found.endpoints) + len(elements) * (len(mounts) + len(endpoints))
        if work > _MOST_WORK:
            found.is_partial = True
            return
        found.mounts = [each for each in found.mounts if each[3] not in lines]
        found.endpoints = [each for each in found.endpoints if each[3] not in lines]
        for names in (_names(scope, variable, element) for element in elements if mounts or endpoints):
            for parent, prefix, child, line, replaces in mounts:
                found.mount(parent, _filled(prefix, names), _renamed(child, names), line, replaces=replaces)
            for router, method, url, line, handler, symbol, counts in endpoints:
                found.add(router, [method], _filled(url, names), line, (handler, symbol), counts)


def _loops(scope: Scope) -> Iterator[tuple[SgNode, SgNode, SgNode]]:
    """Each with its variable and its list."""
    statement = "for_statement" if scope.source.language == "python" else "for_in_statement"
    for loop in scope.source.root.find_all(kind=statement):
        if (variable := loop.field("left")) and (listed := loop.field("right")):
            yield loop, variable, listed
    for call in scope.calls:
        function = call.argument(0)
        if call.name in ("forEach", "map") and call.receiver and function:
            first = function.field("parameter") or next(iter(items(function.field("parameters"))), None)
            if first:
                yield function, first.field("pattern") or first, bare(call.receiver)


def _names(scope: Scope, variable: SgNode, element: SgNode) -> dict[str, str]:
    """The symbols that the loop's variables have, and what each is in this round."""
    if variable.kind() in ("pattern_list", "tuple_pattern", "array_pattern"):
        return {
            scope.symbol(name): scope.named(part) for name, part in zip(items(variable), items(element), strict=False)
        }
    if variable.kind() == "object_pattern":
        return {name.text(): f"{scope.named(element)}.{name.text()}" for name in items(variable)}
    return {scope.symbol(variable): scope.named(element)}


def _renamed(symbol: str, names: dict[str, str]) -> str:
    old = next((name for name in names if f"{symbol}.".startswith(f"{name}.")), None)
    return symbol if old is None else names[old] + symbol.removeprefix(old)


def _filled(template: str, names: dict[str, str]) -> str:
    return re.sub(r"(?<=\$\{)[^{}]+", lambda hole: _renamed(hole[0], names), template)
