"""How each memory has fared in the sessions that were told it. It is private to the clone, and bears on ranking."""

from __future__ import annotations

import json
import os

from waypost.base.budget import counted
from waypost.base.files import version_of, write_atomically
from waypost.base.jsonlines import as_object, object_at
from waypost.base.project import Project
from waypost.base.result import Result

HELPED, RECURRED, QUIET = "helped", "recurred", "quiet"
_MOST_EFFECT = 0.2
_LOADED: dict[str, tuple[int, dict[str, dict[str, int]]]] = {}


class Fared(Result):
    id: str
    told: int
    helped: int
    """Sessions in which a failing command passed after it was told."""
    recurred: int
    """Sessions in which the failure that it warns of came all the same."""

    def render(self) -> str:
        after = f"its failure came back in {self.recurred:,}, and a failing command then passed in {self.helped:,}"
        return f"told in {counted(self.told, 'session')}; {after}"


def fared(project: Project, key: str) -> Fared:
    counts = _counts(project).get(key, {})
    return Fared(key, sum(counts.values()), counts.get(HELPED, 0), counts.get(RECURRED, 0))


def weights(project: Project, keys: list[str]) -> dict[str, float]:
    """Around 1. A session or two move it little."""
    counts = _counts(project)
    tallies = {key: [counts.get(key, {}).get(each, 0) for each in (HELPED, RECURRED)] for key in keys}
    return {key: 1 + _MOST_EFFECT * (good - bad) / (good + bad + 2) for key, (good, bad) in tallies.items()}


def save(project: Project, rows: list[tuple[str, str, int]]) -> None:
    """Each memory, outcome and count. The caller holds a lock."""
    fresh: dict[str, dict[str, int]] = {}
    for key, outcome, count in rows:
        fresh.setdefault(key, {})[outcome] = count
    write_atomically(_path(project), json.dumps(_counts(project) | fresh).encode())


def _counts(project: Project) -> dict[str, dict[str, int]]:
    path = _path(project)
    version = version_of(os.stat(path)) if os.path.exists(path) else 0
    if _LOADED.get(path, (None,))[0] != version:
        _LOADED[path] = version, {key: as_object(counts) for key, counts in object_at(path).items()}
    return _LOADED[path][1]


def _path(project: Project) -> str:
    return os.path.join(project.private, "helpfulness-1.json")
