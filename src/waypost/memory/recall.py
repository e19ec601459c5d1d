"""Answering a question from memory and pages, with what nobody has reviewed kept apart."""

from __future__ import annotations

import os
import time
from collections import Counter

from waypost.base import scopes
from waypost.base.budget import clamp, one_line
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.base.result import Listing, Result
from waypost.memory.library import Library
from waypost.memory.likeness import terms_in
from waypost.memory.proposals import Proposals
from waypost.memory.ranking import best_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Summaries = Callable[[list[str]], list[tuple[str, str, str]]]
    Item = TypeVar("Item", "Passage", "Unreviewed")

_MOST_WITH_A_FILE, _MOST_PASSAGES, _MOST_MISSES = 5, 2, 200
_ENOUGH = 1 / 3


class Passage(Result):
    file: str
    text: str

    def render(self) -> str:
        return f"{self.file}: {self.text}"


class Unreviewed(Result):
    id: str
    text: str
    kind: str
    author: str
    paths: list[str] = []
    status: str = "proposed"

    def render(self) -> str:
        where = f" ({', '.join(self.paths)})" if self.paths else ""
        return f"{self.id}  [{self.kind}, unreviewed, from {self.author}] {one_line(self.text, 4000)}{where}"


class Recalled(Listing):
    pages: list[Passage] = []
    unreviewed: list[Unreviewed] = []
    unreviewed_omitted: int = 0

    def render(self) -> str:
        has_only_others = not self.results and (self.pages or self.unreviewed)
        lines = [super().render().replace("Nothing found.", "No memory found.", bool(has_only_others))]
        lines += [each.render() for each in self.pages]
        if self.unreviewed:
            lines += ["Unreviewed, so not to be relied on:", *(each.render() for each in self.unreviewed)]
        if self.unreviewed_omitted:
            lines.append(f"({self.unreviewed_omitted} more; raise --limit to see them)")
        return "\n".join(lines)


def recalled(project: Project, cwd: str, query: str, path: str | None, limit: int, summaries: Summaries) -> Recalled:
    query = query.strip()[:4096]
    if not query and path is None:
        raise Refused("give some words or a path, as in `waypost recall retry policy`.")
    scope = None if path is None else scope_of(project, cwd, path)
    library = Library(project)
    found, notes = best_for(library, query, scope, limit) if query else (library.about(scope or ".", limit), [])
    proposed, unread = _proposed(project, query, scope, clamp(limit))
    found_summaries = summaries(sorted(terms_in(query))[:20]) if scope is None else []
    proposed += [
        Unreviewed(key[:8], text, "session summary", client, [], "unreviewed") for key, text, client in found_summaries
    ]
    unreviewed = _sharing(query, proposed) if query else proposed
    paragraphs = [Passage(page.file, each) for page in library.pages() for each in page.text.split("\n\n") if query]
    passages = [Passage(each.file, one_line(each.text, 400)) for each in _sharing(query, paragraphs)[:_MOST_PASSAGES]]
    if query and not (passages or any(_share(query, each.text) for each in found.memories)):
        _note_miss(library, query)
    shown = unreviewed[: clamp(limit)]
    omitted = unread + len(unreviewed) - len(shown)
    return Recalled(found.memories, found.omitted, library.warnings() + notes, passages, shown, omitted)


def scope_of(project: Project, cwd: str, path: str) -> str:
    scope = project.relative(path, cwd if os.path.lexists(os.path.join(cwd, path)) else "")
    if scope is None:
        raise Refused(f"{path} is outside the project. Give a path inside it.")
    return scope


def _proposed(project: Project, query: str, scope: str | None, limit: int) -> tuple[list[Unreviewed], int]:
    """The best proposals, and how many more there are."""
    proposals, terms = Proposals(project), terms_in(query)
    cards, shared = proposals.cards, Counter[str]()
    for term in (f" {each} " for each in terms):
        shared.update([key for key, card in cards.items() if term in card.get("terms", "")])
    sharing = (key for key, count in shared.items() if count / len(terms) >= _ENOUGH)
    keys = sorted(sharing, key=lambda key: (-shared[key], key)) if query else [k for k in cards if "terms" in cards[k]]
    if scope is not None:
        keys = [key for key in keys if _applies(cards[key]["places"], scope) or (query and not cards[key]["paths"])]
    read = ((draft.claim, draft.author) for draft in proposals.read(keys[:limit]))
    return [Unreviewed(each.id, each.text, each.kind, author, each.paths) for each, author in read], len(keys[limit:])


def _share(query: str, text: str) -> float:
    return len(terms_in(query) & terms_in(text)) / (len(terms_in(query)) or 1)


def _sharing(query: str, items: list[Item]) -> list[Item]:
    """Those with a third of the query's words, the most first."""
    return sorted(
        (each for each in items if _share(query, each.text) >= _ENOUGH), key=lambda each: -_share(query, each.text)
    )


def _applies(places: list[str], path: str) -> bool:
    return any(scopes.covers(scope, path) or scopes.covers(path, scope) for scope in places)


def _note_miss(library: Library, query: str) -> None:
    """For `memory audit`."""
    counting = "INSERT INTO misses VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1, at = excluded.at"
    oldest = f"DELETE FROM misses WHERE at < (SELECT at FROM misses ORDER BY at DESC LIMIT 1 OFFSET {_MOST_MISSES})"
    library.keep_note(f"{counting}; {oldest}", one_line(sanitize(query, 200), 200).lower(), time.time())


def facts_about(project: Project, path: str) -> list[str]:
    """The lines that go with a file when it is read: every guardrail, and the closest memories."""
    guardrails, memories = Library(project).bearing_on([path])
    more = guardrails.omitted + memories.omitted + len(memories.lines[_MOST_WITH_A_FILE:])
    rest = [f"({more:,} more: waypost recall --path {path})"] if more else []
    return guardrails.lines + memories.lines[:_MOST_WITH_A_FILE] + rest
