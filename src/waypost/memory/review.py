"""The queue of proposals: scoring each for a reviewer's time, and carrying out the verdict."""

from __future__ import annotations

import re
import time
from heapq import heappop, heappush

from waypost.base.budget import one_line
from waypost.base.clock import DAY
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.memory import curation
from waypost.memory.anchors.anchor import Anchor
from waypost.memory.claim import Claim, new_claim
from waypost.memory.evidence import described
from waypost.memory.intake import Kept, accept, anchor
from waypost.memory.library import Library
from waypost.memory.likeness import contradicts, overlap
from waypost.memory.lookalikes import Lookalikes
from waypost.memory.proposals import BASE_SCORE, Draft, Proposals
from waypost.memory.recovery import AUTHOR
from waypost.memory.verdict import DOUBTFUL, STALE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LOW_SCORE, _LOW_SCORES_WAIT = 0.5, 14 * DAY
_REASONS = ("because", " since ", " so ", "otherwise", "instead", "rather than")
_PASSING = re.compile(r"\b(todo|for now|currently|today|this session|i (just|will|have|think)|maybe)\b")
_SOMEWHAT_ALIKE = 0.3


class Proposal(Result):
    id: str
    text: str
    kind: str
    level: str
    paths: list[str]
    author: str
    score: float
    action: str
    note: str
    reasons: list[str]
    """What raised and lowered the score."""
    evidence: list[str]
    similar: list[str]
    """Memories that it replaces, repeats or contradicts."""
    source: str = ""
    risk: str = ""
    status: str = "proposed"
    ticket: Result | None = None

    def render(self) -> str:
        where = f" ({', '.join(self.paths)})" if self.paths else ""
        action = f"{self.action}: " * (self.action != "add")
        label = f"{self.id}  {self.score:.2f}  [{f'{self.kind} {self.level}'.strip()}, unreviewed, from {self.author}]"
        head = f"{label} {action}{one_line(self.text, 4000)}{where}"
        evidence = (
            each for each in self.evidence if not each.startswith(("anchor", "commit" if self.source else "anchor"))
        )
        details = [
            self.risk and f"risk: {self.risk}",
            self.source and f"source: {self.source}",
            self.ticket and self.ticket.render(),
            self.note,
            *evidence,
            *self.similar,
        ]
        return "\n".join([head, *(f"    {each}" for each in details if each)])


class Queue:
    def __init__(self, project: Project) -> None:
        self.proposals, self._project = Proposals(project), project
        self._library = Library(project)
        self._lookalikes = Lookalikes(self._library)

    def ranked(self, *, tidy: bool = True) -> list[Proposal]:
        return self.best(len(self.proposals.drafts), tidy=tidy)[0]

    def best(self, limit: int, *, tidy: bool = True) -> tuple[list[Proposal], int]:
        """Best first, and how many more wait. A low score that has waited two weeks goes to the trash.

        Comparing a proposal with the code, memory and the rejected ones is slow, and can only lower its score. So that
        is done just for those that might otherwise be among the best.
        """
        drafts = {draft.id: draft for draft in self.proposals.drafts if self._still_applies(draft)}
        hopes = ((_score(_own_merits(draft)), draft) for draft in drafts.values())
        waiting = sorted((-hope, draft.id) for hope, draft in hopes if self._stays(draft, hope, tidy))
        scored, shown = dict[str, Proposal](), list[Proposal]()
        while waiting and len(shown) < limit:
            _, key = heappop(waiting)
            if key in scored:
                shown.append(scored[key])
            elif self._stays(drafts[key], scored.setdefault(key, self.scored(drafts[key])).score, tidy):
                heappush(waiting, (-scored[key].score, key))
        return shown, len(waiting)

    def named(self, keys: Iterable[str]) -> list[Draft]:
        return list({draft.id: draft for draft in map(self.proposals.get, keys)}.values())

    def reword(self, draft: Draft, text: str) -> str:
        """Put a reviewer's wording in its place, under a new id. For a memory that was to be retired, it is an edit."""
        old = self._subject(draft) or draft.claim
        claim = new_claim(text, old.kind, old.paths, old.level, old.author if draft.action == "add" else "person")
        curation.inherit(claim, old)
        if draft.action == "add":
            claim.supersedes = old.supersedes
        anchor(self._library, [claim])
        new = Draft(claim.id, "add", claim, "", claim.author, time.time(), draft.worktree, branch=draft.branch)
        self.proposals.put(new)
        self.proposals.withdraw(draft)
        return claim.id

    def approve(self, drafts: list[Draft]) -> list[Kept]:
        added = [draft for draft in drafts if draft.action == "add"]
        kept = dict(
            zip((each.id for each in added), accept(self._project, [each.claim for each in added]), strict=True)
        )
        for draft in sorted(drafts, key=lambda each: (each.id not in kept, each.action == "forget")):
            if draft.id not in kept:
                kept[draft.id] = curation.carry_out(self._project, draft.action, draft.claim.id, draft.note)
            self.proposals.withdraw(draft)
        return [kept[draft.id] for draft in drafts]

    def reject(self, drafts: list[Draft]) -> list[Kept]:
        for draft in drafts:
            self.proposals.file_under("rejected", draft, time.time())
        return [Kept(draft.id, "rejected") for draft in drafts]

    def scored(self, draft: Draft) -> Proposal:
        claim = self._subject(draft) or draft.claim
        similar = self._similar(draft) if draft.action == "add" else []
        points = [
            *_own_merits(draft),
            *(self._drawbacks(draft) if draft.action == "add" else ()),
            *((worth, why.partition(" ")[0] + " a memory") for worth, why in similar if worth),
        ]
        score = _score(points)
        evidence = [*map(described, claim.evidence), *(f"anchor: {Anchor(**each).render()}" for each in claim.anchors)]
        if (verdict := self._library.judge.verdict(claim)).status in DOUBTFUL:
            evidence += [f"{verdict.status}: {verdict.reason}"] * (verdict.reason != draft.note) + verdict.diff
        reasons = [f"{worth:+.2f} {why}" for worth, why in points]
        about = (draft.action, draft.note, reasons, evidence, [why for _, why in similar], claim.source, draft.risk)
        return Proposal(draft.id, claim.text, claim.kind, claim.level, claim.paths, draft.author, score, *about)

    def _still_applies(self, draft: Draft) -> bool:
        claim = self._subject(draft)
        return claim is not None and (draft.author != AUTHOR or self._library.judge.verdict(claim).status == STALE)

    def _stays(self, draft: Draft, score: float, tidy: bool) -> bool:
        stays = score >= LOW_SCORE or time.time() - draft.at <= _LOW_SCORES_WAIT
        if tidy and not stays:
            self.proposals.file_under("trash", draft, time.time())
        return stays

    def _subject(self, draft: Draft) -> Claim | None:
        """The new claim, or the memory as it is now. None if that was replaced, or is on another branch."""
        if draft.action == "add":
            return draft.claim
        found = self._library.select("WHERE id = ? AND type = 'claim'", draft.claim.id)
        return found[0][0] if found else None

    def _drawbacks(self, draft: Draft) -> list[tuple[float, str]]:
        claim = draft.claim
        verdict = self._library.judge.verdict(claim)
        rejected = [each for each in self.proposals.rejected if each.action == "add"]
        nearest = max((overlap(claim.text, each.claim.text) for each in rejected), default=0)
        of_its_kind = sum(each.claim.kind == claim.kind and each.author == draft.author for each in rejected[-20:])
        drawbacks = (
            (-0.35, f"it is already in doubt: {verdict.reason}", verdict.status in DOUBTFUL),
            (-round(0.6 * nearest, 2), "it is like one that was rejected", nearest >= _SOMEWHAT_ALIKE),
            (-0.1, f"this agent's {claim.kind}s are often rejected", of_its_kind >= 5),
        )
        return [(worth, why) for worth, why, applies in drawbacks if applies]

    def _similar(self, draft: Draft) -> list[tuple[float, str]]:
        claim = draft.claim
        replaced = self._library.select("WHERE id = ? AND type != 'page'", claim.supersedes) if claim.supersedes else []
        found = [(-0.35, f"replaces {other.id}: {one_line(other.text, 300)}") for other, _ in replaced[:1]]
        for other in (each for each in self._lookalikes.of(claim.text) if each.id != claim.supersedes):
            relation = "contradicts" if contradicts(claim.text, other.text) or other.refuted else "repeats"
            found.append((-0.35, f"{relation} {other.id}: {one_line(other.text, 300)}"))
        return [(worth * (at == 0), why) for at, (worth, why) in enumerate(found)]


def _own_merits(draft: Draft) -> list[tuple[float, str]]:
    if draft.action != "add":
        # Each stays under 0.7, so that a script which approves the best never retires or confirms a memory.
        return [(0.25, "the memory is stale") if draft.author == AUTHOR else (0.15, "it is about an accepted memory")]
    if draft.merits:  # a miner has judged the words already, and nearly all that it finds has a path
        return [(worth, why) for worth, why in draft.merits]
    claim, text = draft.claim, draft.claim.text.lower()
    merits = (
        (0.2, "it says where it applies", claim.places),
        (0.15, "it can be checked", claim.anchors or claim.evidence),
        (0.15, "it gives a reason", any(cue in text for cue in _REASONS)),
        (0.1, "it is short enough to judge", 20 <= len(text) <= 300),
        (-0.2, "it sounds temporary or unsure", _PASSING.search(text)),
    )
    return [(worth, why) for worth, why, applies in merits if applies]


def _score(points: list[tuple[float, str]]) -> float:
    return round(min(max(BASE_SCORE + sum(worth for worth, _ in points), 0.0), 1.0), 2)
