"""`app sweep`: a request to every route, the replies sorted, and what changed since the last time."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

import httpx2

from waypost.app.client import Client, Reply
from waypost.app.itinerary import Stop, is_a_list, sample_path, stops_in
from waypost.app.recording import Run, keep, note_on
from waypost.app.store import opened
from waypost.app.target import SAFE_METHODS, Target, looks_destructive
from waypost.base import db, scopes
from waypost.base.budget import counted, paged
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Result

OUTCOMES = (
    *("server error", "no connection", "not found", "method not allowed", "bad request", "needs auth", "redirect"),
    *("ok", "skipped"),
)
"""In the order in which they need looking at."""
_BY_STATUS = {0: "no connection", 401: "needs auth", 403: "needs auth", 404: "not found", 405: "method not allowed"}
_BY_CLASS = {1: "ok", 2: "ok", 3: "redirect", 4: "bad request"}
_FAILURES = OUTCOMES[:2]


class Swept(Result):
    method: str
    route: str
    path: str
    line: int
    outcome: str
    status: int = 0
    url: str = ""
    note: str = ""
    was: str = ""
    """With `--diff`, how it fared the last time, or `new`."""

    @property
    def key(self) -> str:
        return f"{self.method} {self.route}"

    def render(self) -> str:
        was = self.was and ("(new)" if self.was == "new" else f"(was {self.was})")
        parts = (str(self.status or "---"), f"{self.method} {self.url or self.route}", f"{self.path}:{self.line}")
        return "  " + "  ".join(filter(None, (*parts, self.note, was)))


class Sweep(Run):
    results: Sequence[Swept]
    summary: str = ""
    counts: dict[str, int] = {}
    gone: list[str] = []

    def render(self) -> str:
        lines = []
        for outcome in OUTCOMES:
            group = [each.render() for each in self.results if each.outcome == outcome]
            lines += [f"{outcome}:", *group] * bool(group)
        lines += ["gone since the last sweep:", *(f"  {each}" for each in self.gone)] * bool(self.gone)
        lines += [f"({self.omitted} more; raise --limit to see them)"] * bool(self.omitted)
        return "\n".join([*lines, *self.closing_lines(), self.summary])

    def has_findings(self) -> bool:
        return any(self.counts.get(each) for each in _FAILURES)


def sweep(
    project: Project, author: str, client: Client, base: httpx2.URL, scope: str, values: dict[str, str],
    *, unsafe: bool, diff: bool, limit: int,
) -> Sweep:  # fmt: skip
    stops, warnings = stops_in(project, scope)
    rows = [
        Swept(each.method, each.route, each.path, each.line, "skipped", note=_held(each, values, unsafe))
        for each in stops
    ]
    going = [row for row in rows if not row.note]
    started = time.monotonic()
    replies = client.send([(row.method, _url_of(row, base, values)) for row in going])
    seconds = time.monotonic() - started
    for row, reply in zip(going, replies, strict=True):
        row.outcome, row.status, row.note = _outcome_of(reply), reply.status, note_on(reply, client.secrets)
        row.url = client.secrets.line(reply.url.raw_path.decode())
    for row in rows if is_a_list(scope) else ():  # a person's list may have a key in a query
        row.route = client.secrets.line(row.route)
    counts = Counter(row.outcome for row in rows)
    result = Sweep([], 0, warnings, counts={each: counts[each] for each in OUTCOMES if counts[each]})
    tally = ", ".join(f"{number} {outcome}" for outcome, number in reversed(result.counts.items()))
    result.summary = f"{counted(len(rows), 'route')} at {client.target.origin} in {seconds:.1f} s: {tally}."
    before = _swap_for_last(project, client.target, scope, rows)
    if diff and before:
        result.gone = sorted(before.keys() - {row.key for row in rows})
        rows = [row for row in going if before.get(row.key) != _fate(row.outcome, row.status)]
        for row in rows:
            row.was = before.get(row.key, "new")
        result.summary += f" {len(rows) + len(result.gone) or 'None'} changed since the last sweep."
    result.warnings += ["there is no earlier sweep to compare with"] * (diff and not before)
    result.results, result.omitted = paged(sorted(rows, key=lambda row: OUTCOMES.index(row.outcome)), 0, limit)
    keep(project, author, "sweep", replies, client.secrets, result)
    return result


def _held(stop: Stop, values: dict[str, str], unsafe: bool) -> str:
    """Why it is not asked for."""
    if "${" in stop.route:
        return "a part of its URL is known only to the running app"
    is_safe = stop.method in SAFE_METHODS and not looks_destructive(
        f"{stop.route} {unquote(sample_path(stop.route, values))}"
    )
    return "" if is_safe or unsafe else "needs --unsafe"


def _url_of(row: Swept, base: httpx2.URL, values: dict[str, str]) -> httpx2.URL:
    prefix = str(base.copy_with(query=None, fragment=None)).rstrip("/")
    try:
        return httpx2.URL(f"{prefix}/{sample_path(row.route, values).removeprefix('/')}")
    except httpx2.InvalidURL:
        raise Refused(f"{row.path}:{row.line}: this route gives no valid URL. Sweep the other files.") from None


def _outcome_of(reply: Reply) -> str:
    if reply.is_broken and reply.status < 500:
        return "no connection"
    location = reply.headers.get("location", "") * (reply.status // 100 == 3)
    is_login = re.search(r"(?i)(?<![a-z])(?:log|sign)[-_]?in(?![a-z])", location.partition("?")[0])
    if is_login and is_login[0] not in reply.url.path:
        return "needs auth"
    return _BY_STATUS.get(reply.status) or _BY_CLASS.get(reply.status // 100, "server error")


def _fate(outcome: str, status: int) -> str:
    return f"{status} {outcome}" if status else outcome


def _swap_for_last(project: Project, target: Target, scope: str, rows: list[Swept]) -> dict[str, str]:
    """Store these, and give how each route in the scope fared before. A skipped route keeps its last outcome."""
    app = (project.worktree, "" if target.is_configured else target.origin)
    keys = {row.key for row in rows}
    with opened(project) as store, store:
        last = db.rows(store, "SELECT route, outcome, status, path FROM swept WHERE worktree = ? AND app = ?", *app)
        before = {key: _fate(*fared) for key, *fared, path in last if key in keys or _is_within(scope, path)}
        gone = [(*app, key) for key in before.keys() - keys]
        store.executemany("DELETE FROM swept WHERE worktree = ? AND app = ? AND route = ?", gone)
        sent = [(*app, row.key, row.outcome, row.status, row.path) for row in rows if row.outcome != "skipped"]
        store.executemany("REPLACE INTO swept VALUES (?, ?, ?, ?, ?, ?)", sent)
    return before


def _is_within(scope: str, path: str) -> bool:
    return path == scope if is_a_list(path) else scope == "." or scopes.covers(scope, path)
