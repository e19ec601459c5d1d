"""Checks on the running app."""

from __future__ import annotations

from waypost.dashboard.visit import Shown, Visit


def requests(visit: Visit) -> Shown:
    return {"app": visit.ask("app status", limit=1), "page": visit.page("app history", query=visit["q"], size=25)}


def sweep(visit: Visit) -> Shown:
    """A sweep made here has more to say than the store keeps, such as how each route fared before."""
    stored, run = visit.page("app status"), visit.desk.runs.get("app sweep")
    swept = getattr(run, "result", None)
    return {"app": stored.listing, "swept": swept, "page": visit.page_of(swept.results, 50) if swept else stored}


def errors(visit: Visit) -> Shown:
    return {"app": visit.ask("app status", limit=1), "page": visit.page("app errors")}
