"""What to tell an agent unasked about a task. It rests on exact words, as a cosine cannot tell when nothing fits."""

from __future__ import annotations

import re

from waypost.base import db
from waypost.memory.claim import Claim
from waypost.memory.helpfulness import weights
from waypost.memory.library import Library
from waypost.memory.likeness import terms_in
from waypost.memory.shown import Found

# A kind of task -> the words that mark it, and the kinds of memory that help with it most.
_TASKS = {
    "security": (
        "security auth login password token secret permission vulnerability xss csrf injection encrypt",
        "guardrail invariant gotcha",
    ),
    "performance": (
        "slow performance latency faster speed optimize optimise profile cache leak",
        "gotcha failed-approach decision",
    ),
    "bug fix": ("bug fix broken crash error fail wrong regression debug flaky", "gotcha failed-approach invariant"),
    "test": ("test coverage fixture mock assert", "convention procedure gotcha"),
    "design": (
        "design architecture refactor restructure migrate approach replace split",
        "architecture decision failed-approach",
    ),
}
COMMON_TERMS = terms_in(
    "add make change update new create implement write need want please let get set run work file code function "
    "also just now more some when then after before into out up one each them user data time way thing help look check"
)
_CANDIDATES, _MOST = 12, 3
_STRONG = 2.4


def kind_of_task(text: str) -> str:
    """Empty when no word marks it."""
    terms = terms_in(text[:4000])
    marks = {name: len(terms & terms_in(words)) for name, (words, _) in _TASKS.items()}
    return max(marks, key=marks.__getitem__) * any(marks.values())


def helpful_kinds(text: str) -> list[str]:
    return _TASKS.get(kind_of_task(text), ("", ""))[1].split()


def volunteered(library: Library, text: str, *, least: float = _STRONG) -> Found:
    text = text[:4000]
    claims = [each for each in library.claims_like(text, _CANDIDATES) if not each.refuted]
    total, kinds = library.count(), helpful_kinds(text)
    strengths = {each.id: _strength(library, each, text, total) + _fit(each, text, kinds) for each in claims}
    fared = weights(library.project, [key for key in strengths if strengths[key] >= least])
    strong = sorted(fared, key=lambda key: -strengths[key] * fared[key])
    return Found(library.judged(map(library.stored, strong[:_MOST])), len(strong[_MOST:]))


def _fit(claim: Claim, text: str, kinds: list[str]) -> float:
    """A procedure is wanted when the task has most of the words of its title."""
    title = (
        terms_in(re.split(r"[:\n]", claim.text)[0]) - COMMON_TERMS if claim.kind == "procedure" else frozenset[str]()
    )
    return _STRONG if title and len(title & terms_in(text)) > len(title) / 2 else 0.9 * (claim.kind in kinds)


def _strength(library: Library, claim: Claim, text: str, total: int) -> float:
    """A point for each telling word in common, and two for a name or a file. A word in many memories tells less."""
    shared = (terms_in(text) & terms_in(claim.text)) - COMMON_TERMS
    names = re.findall(
        r"\b(?:\w+_\w+|\w*[a-z][A-Z]\w+|[\w/-]+\.[a-z]{1,4})\b", f"{claim.text} {' '.join(claim.places)}"
    )
    is_named = any(
        len(name) > 4 and re.search(rf"(?<!\w){re.escape(name.rpartition('/')[2])}(?!\w)", text) for name in names
    )
    count = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    many = 3 + total // 20
    points = sum(1 if db.value(library.cache, count, f'"{term[:5]}"*', many) < many else 0.5 for term in shared)
    # A long prompt shares a few words with anything.
    return points * min(1, (30 / len(terms_in(text))) ** 0.5) + 2 * is_named if shared or is_named else 0
