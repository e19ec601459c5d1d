"""Proposals and doubtful memories, one at a time."""

from __future__ import annotations

from typing import Any

from waypost.base.budget import MOST_RESULTS
from waypost.base.errors import Refused
from waypost.dashboard import markup
from waypost.dashboard.visit import Page, Shown, Visit

_SIZE, _LINES, _AROUND = 50, 400, 9


def proposals(visit: Visit) -> Shown:
    """One that was decided elsewhere is never swapped for another, which a key on its way down would approve."""
    ranked = visit.ask("review list", limit=MOST_RESULTS).results
    page = visit.page_of(ranked, _SIZE)
    key = _chosen(visit, page)
    chosen = next((each for each in ranked if each.id == key), None)
    return {"page": page, "key": key, "proposal": chosen, "following": _following(visit, page, key)}


def doubts(visit: Visit) -> Shown:
    page = visit.page("memory list", status="doubtful", size=_SIZE)
    key = _chosen(visit, page)
    memory = key and visit.attempt("memory show", id=key)
    shown = {"page": page, "key": key, "memory": memory, "following": _following(visit, page, key)}
    return shown | (before_and_after(visit, memory) if memory and not isinstance(memory, Refused) else {})


def before_and_after(visit: Visit, memory: Any) -> Shown:
    anchors = [each for each in memory.anchors if each.path in memory.reason] or memory.anchors
    path = anchors[0].path if anchors else next(iter(memory.paths), "")
    went, came = ([line[2:] for line in memory.diff if line.startswith(sign)] for sign in "-+")
    code: Any = visit.attempt("read", file=path, part=anchors[0].symbol, limit=_LINES) if anchors else Refused()
    lines = [] if isinstance(code, Refused) or not anchors[0].symbol else markup.numbered(code)
    for line, plain in zip(lines, code.results if lines else (), strict=True):
        line.sign = "+" * any(plain.text.strip() and each.startswith(plain.text.strip()) for each in came)
    at = next((at for at, line in enumerate(lines) if line.sign), 0)
    lines = lines[max(at - _AROUND, 0) :][: 2 * _AROUND + 1]
    return {"path": path, "went": markup.highlighted(path, went), "came": markup.highlighted(path, came), "now": lines}


def _chosen(visit: Visit, page: Page) -> str:
    return visit["id"] or next((str(each.id) for each in page.items), "")


def _following(visit: Visit, page: Page, key: str) -> str:
    """Where to go once this one is decided."""
    keys = [each.id for each in page.items]
    at = keys.index(key) if key in keys else 0
    return visit.link(id=next(iter(keys[at + 1 :] or keys[:at][::-1]), ""))
