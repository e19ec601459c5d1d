"""Whether the app is up, and what the last checks of it found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from waypost.app.store import opened
from waypost.app.sweep import OUTCOMES, Swept
from waypost.app.target import configured_app, listening_address
from waypost.base import db
from waypost.base.budget import counted, paged
from waypost.base.project import Project
from waypost.base.result import Listing


class Standing(Listing):
    results: Sequence[Swept]
    """How each route fared when it was last swept, the worst first."""
    url: str = ""
    stated_in: str = ""
    is_up: bool = False
    counts: dict[str, int] = {}
    browser_errors: int = 0

    def render(self) -> str:
        if not self.url:
            return "No file of the project states the app's port. A person can run `waypost config app.port N`."
        swept = ", ".join(f"{number} {outcome}" for outcome, number in self.counts.items()) or "none"
        state = f"{'Something' if self.is_up else 'Nothing'} is listening at {self.url} (from {self.stated_in})."
        return f"{state}\nRoutes swept: {swept}. {counted(self.browser_errors, 'browser error')}."


def standing(project: Project, offset: int, limit: int) -> Standing:
    app, stated_in = configured_app(project)
    with opened(project) as store:
        query = "SELECT route, path, outcome, status FROM swept WHERE worktree = ? AND app = ''"
        stored = sorted(db.rows(store, query, project.worktree), key=lambda row: OUTCOMES.index(row[2]))
        errors = db.value(store, "SELECT count(*) FROM (SELECT DISTINCT kind, message, place FROM browser_errors)")
    shown, omitted = paged(stored, offset, limit)
    swept = [_swept(*row) for row in shown]
    url, is_up = (str(app).rstrip("/"), bool(listening_address(app))) if app else ("", False)
    return Standing(swept, omitted, [], url, stated_in, is_up, dict(Counter(row[2] for row in stored)), errors)


def _swept(key: str, path: str, outcome: str, status: int) -> Swept:
    method, _, route = key.partition(" ")
    return Swept(method, route, path, 0, outcome, status)
