"""What went wrong in a browser, from audits and from the development script, grouped and by page."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from waypost.app.secrecy import Secrets
from waypost.app.store import opened
from waypost.base import db
from waypost.base.budget import counted, first_few, paged
from waypost.base.clock import ago
from waypost.base.project import Project
from waypost.base.result import Listing, Result

KINDS = ("unfinished page", "exception", "rejection", "failed request", "console error", "console warning")
UNFINISHED, EXCEPTION, REJECTION, FAILED_REQUEST, ERROR, WARNING = KINDS
Sighting = tuple[str, str, str, str]
"""The kind, the message, the place in a script, and the page."""
_MOST_KEPT = 2_000


class BrowserError(Result):
    kind: str
    message: str
    place: str
    count: int = 0
    pages: list[str] = []
    sources: list[str] = []
    at: float = 0

    def render(self) -> str:
        when = f" ({' and '.join(self.sources)}, {ago(self.at)})" * bool(self.sources)
        place = f"  at {self.place}" * bool(self.place)
        return f"{self.kind}: {self.message!r}{place}\n  {counted(self.count, 'time')} on {first_few(self.pages)}{when}"


class Cleared(Result):
    cleared: int

    def render(self) -> str:
        return f"Cleared {counted(self.cleared, 'browser error')}."


def cleaned(sighting: Sighting, secrets: Secrets) -> Sighting:
    kind, message, place, page = sighting
    return kind, secrets.line(message), secrets.line(place, 200), secrets.line(page, 200)


def grouped(counts: Iterable[tuple[Sighting, int]]) -> dict[tuple[str, str, str], BrowserError]:
    groups: dict[tuple[str, str, str], BrowserError] = {}
    for (kind, message, place, page), count in counts:
        group = groups.setdefault((kind, message, place), BrowserError(kind, message, place))
        group.count += count
        group.pages.append(page)
    return groups


def save(project: Project, source: str, counts: Counter[Sighting], audited: Sequence[str] = ()) -> None:
    """A new audit of a page replaces the last, so that an error which was fixed goes."""
    adding = """
        INSERT INTO browser_errors VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET at = excluded.at, source = excluded.source, count = count + excluded.count
    """
    surplus = f"SELECT rowid FROM browser_errors ORDER BY at DESC LIMIT -1 OFFSET {_MOST_KEPT}"
    now = time.time()
    with opened(project) as store, store:
        store.executemany("DELETE FROM browser_errors WHERE source = ? AND page = ?", [(source, p) for p in audited])
        store.executemany(adding, [(now, source, *sighting, count) for sighting, count in counts.items()])
        store.execute(f"DELETE FROM browser_errors WHERE rowid IN ({surplus})")


def latest(project: Project, limit: int) -> Listing:
    with opened(project) as store:
        rows = db.rows(store, "SELECT * FROM browser_errors ORDER BY at DESC, rowid")
    groups = grouped((row[2:6], row[6]) for row in rows)
    for at, source, kind, message, place, *_ in rows:
        group = groups[kind, message, place]
        group.at, group.sources = max(group.at, at), sorted({source, *group.sources})
    return Listing(*paged([*groups.values()], 0, limit))


def clear(project: Project) -> Cleared:
    with opened(project) as store, store:
        rows = db.rows(store, "DELETE FROM browser_errors RETURNING kind, message, place")
    return Cleared(len(set(rows)))
