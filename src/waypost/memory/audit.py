"""Looking at memory as a whole, and at one memory in full."""

from __future__ import annotations

import time

from waypost.base import db
from waypost.base.budget import clamp, counted, one_line, paged
from waypost.base.clock import DAY, ago
from waypost.base.result import Listing, Result
from waypost.memory.anchors.anchor import Anchor
from waypost.memory.census import census
from waypost.memory.claim import Claim
from waypost.memory.consensus import Consensus, consensus_on
from waypost.memory.evidence import described
from waypost.memory.helpfulness import Fared, fared
from waypost.memory.judge import last_confirmed
from waypost.memory.library import Library
from waypost.memory.likeness import ALIKE, contradicts, overlap
from waypost.memory.ranking import best_for
from waypost.memory.shown import Memory
from waypost.memory.verdict import RECHECK, REFUTED, STALE, VERIFIED

_LONG = 90 * DAY
_MOST_MISSES = 10


class Detailed(Memory):
    author: str
    created: str
    confirmed: str
    pinned: bool
    evidence: list[dict[str, str]]
    anchors: list[Anchor]
    supersedes: list[str]
    superseded_by: str
    source: str
    fared: list[Fared]
    """This version, then each earlier one."""
    consensus: list[Consensus]
    """What the team's machines found, on each branch, as of the last `sync`."""

    def render(self) -> str:
        facts = {
            "superseded by": self.superseded_by,
            self.status: f"{self.reason}{self.indented_diff(len(self.diff))}",
            "confidence": f"{self.confidence:.2f}{', pinned' * self.pinned}",
            "paths": ", ".join(self.paths),
            "author": f"{self.author} {self.created[:10]}".strip(),
            "source": self.source,
            "confirmed": self.confirmed[:10],
            "supersedes": ", ".join(self.supersedes),
            "file": self.file,
        }
        lines = [f"{self.id}  [{f'{self.kind} {self.level}'.strip()}] {self.text}"]
        lines += [f"{name}: {value}" for name, value in facts.items() if value]
        lines += [f"team: {each.render()}" for each in self.consensus]
        if any(each.told for each in self.fared):
            lines += [
                f"{f'before, as {each.id}' if at else 'this version'}: {each.render()}"
                for at, each in enumerate(self.fared)
            ]
        return "\n".join(
            [*lines, *map(described, self.evidence), *(f"rests on {each.render()}" for each in self.anchors)]
        )


class Marked(Memory):
    why: list[str]

    def render(self) -> str:
        return f"{self.id}  ({', '.join(self.why)}) {self.as_fact(200)}"


class Miss(Result):
    query: str
    count: int


class Audit(Listing):
    misses: list[Miss] = []

    def render(self) -> str:
        asked = [f"  {one_line(each.query, 100)} ({counted(each.count, 'time')})" for each in self.misses]
        weak = super().render().replace("Nothing found.", "No memory stands on weak ground.")
        return "\n".join([weak, *["Asked for, and not found:"] * bool(asked), *asked])


def detailed(library: Library, key: str) -> Detailed:
    (claim, file), *older = library.lineage(key)
    library.note_use(claim.id)
    memory, anchors = library.judged([(claim, file)])[0], [Anchor(**each) for each in claim.anchors]
    history = {"supersedes": [each.id for each, _ in older], "superseded_by": library.successor_of(claim.id)}
    kept = {name: getattr(claim, name) for name in ("author", "created", "confirmed", "pinned", "evidence", "source")}
    kept["fared"] = [fared(library.project, each.id) for each in (claim, *(each for each, _ in older))]
    kept["consensus"] = consensus_on(library.project, claim)
    return Detailed(**vars(memory), **kept, **history, anchors=anchors)  # type: ignore[arg-type]


def related(library: Library, key: str, limit: int) -> Listing:
    """What it replaced, then what rests on the same code, then what is alike in words or meaning."""
    (claim, _), *older = library.lineage(key)
    found = {each.id: Marked(**vars(each), why=["replaced by it"]) for each in library.judged(older)}
    beside = [memory for path in claim.places for memory in library.about(path, clamp(limit) + 1).memories]
    alike = best_for(library, claim.text, None, clamp(limit) + 1, by_meaning=True)[0].memories
    for memories, why in ((alike, "alike"), (beside, "same files")):
        for each in memories:
            is_opposed = (
                why == "alike" and overlap(claim.text, each.text) >= ALIKE and contradicts(claim.text, each.text)
            )
            found.setdefault(each.id, Marked(**vars(each), why=[])).why.append("contradicts it" if is_opposed else why)
    ranked = sorted((each for each in found.values() if each.id != claim.id), key=lambda each: -len(each.why))
    return Listing(*paged(ranked, 0, limit))


def audit(library: Library, limit: int) -> Audit:
    weighed = [
        (found, each.memory) for each in census(library).values() if (found := _weaknesses(each.claim, each.memory))
    ]
    weighed.sort(key=lambda each: (-sum(each[0].values()), each[1].confidence))
    shown, omitted = paged(weighed, 0, limit)
    weak = [Marked(**vars(memory), why=list(found)) for found, memory in shown]
    asked = db.rows(library.cache, "SELECT query, count FROM misses ORDER BY count DESC, at DESC")
    misses = [Miss(*each) for each in asked if not library.matching(each[0], 1, "AND")][:_MOST_MISSES]
    return Audit(weak, omitted, library.warnings(), misses)


def _weaknesses(claim: Claim, memory: Memory) -> dict[str, int]:
    since = last_confirmed(claim)
    is_old = since and time.time() - since > _LONG and memory.status != VERIFIED and not claim.pinned
    found = {
        STALE: 4 * (memory.status == STALE),
        "its code changed": 3 * (memory.status == RECHECK),
        f"written by {claim.author}": 2 * (claim.author not in ("person", "") and not claim.confirmed),
        "no evidence": 2 * (not claim.anchors and not claim.evidence),
        f"last confirmed {ago(since)}" if is_old else "": int(bool(is_old)),
    }
    return {why: weight for why, weight in found.items() if weight and memory.status != REFUTED}
