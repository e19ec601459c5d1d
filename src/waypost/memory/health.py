"""How much of memory holds: in all, by folder, by age, and day by day."""

from __future__ import annotations

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from waypost.base import db, scopes
from waypost.base.budget import paged
from waypost.base.clock import moment_of, stamp
from waypost.base.result import Listing, Result
from waypost.memory.census import census
from waypost.memory.library import Library
from waypost.memory.verdict import DOUBTFUL, STATUSES

_DAYS, _MONTHS = 60, 24


class Tally(Result):
    name: str
    counts: dict[str, int]
    """By status."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def doubtful(self) -> int:
        return sum(self.counts.get(status, 0) for status in DOUBTFUL)

    def render(self) -> str:
        return f"{self.name}: {', '.join(f'{count:,} {status}' for status, count in self.counts.items()) or 'none'}"


class Health(Listing):
    results: Sequence[Tally]
    """The folders, those with the most doubt first."""
    whole: Tally | None = None
    months: list[Tally] = []
    """Today's status of the memories that were written in each."""
    days: list[Tally] = []
    """The last count of each day on which this worktree made one."""

    def render(self) -> str:
        return "\n".join([self.whole.render(), super().render()]) if self.whole else "There are no memories yet."


def health(library: Library, folder: str, offset: int, limit: int) -> Health:
    """The folders are those directly inside `folder`."""
    counted = census(library).values()
    prefix = "" if folder == "." else f"{folder}/"

    @cache
    def child_holding(place: str) -> str:
        if not place.startswith(prefix):
            return ""
        name, slash, _ = place.removeprefix(prefix).partition("/")
        is_folder = slash or library.judge.tree.exists(f"{place}/.")
        return prefix + name if is_folder and not scopes.is_glob(name) else folder

    by_folder: dict[str, list[str]] = defaultdict(list)
    by_day: dict[str, list[str]] = defaultdict(list)
    for each in counted:
        for name in {folder if place == folder else child_holding(place) for place in each.claim.places or ["."]}:
            by_folder[name].append(each.memory.status)
        by_day[each.claim.created].append(each.memory.status)
    by_month: dict[str, list[str]] = defaultdict(list)
    for date, statuses in by_day.items():
        by_month[_month_of(date)] += statuses
    whole = _tally("In all", (each.memory.status for each in counted))
    note_day(library, whole.counts)
    folders = [_tally(name, statuses) for name, statuses in by_folder.items() if name]
    shown, omitted = paged(sorted(folders, key=lambda each: (-each.doubtful, -each.total, each.name)), offset, limit)
    months = [_tally(month, by_month[month]) for month in sorted(by_month) if month][-_MONTHS:]
    return Health(shown, omitted, library.warnings(), whole if counted else None, months, _days(library))


def note_day(library: Library, counts: dict[str, int]) -> None:
    noting = "INSERT INTO marks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2"
    library.keep_note(noting, f"health {stamp(time.time())[:10]}", json.dumps(counts))


def _days(library: Library) -> list[Tally]:
    latest = f"SELECT name, value FROM marks WHERE name LIKE 'health %' ORDER BY name DESC LIMIT {_DAYS}"
    found = reversed(db.rows(library.cache, latest))
    return [Tally(name.removeprefix("health "), _in_order(json.loads(counts))) for name, counts in found]


@cache
def _month_of(date: str) -> str:
    return stamp(moment)[:7] if (moment := moment_of(date)) else ""


def _tally(name: str, statuses: Iterable[str]) -> Tally:
    return Tally(name, _in_order(Counter(statuses)))


def _in_order(counts: dict[str, int]) -> dict[str, int]:
    return {status: counts[status] for status in STATUSES if counts.get(status)}
