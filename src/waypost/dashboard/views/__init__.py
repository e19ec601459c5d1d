"""Every view, by its address. A view asks operations and arranges their answers; it decides nothing."""

from __future__ import annotations

from collections.abc import Callable

from waypost.base.record import Record
from waypost.dashboard.views import actions, app, code, diagrams, memory, now, review
from waypost.dashboard.views.now import waiting
from waypost.dashboard.visit import Shown, Visit

__all__ = ["SECTIONS", "VIEWS", "waiting"]


class View(Record):
    title: str
    path: str
    template: str
    gather: Callable[[Visit], Shown]
    is_live: bool = True


class Section(Record):
    title: str
    views: list[View]


SECTIONS = [
    Section("Now", [View("Now", "/", "now/page.html", now.now)]),
    Section(
        "Review",
        [
            View("Proposals", "/review", "review/proposals.html", review.proposals),
            View("In doubt", "/review/doubts", "review/doubts.html", review.doubts),
        ],
    ),
    Section(
        "Memory",
        [
            View("Claims", "/memory", "memory/claims.html", memory.claims),
            View("Health", "/memory/health", "memory/health.html", memory.health),
            View("Audit", "/memory/audit", "memory/audit.html", memory.audit),
            View("Pages", "/memory/pages", "memory/pages.html", memory.pages),
            View("Sessions", "/memory/sessions", "memory/sessions.html", memory.sessions),
            View("Journal", "/memory/journal", "memory/journal.html", memory.journal),
        ],
    ),
    Section(
        "Code",
        [
            View("Search", "/code", "code/search.html", code.search, is_live=False),
            View("Symbols", "/code/symbols", "code/symbols.html", code.symbols, is_live=False),
            View("Routes", "/code/routes", "code/routes.html", diagrams.routes, is_live=False),
            View("Schema", "/code/schema", "code/schema.html", diagrams.schema, is_live=False),
        ],
    ),
    Section(
        "App",
        [
            View("Requests", "/app", "app/requests.html", app.requests),
            View("Sweep", "/app/sweep", "app/sweep.html", app.sweep),
            View("Browser errors", "/app/errors", "app/errors.html", app.errors),
        ],
    ),
    Section(
        "Actions",
        [
            View("Chores", "/actions", "actions/chores.html", actions.chores),
            View("Tracker", "/actions/tracker", "actions/tracker.html", actions.tracker, is_live=False),
        ],
    ),
]
VIEWS = {view.path: view for section in SECTIONS for view in section.views}
