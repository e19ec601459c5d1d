"""Placing boxes in columns, so that the arrows between them run from left to right and seldom cross."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any

from fast_sugiyama import from_edges

from waypost.base.record import Record

_ACROSS, _DOWN, _MARGIN = 72, 22, 16
_TALLER_THAN_WIDE = 0.62
_LEAST_HEIGHT = 620


class Box(Record):
    subject: Any
    width: float
    height: float
    x: float = 0
    y: float = 0


class Arrow(Record):
    path: str
    """As SVG has it."""
    ends: tuple[int, int]
    """The positions of its boxes."""
    kind: str = ""


class Diagram(Record):
    boxes: list[Box]
    arrows: list[Arrow]

    @property
    def size(self) -> tuple[float, float]:
        corners = [(box.x + box.width + _MARGIN, box.y + box.height + _MARGIN) for box in self.boxes]
        return max(x for x, _ in corners), max(y for _, y in corners)


def clusters(count: int, edges: Iterable[tuple[int, int]]) -> list[dict[int, tuple[int, float]]]:
    """The connected parts, each with its nodes' layers and their places across the layer."""
    links = sorted({edge for edge in edges if edge[0] != edge[1]})
    found = [
        {int(node): (round(depth - y), x) for node, (x, y) in positions if int(node) in range(count)}
        for positions, _, depth, _ in from_edges(links, vertex_spacing=1, transpose=False, dummy_vertices=False)
    ]
    linked = {node for edge in links for node in edge}
    return found + [{node: (0, 0)} for node in range(count) if node not in linked]


def arrange_in_lanes(boxes: Sequence[Box], edges: Iterable[tuple[int, int]], row: float) -> None:
    """For boxes of one height that have their columns already. The parts go one under another, in the boxes' order."""
    top: float = _MARGIN
    for cluster in sorted(clusters(len(boxes), edges), key=min):
        first = min(place for _, place in cluster.values())
        for node, (_, place) in cluster.items():
            boxes[node].y = top + (place - first) * row
        top = max(boxes[node].y for node in cluster) + row * 1.35


def arrange_compactly(boxes: Sequence[Box], edges: Iterable[tuple[int, int]]) -> None:
    """A layer that would be too tall, as around a table that all others point at, goes on in another column."""
    area = sum((box.width + _ACROSS) * (box.height + _DOWN) for box in boxes)
    tallest = max(sqrt(area * _TALLER_THAN_WIDE) * 1.15, _LEAST_HEIGHT)
    parts = sorted(clusters(len(boxes), edges), key=len, reverse=True)
    layers: dict[float, list[Box]] = defaultdict(list)
    for cluster in parts:
        for node, (layer, _) in sorted(cluster.items(), key=lambda each: each[1]):
            layers[layer if len(cluster) > 1 else len(boxes)].append(boxes[node])
    columns = [column for _, layer in sorted(layers.items()) for column in _wrapped(layer, tallest)]
    height, left = max(map(_height, columns)), float(_MARGIN)
    for column in columns:
        top = _MARGIN + (height - _height(column)) // 2
        for box in column:
            box.x, box.y = left, top
            top += box.height + _DOWN
        left += max(box.width for box in column) + _ACROSS


def curve(start: Box, start_y: float, end: Box, end_y: float) -> str:
    """Between the sides that face each other. Within one column, it goes round by the right."""
    leaves, arrives = (1, 1) if start.x == end.x else (1, -1) if start.x < end.x else (-1, 1)
    x1, y1 = start.x + start.width * (leaves > 0), start.y + start_y
    x2, y2 = end.x + end.width * (arrives > 0), end.y + end_y
    bend = max(abs(x2 - x1) / 2, 36)
    return f"M{x1:g} {y1:g}C{x1 + leaves * bend:g} {y1:g} {x2 + arrives * bend:g} {y2:g} {x2:g} {y2:g}"


def _wrapped(layer: list[Box], tallest: float) -> list[list[Box]]:
    even = _height(layer) / (_height(layer) // tallest + 1)
    columns: list[list[Box]] = [[]]
    for box in layer:
        if _height(columns[-1]) >= even:
            columns.append([])
        columns[-1].append(box)
    return columns


def _height(column: list[Box]) -> float:
    return sum(box.height + _DOWN for box in column)
