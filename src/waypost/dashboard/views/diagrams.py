"""The routes and the schema, drawn."""

from __future__ import annotations

from typing import Any

from waypost.base.budget import MOST_RESULTS
from waypost.dashboard.layout import Arrow, Box, Diagram, arrange_compactly, arrange_in_lanes, curve
from waypost.dashboard.visit import Shown, Visit

_ROUTES, _TABLES = 40, 300
_NODE, _ROW = 26, 32
_LANES = {"caller": (16, 270), "route": (366, 400), "handler": (846, 270)}
"""Where each kind of box starts, and its width."""
_HEADING, _COLUMN, _LETTER = 30, 20, 6.7
_MOST_IN_FULL, _MOST_WITH_KEYS = 12, 40
"""In a diagram of more tables than these, each shows only its keys, and then only its name."""


def routes(visit: Visit) -> Shown:
    page = visit.page("routes", url=f"{visit['method']} {visit['q']}".strip(), size=_ROUTES)
    return {"page": page, "diagram": _route_diagram(page.items) if page.items else None}


def schema(visit: Visit) -> Shown:
    listing = visit.ask("schema", limit=MOST_RESULTS)
    tables = listing.results
    page = visit.page_of([each for each in tables if visit["q"].lower() in each.name.lower()], _TABLES)
    named = (each for each in tables if each.name == visit["table"] and visit["database"] in ("", each.database))
    chosen = next(named, None)
    drawn = _with_neighbours(chosen, tables) if chosen else page.items
    return {
        "listing": listing,
        "page": page,
        "chosen": chosen,
        "diagram": _schema_diagram(drawn, chosen) if drawn else None,
    }


def _route_diagram(routes: list[Any]) -> Diagram:
    boxes: list[Box] = []
    numbers: dict[tuple[str, object], int] = {}

    def number(lane: str, key: object, subject: Any) -> int:
        if (lane, key) not in numbers:
            numbers[lane, key] = len(boxes)
            boxes.append(Box((lane, subject), _LANES[lane][1], _NODE, _LANES[lane][0]))
        return numbers[lane, key]

    methods = {}
    for at, route in enumerate(routes):
        middle = number("route", at, route)
        methods[middle, number("handler", route.handler_path or route.path, route)] = route.method
        methods |= {(number("caller", each.path, each), middle): route.method for each in route.callers}
    arrange_in_lanes(boxes, methods, _ROW)
    paths = {ends: curve(boxes[ends[0]], _NODE / 2, boxes[ends[1]], _NODE / 2) for ends in methods}
    return Diagram(boxes, [Arrow(path, ends, methods[ends]) for ends, path in paths.items()])


def _with_neighbours(table: Any, tables: list[Any]) -> list[Any]:
    names = {table.name, *(key.target for key in table.foreign_keys), *(key.table for key in table.referenced_by)}
    return [each for each in tables if each.database == table.database and each.name in names]


def _schema_diagram(tables: list[Any], chosen: Any) -> Diagram:
    boxes = [_table_box(each, among=1 if each is chosen else len(tables)) for each in tables]
    numbers = {(each.database, each.name): at for at, each in enumerate(tables)}
    keys = [
        (at, numbers[table.database, key.target], key)
        for at, table in enumerate(tables)
        for key in table.foreign_keys
        if (table.database, key.target) in numbers
    ]
    gaps = arrange_compactly(boxes, [(start, end) for start, end, _ in keys])
    arrows = []
    for start, end, key in keys:
        row, way = _row_of(boxes[start], key.columns), gaps.get((start, end), ())
        arrows.append(Arrow(curve(boxes[start], row, boxes[end], _HEADING / 2, way), (start, end)))
    return Diagram(boxes, arrows)


def _table_box(table: Any, *, among: int) -> Box:
    if among > _MOST_WITH_KEYS:
        return Box((table, [], set()), round(max(len(table.name), 8) * _LETTER * 1.1 + 24), _HEADING)
    in_full = among <= _MOST_IN_FULL
    pointing = {name for key in table.foreign_keys for name in key.columns}
    columns = [each for each in table.columns if in_full or each.primary_key or each.name in pointing]
    letters = max([len(table.name) + 2, *(len(each.name) + min(len(each.type), 18) + 5 for each in columns)])
    rows = len(columns) + (len(columns) < len(table.columns))
    return Box((table, columns, pointing), round(max(letters, 22) * _LETTER + 24), _HEADING + rows * _COLUMN + 8)


def _row_of(box: Box, names: list[str]) -> float:
    at = next((at for at, column in enumerate(box.subject[1]) if column.name in names), None)
    return _HEADING / 2 if at is None else _HEADING + 4 + (at + 0.5) * _COLUMN
