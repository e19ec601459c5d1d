"""What the team knows about a file, told once, when the agent first touches it."""

from __future__ import annotations

from waypost.base import scopes
from waypost.base.budget import Section, fit, one_line
from waypost.base.project import Project
from waypost.hooks.markers import Markers
from waypost.memory.library import Found, Library

_LIMIT = 3_000
_MOST_PAGES = 3


def notes_on(project: Project, paths: list[str], markers: Markers) -> str:
    library = Library(project)
    guardrails, memories = library.bearing_on(paths)
    files, first = one_line(", ".join(paths), 120), one_line(paths[0], 120)
    sections = [
        _untold(f"Waypost guardrails for {files}:", guardrails, markers, f"waypost recall --path {first}", claim=2),
        _untold(f"Waypost knows about {files}:", memories, markers, f"waypost recall --path {first}", claim=0),
    ]
    applying = [
        page
        for page in library.pages()
        if any(scopes.covers(scope, path) for scope in page.paths for path in paths)
        and not markers.has(f"told page {page.name} {page.text}")
    ]
    for page in applying[:_MOST_PAGES]:
        if markers.claim(f"told page {page.name} {page.text}"):
            sections.append(Section(f"Waypost page {one_line(page.file, 100)} applies:", [page.text], 300, claim=1))
    more = [f"- {page.file}" for page in applying[_MOST_PAGES:]]
    return fit([*sections, Section("More pages apply:", more, 200, "waypost page")], _LIMIT)


def _untold(title: str, found: Found, markers: Markers, rest: str, claim: int) -> Section:
    lines = [line for line in found.lines if not markers.has(f"told {line}")]
    section = Section(title, lines, 900, rest, claim, omitted=found.omitted)
    # What does not fit stays untold, so that it can come with the next file that it applies to.
    shown = section.render(_LIMIT // 2 if claim else section.share)
    section.items = [line for line in lines if line not in shown or markers.claim(f"told {line}")]
    return section
