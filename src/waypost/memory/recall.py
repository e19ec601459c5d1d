"""Answering a question from memory, with unreviewed proposals kept apart."""

from __future__ import annotations

import os

from waypost.base import scopes
from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing
from waypost.memory.library import Library
from waypost.memory.proposals import Proposal, Proposals

_MOST_WITH_A_FILE = 5


class Recalled(Listing):
    unreviewed: list[Proposal] = []
    unreviewed_omitted: int = 0

    def render(self) -> str:
        lines = [super().render()]
        if self.unreviewed:
            lines += ["Unreviewed, so not to be relied on:", *(proposal.render() for proposal in self.unreviewed)]
        if self.unreviewed_omitted:
            lines.append(f"({self.unreviewed_omitted} more; raise --limit to see them)")
        return "\n".join(lines)


def recalled(project: Project, cwd: str, query: str, path: str | None, limit: int) -> Recalled:
    if not query.strip() and path is None:
        raise Refused("give some words or a path, as in `waypost recall retry policy`.")
    scope = None
    if path is not None:
        scope = project.relative(path, cwd if os.path.lexists(os.path.join(cwd, path)) else "")
        if scope is None:
            raise Refused(f"{path} is outside the project. Give a path inside it.")
    library, proposals = Library(project), Proposals(project)
    found = library.search(query, scope, limit)
    unreviewed = [
        proposal
        for proposal in (proposals.matching(query) if query.strip() else proposals.ranked())
        if scope is None or _applies(proposal, scope) or (query.strip() and not proposal.paths)
    ]
    shown = unreviewed[: clamp(limit)]
    return Recalled(found.memories, found.omitted, library.warnings(), shown, len(unreviewed) - len(shown))


def _applies(proposal: Proposal, path: str) -> bool:
    return any(scopes.covers(scope, path) or scopes.covers(path, scope) for scope in proposal.paths)


def facts_about(project: Project, path: str) -> list[str]:
    """The lines that go with a file when it is read: every guardrail, and the closest memories."""
    guardrails, memories = Library(project).bearing_on([path])
    more = guardrails.omitted + memories.omitted + len(memories.lines[_MOST_WITH_A_FILE:])
    rest = [f"({more:,} more: waypost recall --path {path})"] if more else []
    return guardrails.lines + memories.lines[:_MOST_WITH_A_FILE] + rest
