"""The orders in which tools apply migrations."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

CYCLE = "a cycle of dependencies"


def natural(name: str) -> list[tuple[int, str]]:
    """A key by which 2 comes before 10, and 1 before 1.1."""
    pieces = re.findall(r"([0-9]+)|([^\W\d_]+)", name.lower())
    return [(len(digits.lstrip("0")), digits.lstrip("0")) if digits else (-1, word) for digits, word in pieces]


def dependency_order(needs: Mapping[str, list[str]]) -> tuple[list[str], list[str]]:
    """Each path after those that it needs, and then the paths at which a cycle had to be cut."""
    is_done: dict[str, bool] = {}
    order, cuts = [], []
    waiting = [("", iter(sorted(needs, key=natural)))]
    while waiting:  # not by recursion, since a chain can be thousands long
        path, rest = waiting[-1]
        needed = next(rest, None)
        if needed is None:
            waiting.pop()
            is_done[path] = True
            order.append(path)
        elif needed not in is_done:
            is_done[needed] = False
            waiting.append((needed, iter(needs[needed])))
        elif not is_done[needed]:
            cuts.append(path)
    return order[:-1], cuts
