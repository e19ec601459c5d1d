"""What the team knows about a file or a task, told once, when the agent first comes to it."""

from __future__ import annotations

from waypost.base import scopes
from waypost.base.budget import Section, fit, one_line
from waypost.base.project import Project
from waypost.hooks.markers import Markers
from waypost.memory.library import Library
from waypost.memory.shown import Found, Memory
from waypost.memory.verdict import DOUBTFUL
from waypost.memory.volunteering import volunteered

_LIMIT = 3_000
_MOST_PAGES = 3


def notes_on(project: Project, paths: list[str], markers: Markers, *, is_edit: bool) -> str:
    library = Library(project)
    guardrails, memories = library.bearing_on(paths)
    files, first = one_line(", ".join(paths), 120), one_line(paths[0], 120)
    doubts = Found([each for each in memories.memories if is_edit and each.status in DOUBTFUL], 0)
    memories.memories = [each for each in memories.memories if each not in doubts.memories]
    advice = "If that was meant, propose `waypost memory edit ID TEXT` or `memory confirm ID`."
    sections = [
        _untold(
            f"Waypost: after this edit, these memories are in doubt. {advice}",
            doubts,
            markers,
            "waypost verify",
            claim=3,
        ),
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
            name = one_line(page.name, 100)  # and not its file, which a synced page does not have
            sections.append(Section(f"Waypost page {name} applies:", [page.text], 300, f"waypost page {name}", claim=1))
    more = [f"- {page.name}" for page in applying[_MOST_PAGES:]]
    return fit([*sections, Section("More pages apply (waypost page NAME):", more, 200, "waypost page")], _LIMIT)


def notes_for(project: Project, prompt: str, markers: Markers) -> str:
    found = volunteered(Library(project, thorough=False), prompt)
    return fit([_untold("Waypost knows about this task:", found, markers, "waypost recall WORDS", claim=1)], _LIMIT)


def _untold(title: str, found: Found, markers: Markers, rest: str, claim: int) -> Section:
    untold = {_line(each): name for each in found.memories if not markers.has(name := _marker(each))}
    section = Section(title, list(untold), 900, rest, claim, omitted=found.omitted)
    # What does not fit stays untold, so that it can come with the next file that it applies to.
    shown = section.render(_LIMIT // 2 if claim else section.share)
    section.items = [line for line, name in untold.items() if line not in shown or markers.claim(name)]
    markers.volunteered += [each.id for each in found.memories if _line(each) in shown and _line(each) in section.items]
    return section


def _line(memory: Memory) -> str:
    is_doubtful = memory.status in DOUBTFUL
    return f"- {f'{memory.id} ' * is_doubtful}{memory.as_fact(300)}{memory.indented_diff(4)}"


def _marker(memory: Memory) -> str:
    """A memory is told again when a doubt arises or changes, and not when its line number does."""
    return f"told {memory.id} {memory.text} {(memory.status, memory.diff) if memory.status in DOUBTFUL else ''}"
