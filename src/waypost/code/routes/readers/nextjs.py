"""Next.js, where a file's path is its URL: `app/**/route.ts` and `pages/api/**`."""

from __future__ import annotations

import re

from waypost.base.syntax import line_of
from waypost.code.imports import DEFAULT
from waypost.code.invocations import items
from waypost.code.routes.findings import FILE, METHODS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.routes.scope import Scope

PLACE = re.compile(r"(?:^|/)(?:(?:src/)?app(?P<app>(?:/.*)?)/route|pages(?P<page>/api(?:/.*?)??)(?:/index)?)\.[jt]sx?$")
_EXPORTED = [{"kind": kind} for kind in ("identifier", "shorthand_property_identifier_pattern")]


def read(scope: Scope) -> None:
    if not (place := PLACE.search(scope.source.path)):
        return
    folders = (place["page"] or place["app"].rpartition("/src/app")[2]).split("/")
    if place["app"] and any(name.startswith("_") for name in folders):  # a private folder
        return
    url = "/".join(name for name in folders if not name.startswith(("(", "@")))
    for statement in items(scope.source.root):
        if place["page"] and statement.text().startswith(("export default", "module.exports")):
            value = statement.field("value")
            named = (statement.field("declaration") or statement).field("name")
            scope.found.add(FILE, [], url, line_of(statement), scope.handler(value or named))
        elif statement.kind() == "export_statement":
            for name in _exported(statement):
                if name.text() in METHODS:
                    scope.found.add(FILE, [name.text()], url, line_of(name), ("", ""))
                elif name.text() == DEFAULT and place["page"]:
                    scope.found.add(FILE, [], url, line_of(name), ("", ""))


def _exported(statement: SgNode) -> list[SgNode]:
    holder = statement.field("declaration") or next(iter(items(statement)), statement)
    parts = [holder] if holder.field("name") else items(holder)
    names = [name for each in parts if (name := each.field("alias") or each.field("name"))]
    return [inner for name in names for inner in name.find_all(any=_EXPORTED) or [name]]  # type: ignore[arg-type]
