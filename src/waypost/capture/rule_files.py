"""The rules that a project has written for its agents, and its decision records."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from waypost.base import scopes
from waypost.capture import cues
from waypost.capture.candidate import Candidate, merits_of
from waypost.capture.paragraphs import paragraphs_in
from waypost.capture.prose import claims_in, paths_named
from waypost.code.roles import COPY, TEST, role_of
from waypost.memory.mentions import Names

_FOR_THEIR_FOLDER = ("agents.md", "agents.override.md", "claude.md", "gemini.md", ".cursorrules", ".windsurfrules")
_ELSEWHERE = re.compile(
    r"(?:^|/)(?:\.(?:cursor|claude|windsurf)/rules/.*\.mdc?|\.github/(?:copilot-instructions|instructions/.*)\.md)$"
)
_RECORD = re.compile(r"(?:^|/)(?:adrs?|decisions|decision[-_]records?|architecture[-_]decisions?)/[^/]*\d[^/]*\.md$")
_OURS = re.compile(r"(?s)<!-- waypost[\w-]*:begin -->.*?(?:<!-- waypost[\w-]*:end -->|\Z)")
_FRONT_MATTER = re.compile(r"(?s)\A\s*---[ \t]*\n.*?\n---[ \t]*(?=\n|\Z)")
_WRITTEN_FOR_AGENTS = (0.05, "the team wrote it for its agents")


def is_rule_file(path: str) -> bool:
    lowered = path.lower()
    is_a_page_about_one = "/" in path and os.path.basename(path)[0].islower()  # such as docs/models/gemini.md
    is_named_so = os.path.basename(lowered) in _FOR_THEIR_FOLDER and not is_a_page_about_one
    is_named_so = is_named_so or bool(_ELSEWHERE.search(lowered))
    return is_named_so and role_of(f"{os.path.dirname(path)}/x.py") != COPY


def is_decision_record(path: str) -> bool:
    return bool(_RECORD.search(path.lower())) and "template" not in path.lower() and role_of(path) not in (COPY, TEST)


def own_words(markdown: str) -> str:
    """Without the front matter and what Waypost wrote, and with every line where it was."""
    for pattern in (_FRONT_MATTER, _OURS):
        markdown = pattern.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    return markdown


def asserting_words(markdown: str) -> str:
    """Without the lines that name something to forbid or to withdraw it, which need not exist."""
    lines = own_words(markdown).split("\n")
    for each in paragraphs_in("\n".join(lines)):
        if each.ban or each.is_withdrawn:
            lines[each.line - 1 : each.last_line] = [""] * (each.last_line - each.line + 1)
    return "\n".join(lines)


def rules_in(path: str, markdown: str, names: Names, outdated_lines: set[int]) -> Iterator[Candidate]:
    folder = re.sub(r"(?:^|/)\.(?:cursor|claude|windsurf|github)(?:/.*)?$", "", os.path.dirname(path))
    scope = _globs_in(markdown, folder) or [folder] * bool(folder)
    for paragraph in paragraphs_in(own_words(markdown)):
        for candidate in claims_in(paragraph, f"{path}:{paragraph.line}", names, folder):
            candidate.paths = candidate.paths or scope
            candidate.merits += [_WRITTEN_FOR_AGENTS]
            yield from [candidate] * outdated_lines.isdisjoint(range(paragraph.line, paragraph.last_line + 1))


def decision_in(path: str, markdown: str, names: Names) -> Iterator[Candidate]:
    """One claim for a record that still stands, or that was turned down."""
    paragraphs = list(paragraphs_in(own_words(markdown)))
    stated = re.search(r"(?im)^\W*status\W*:\W*(\w+)|^#+ *status\W*(\w+)", markdown)
    status = (stated[1] or stated[2]).lower() if stated else "accepted"
    decision = [
        each for each in paragraphs if re.match(r"(?i)[\d. ]*(?:the )?decision(?: outcome|s)?\W*$", each.heading)
    ]
    history = (each.text for each in paragraphs if each.heading.lower() == "status")
    if any(re.search(r"(?i)\b(?:super[sc]eded by|deprecated)", each) for each in history):
        return
    if not decision or status not in ("accepted", "approved", "adopted", "decided", "implemented", "rejected"):
        return
    title = re.sub(r"(?i)^(?:adr)?[\W\d]*", "", "".join(re.findall(r"(?m)^# +(.*)", markdown)[:1]))
    said = [sentence for each in decision[:4] for sentence in cues.sentences_in(each.text)]
    context = [
        s
        for each in paragraphs
        if re.match("(?i)context|rationale", each.heading)
        for s in cues.sentences_in(each.text)
    ]
    opening = said[: 4 if said[0].endswith(":") else 1] if said else []
    reasons = (each for each in said[len(opening) :] + context if cues.REASON.search(each))
    parts = [*opening, "" if cues.REASON.search(" ".join(opening)) else next(reasons, "")]
    text = f"{'Decided against: ' * (status == 'rejected')}{title}: ".lstrip(": ") + " ".join(filter(None, parts))
    merits = merits_of(
        (0.35, f"a decision record has it as {status}", True), (0.15, "it gives a reason", cues.REASON.search(text))
    )
    passage = "\n".join([title, *said, *context])
    source = f"{path}:{decision[0].line}"
    yield Candidate(
        cues.as_sentence(text), "decision", source, merits + cues.flaws_of(text), paths_named(text, names), passage
    )


def _globs_in(markdown: str, folder: str) -> list[str]:
    """Cursor writes them without the quotes that YAML needs, so they are not read as YAML."""
    front = _FRONT_MATTER.match(markdown)
    listed = front and re.search(r"(?im)^(?:globs|paths|applyTo):(.*(?:\n[ \t]*-.*)*)", front[0].removesuffix("---"))
    globs = []
    for each in re.findall(r"(?:[^\s,\"'{}\[\]]|\{[^{}]*\})+", listed[1]) if listed else ():
        choice = re.search(r"\{([^{}]*)\}", each)
        globs += [each.replace(choice[0], one.strip()) for one in choice[1].split(",")] if choice else [each]
    usable = (each for each in globs if each.strip("-*/") and not scopes.has_too_many_wildcards(each))
    return [scopes.tidy(f"{folder}/{each}") for each in usable]
