"""Placing boxes in columns, so that the arrows between them run from left to right and seldom cross."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import sqrt
from typing import Any

from fast_sugiyama import from_edges

from waypost.base.record import Record

_ACROSS, _DOWN, _MARGIN = 72, 22, 16
_HEIGHT_TO_WIDTH = 0.7
_LEAST_HEIGHT = 900
_MOST_ROUTED = 40

Edge = tuple[int, int]


class Box(Record):
    subject: Any
    width: float
    height: float
    x: float = 0
    y: float = 0


class Arrow(Record):
    path: str
    """As SVG has it."""
    ends: Edge
    """The positions of its boxes."""
    kind: str = ""


class Diagram(Record):
    boxes: list[Box]
    arrows: list[Arrow]

    @property
    def size(self) -> tuple[float, float]:
        corners = [(box.x + box.width + _MARGIN, box.y + box.height + _MARGIN) for box in self.boxes]
        return max(x for x, _ in corners), max(y for _, y in corners)


class _Cluster(Record):
    """A connected part. A node that is no box is a point that a long arrow passes through."""

    places: dict[int, tuple[int, float]]
    """Each node's layer, and where it is across that."""
    edges: list[Edge] = []


def arrange_in_lanes(boxes: Sequence[Box], edges: Iterable[Edge], row: float) -> None:
    """For boxes of one height that have their columns already. The parts go one under another, in the boxes' order."""
    top: float = _MARGIN
    for cluster in sorted(_clusters(len(boxes), tuple(edges), with_points=False), key=lambda each: min(each.places)):
        first = min(place for _, place in cluster.places.values())
        for node, (_, place) in cluster.places.items():
            boxes[node].y = top + (place - first) * row
        top = max(boxes[node].y for node in cluster.places) + row * 1.35


def arrange_compactly(boxes: Sequence[Box], edges: Iterable[Edge]) -> dict[Edge, list[Box]]:
    """It returns the gaps through which each arrow passes the columns between its ends, if the diagram is small."""
    area = sum((box.width + _ACROSS) * (box.height + _DOWN) for box in boxes)
    tallest = max(sqrt(area * _HEIGHT_TO_WIDTH) * 1.15, _LEAST_HEIGHT)
    clusters = _clusters(len(boxes), tuple(edges), with_points=len(boxes) <= _MOST_ROUTED)
    layers: dict[tuple[int, int], list[Box]] = defaultdict(list)
    gaps: dict[Edge, list[Box]] = {}
    for rank, cluster in enumerate(sorted(clusters, key=lambda each: -len(each.places))):
        region = rank if len(cluster.places) > _MOST_ROUTED else len(boxes)  # small parts share their columns
        placed = {node: boxes[node] if node >= 0 else Box(None, 0, -_DOWN / 2) for node in cluster.places}
        for node, (layer, _) in sorted(cluster.places.items(), key=lambda each: each[1]):
            layers[region, layer if cluster.edges else len(boxes)].append(placed[node])
        gaps |= {(way[0], way[-1]): [placed[node] for node in way[1:-1]] for way in _ways(cluster.edges)}
    # A layer that would be too tall, as beside a table that all others point at, goes on in another column.
    columns = [column for _, layer in sorted(layers.items()) for column in _wrapped(layer, tallest)]
    height, left = max(map(_height, columns)), float(_MARGIN)
    for column in columns:
        top, width = _MARGIN + (height - _height(column)) // 2, max(box.width for box in column)
        for box in column:
            box.x, box.y, box.width = left, top, width
            top += box.height + _DOWN
        left += width + _ACROSS
    return gaps | {(end, start): way[::-1] for (start, end), way in gaps.items()}


def curve(start: Box, start_y: float, end: Box, end_y: float, gaps: Sequence[Box] = ()) -> str:
    """Between the sides that face each other. Within one column, it goes round by the right."""
    stops = [(start, start_y), *((gap, gap.height / 2) for gap in gaps), (end, end_y)]
    path = ""
    for (one, one_y), (other, other_y) in pairwise(stops):
        leaves, arrives = (1, 1) if one.x == other.x else (1, -1) if one.x < other.x else (-1, 1)
        x1, y1 = one.x + one.width * (leaves > 0), one.y + one_y
        x2, y2 = other.x + other.width * (arrives > 0), other.y + other_y
        bend = max(abs(x2 - x1) / 2, 36)
        path += f"{'L' if path else 'M'}{x1:g} {y1:g}C{x1 + leaves * bend:g} {y1:g} {x2 + arrives * bend:g} {y2:g} "
        path += f"{x2:g} {y2:g}"
    return path


@lru_cache(maxsize=8)  # a graph seldom changes between visits
def _clusters(count: int, edges: tuple[Edge, ...], *, with_points: bool) -> list[_Cluster]:
    links = sorted({edge for edge in edges if edge[0] != edge[1]})
    linked = sorted({node for edge in links for node in edge})
    numbers = {node: at for at, node in enumerate(linked)}

    def own(number: int | str) -> int:
        """The library numbers its points on from the nodes."""
        return linked[int(number)] if int(number) < len(linked) else -int(number)

    renumbered = [(numbers[start], numbers[end]) for start, end in links]
    laid_out = from_edges(renumbered, vertex_spacing=1, transpose=count <= _MOST_ROUTED, dummy_vertices=with_points)
    found = [
        _Cluster(
            {own(node): (round(depth - y), x) for node, (x, y) in places},
            [(own(start), own(end)) for start, end in steps or ()],
        )
        for places, _, depth, steps in laid_out
    ]
    return found + [_Cluster({node: (0, 0)}) for node in range(count) if node not in numbers]


def _ways(steps: list[Edge]) -> Iterator[list[int]]:
    onward = {start: end for start, end in steps if start < 0}
    for way in ([start, end] for start, end in steps if start >= 0):
        while way[-1] < 0:
            way.append(onward[way[-1]])
        yield way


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
