"""What the team knows, and what happened."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.dashboard.visit import Shown, Visit


def claims(visit: Visit) -> Shown:
    if visit["by"] == "meaning" and visit["q"]:
        page = visit.page("recall", query=visit["q"], path=visit["path"] or None, size=20)
    else:
        page = visit.page(
            "memory list", words=visit["q"], kind=visit["kind"], status=visit["status"], path=visit["path"]
        )
    key = visit["id"] or next((each.id for each in page.items), "")
    memory = key and visit.attempt("memory show", id=key)
    earlier = [] if not memory or isinstance(memory, Refused) else memory.supersedes
    return {
        "page": page,
        "key": key,
        "memory": memory,
        "earlier": [visit.ask("memory show", id=each) for each in earlier],
    }


def health(visit: Visit) -> Shown:
    return {"page": visit.page("memory health", path=visit["path"], size=25)}


def audit(visit: Visit) -> Shown:
    return {"page": visit.page("memory audit")}


def pages(visit: Visit) -> Shown:
    listing = visit.ask("page")
    name = visit["name"] or next((each.name for each in listing.results), None)
    return {"listing": listing, "page": name and visit.attempt("page", name=name), "name": name}


def sessions(visit: Visit) -> Shown:
    return {"page": visit.page("journal summaries", size=25)}


def journal(visit: Visit) -> Shown:
    if visit["q"]:
        return {"page": visit.page("journal search", query=visit["q"])}
    page = visit.page("recent")
    page.items.reverse()
    return {"page": page}
