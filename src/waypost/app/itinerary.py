"""Which routes a sweep asks for, and with what in place of their parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote

from waypost.base import scopes
from waypost.base.errors import Refused
from waypost.base.files import read_text
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.code.index.access import ask
from waypost.code.routes.findings import ANY, METHODS
from waypost.code.routes.listing import routes
from waypost.code.routes.patterns import with_values

_MOST_ROUTES = 5_000
_SAMPLES = {
    r"uuid|guid": "00000000-0000-4000-8000-000000000001",
    r"\bint\b|\\d|0-9|id\b": "1",
    r"date\b": "2024-01-31",
    r"year": "2024",
    r"email": "sample@example.com",
    r"slug|name|path|file|title|tag|\*|\.\.\.": "sample",
}


class Stop(Record):
    method: str
    route: str
    path: str
    line: int


def stops_in(project: Project, scope: str) -> tuple[list[Stop], list[str]]:
    """The routes of a file or folder, or the lines of a `.txt` file; and the index's warnings."""
    warnings: list[str] = []
    if is_a_list(scope):
        found = _listed(project, scope)
    else:
        indexed = ask(project, lambda index: routes(index, "", with_all=False, limit=1 << 30))
        warnings = indexed.warnings
        found = [
            Stop("GET" if each.method == ANY else each.method, each.url, each.path, each.line)
            for each in indexed.results
            if scope == "." or any(scopes.covers(scope, path) for path in (each.path, each.handler_path) if path)
        ]
    if not found:
        place = "the project" if scope == "." else scope
        raise Refused(f"no route was found in {place}. See `waypost routes`, or list paths in a .txt file.")
    if len(found) > _MOST_ROUTES:
        raise Refused(f"a sweep takes at most {_MOST_ROUTES:,} routes. Name a file or a folder.")
    return [*{(each.method, each.route): each for each in found}.values()], warnings


def is_a_list(path: str) -> bool:
    return path.lower().endswith(".txt")


def values_in(params: Sequence[str]) -> dict[str, str]:
    if not all(re.match(r"\w+=.", each) for each in params):
        raise Refused("--param takes NAME=VALUE, as in id=42.")
    return dict(each.split("=", 1) for each in params)


def sample_path(route: str, values: dict[str, str]) -> str:
    def value_of(spelling: str) -> str:
        given = (values[word] for word in re.findall(r"\w+", spelling) if word in values)
        guessed = (sample for cue, sample in _SAMPLES.items() if re.search(cue, spelling, re.I))
        return quote(next(given, "") or next(guessed, "1"), safe="@")

    return with_values(route, value_of)


def _listed(project: Project, file: str) -> list[Stop]:
    stops = []
    for number, line in enumerate(read_text(project.confine(file), file).split("\n"), 1):
        words = line.split()
        if words and not words[0].startswith("#"):
            method = " ".join(words[:-1]).upper() or "GET"
            if method not in METHODS or not words[-1].startswith("/"):
                raise Refused(f"{file}:{number}: a line is a path such as /health, with or without a method before it.")
            stops.append(Stop(method, words[-1], file, number))
    return stops
