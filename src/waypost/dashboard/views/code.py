"""Searching and reading the code."""

from __future__ import annotations

from typing import Any

from waypost.base.errors import Refused
from waypost.dashboard import markup
from waypost.dashboard.visit import Shown, Visit

_HITS, _ENTRIES, _LINES, _PREVIEW = 25, 200, 250, 45


def search(visit: Visit) -> Shown:
    if not visit["q"]:
        return {"page": visit.page_of([], _HITS), "path": "", "line": 0, "excerpt": None}
    page: Any = visit.page("search", query=visit["q"], size=_HITS)
    first = next(iter(page.items), None)
    path, line = (visit["file"], visit.number("line")) if visit["file"] or not first else (first.path, first.line)
    excerpt: Any = path and visit.attempt("read", file=path, part=str(line or 1), limit=_LINES)
    if 0 < len(getattr(excerpt, "results", ())) < _PREVIEW:  # a short definition, so what follows it fits too
        excerpt = visit.attempt("read", file=path, part=f"{excerpt.results[0].line}-", limit=_PREVIEW)
    return {"page": page, "path": path, "line": line, **_source(excerpt)}


def symbols(visit: Visit) -> Shown:
    if not visit["file"]:
        return {"entries": visit.page("ls", path=visit["folder"] or ".", size=_ENTRIES)}
    path, line = visit["file"], visit.number("line")
    try:
        outline = visit.page("symbols", file=path, size=5_000).items
    except Refused:  # reading it says why, or works all the same
        outline = []
    holding = [each for each in outline if each.line <= line <= each.end]
    symbol = holding[-1] if holding else None
    shown = {
        "entries": None,
        "outline": visit.page_of(outline, _ENTRIES, holding=symbol),
        "symbol": symbol,
        "line": line,
    }
    if symbol and visit["show"] == "uses":
        name = ".".join(filter(None, (symbol.owner, symbol.name)))
        return shown | {"uses": visit.page("refs", name=f"{path}:{name}", key="uses")}
    start = visit.number("from") or _start(line, symbol)
    excerpt = visit.attempt("read", file=path, part=f"{start}-" * (start > 1), limit=_LINES)
    return shown | {"uses": None, "earlier": max(start - _LINES, 1) * (start > 1), **_source(excerpt)}


def _start(line: int, symbol: Any) -> int:
    """Highlighting goes wrong from inside a string, so it begins at the top or at a definition."""
    if line < _LINES - 40:
        return 1
    return int(symbol.line) if symbol and line - symbol.line < _LINES - 40 else line - 20


def _source(excerpt: Any) -> Shown:
    return {"excerpt": excerpt, "lines": markup.numbered(excerpt) if hasattr(excerpt, "results") else []}
