"""The verdicts that hold for the commit, whatever else is in the working tree."""

from __future__ import annotations

import time
from functools import cache

from waypost.base import git, scopes
from waypost.base.project import FOLDER, Project
from waypost.code.sources import UNSETTLED
from waypost.memory.claim import Claim
from waypost.memory.consensus import mark_of
from waypost.memory.evidence import COMMANDS, Evidence, type_of
from waypost.memory.library import Library
from waypost.memory.tree import EVERYTHING

_PATIENCE = 1.0
"""Seconds of work. Verdicts are cached, so a later sync gets further."""
_CHECKABLE = (
    "WHERE type = 'claim' AND content ->> 'refuted' IS NULL "
    "AND (content ->> 'anchors' IS NOT NULL OR content ->> 'evidence' IS NOT NULL)"
)
_WHOLE_TREE = (EVERYTHING, ".git")


def votes(project: Project, earlier: dict[str, str]) -> dict[str, str]:
    """Each memory's status by its mark. An `earlier` vote at this commit stands, unless a command has run since."""
    library = Library(project, thorough=False)  # the sync has just read every file
    claims = {mark_of(claim): claim for claim, _ in library.select(_CHECKABLE)}
    if not claims:
        return {}
    judge = library.judge
    dirty = [path for path in git.ask_uncommitted(project)() if not path.startswith(f"{FOLDER}/")]

    @cache
    def is_dirty(item: str) -> bool:
        return any(item in _WHOLE_TREE or scopes.covers(item.rstrip("/"), path) for path in dirty)

    def vote_on(claim: Claim) -> str:
        # A command can look anywhere, so it counts only if it ran on exactly these files.
        runs = [judge.last_run(claim, each) for each in _to_run(claim)]
        if runs and (dirty or not all(run.get("tree") == judge.tree.version(EVERYTHING) != UNSETTLED for run in runs)):
            return ""
        status = judge.verdict(claim).status
        return "" if dirty and any(map(is_dirty, [*claim.places, *judge.looked_at(claim)])) else status

    found = {mark: earlier[mark] for mark in claims.keys() & earlier.keys()}
    deadline = time.thread_time() + _PATIENCE
    for mark, claim in claims.items():
        is_due = mark not in found or _to_run(claim)
        if is_due and time.thread_time() < deadline and (status := vote_on(claim)):
            found[mark] = status
    judge.save()
    return found


def _to_run(claim: Claim) -> list[Evidence]:
    return [each for each in claim.evidence if type_of(each) in (*COMMANDS, "commit")]
