"""From candidates to proposals: the best few, anchored, and none that the team has seen before."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from waypost.base import scopes
from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing
from waypost.capture.candidate import WORTH_PROPOSING, Candidate, merits_of
from waypost.capture.cues import particulars_in
from waypost.capture.ledger import Ledger
from waypost.memory.claim import Claim, checked_scopes, new_claim
from waypost.memory.intake import anchor
from waypost.memory.library import Library
from waypost.memory.likeness import contradicts, overlap
from waypost.memory.mentions import Mention
from waypost.memory.proposals import Draft, Proposals
from waypost.memory.review import Proposal, Queue

MOST_PROPOSED = 1_000
_SAME = 0.55
_LOOKED_AT = 600
_EACH_REPEAT, _MOST_FOR_REPEATS = 0.1, 0.2
_EACH_FROM_ONE_FILE = 0.015
_MOST_OUTDATED_SHOWN = 30


class Mined(Listing):
    results: Sequence[Proposal]
    read: str = ""
    known: int = 0
    """Left out as repeats of a memory, a proposal or a rejection."""
    dropped: int = 0
    """A model's claims that named what does not exist."""
    tokens: int = 0
    spending: str = ""
    outdated: list[Mention] = []
    problems: list[str] = []

    def render(self) -> str:
        lines = [each.render() for each in self.results]
        if self.outdated:
            lines += ["Out of date:", *(f"  {each.render()}" for each in self.outdated[:_MOST_OUTDATED_SHOWN])]
            more = len(self.outdated) - _MOST_OUTDATED_SHOWN
            lines += [f"  ({more:,} more; --json has all)"] * (more > 0)
        lines += [f"warning: {each}" for each in self.warnings] + [f"error: {each}" for each in self.problems]
        return "\n".join([*lines, self.summary()])

    def summary(self) -> str:
        counts = [counted(len(self.results), "proposal"), f"{self.known:,} known already" * bool(self.known)]
        counts.append(f"{self.dropped:,} dropped for naming what does not exist" * bool(self.dropped))
        parts = [f"Read {self.read}: " * bool(self.read) + f"{', '.join(filter(None, counts))}.", self.spending]
        parts += ["`waypost review` goes through them."] * bool(self.results)
        is_empty_handed = self.read and not (self.results or self.known or self.problems)
        parts += ["`waypost mine passages` has any near misses, for an agent to read."] * bool(is_empty_handed)
        parts += [f"{self.omitted:,} more wait for the next run."] * bool(self.omitted)
        return " ".join(filter(None, parts))

    def has_findings(self) -> bool:
        return bool(self.problems)


class Funnel:
    def __init__(self, ledger: Ledger, author: str, *, is_a_trial: bool = False) -> None:
        """A trial proposes nothing, and only says what it would."""
        self.ledger, self._project, self._author, self._is_a_trial = ledger, ledger.project, author, is_a_trial
        self._library, self._proposals = Library(self._project), Proposals(self._project)
        seen = (*self._proposals.drafts, *self._proposals.rejected)
        self._texts = [draft.claim.text for draft in seen if draft.action == "add"]
        self._drafts: list[Draft] = []
        self.known = 0

    def drain(self, miner: str, limit: int, origins: Collection[str] | None = None) -> None:
        """Propose the miner's best."""
        groups = _grouped(self.ledger.best(miner, _LOOKED_AT + limit, origins))
        self.offer([group for group in groups if group[0].score >= WORTH_PROPOSING], limit)

    def offer(self, groups: Iterable[list[Candidate]], limit: int) -> None:
        """Each group's first is proposed, and the rest say the same. Two runs at once take turns."""
        drafts: list[Draft] = []
        settled = []
        with self.ledger.db:
            for group in groups:
                if len(drafts) == limit:
                    break
                settled += [each.key for each in group]
                if self.ledger.is_settled(group[0].key) or self._is_known(group[0].text):
                    self.known += 1
                elif claim := _claim_of(self._project, group[0], self._author):
                    drafts.append(self.draft(claim, group[0]))
                    self._texts.append(claim.text)
            self.add(drafts, settled)

    def draft(self, claim: Claim, candidate: Candidate) -> Draft:
        merits = [list(each) for each in candidate.merits]
        return Draft(claim.id, "add", claim, "", self._author, time.time(), self._project.worktree, merits)

    def add(self, drafts: list[Draft], settled: list[str]) -> None:
        """The proposals go first. After a kill between the two, the same candidates are found to be known."""
        anchor(self._library, [each.claim for each in drafts if not each.claim.anchors])
        if not self._is_a_trial:
            self._proposals.add(drafts)
            self.ledger.settle(settled)
        self._drafts += drafts

    def proposals(self) -> list[Proposal]:
        queue = Queue(self._project) if self._drafts else None
        return sorted((queue.scored(each) for each in self._drafts if queue), key=lambda each: -each.score)

    def _is_known(self, text: str) -> bool:
        memories = (each.text for each in self._library.claims_like(text, 5))
        return any(_say_the_same(text, each) for each in (*memories, *self._texts))


def _say_the_same(one: str, other: str) -> bool:
    """The opposite is news, and so is the same rule about something else."""
    if overlap(one, other) < _SAME or contradicts(one, other):
        return False
    first, second = particulars_in(one), particulars_in(other)
    return all(each in other.lower() for each in first) or all(each in one.lower() for each in second)


def _grouped(candidates: list[Candidate]) -> list[list[Candidate]]:
    """Those that say the same go together. The best come first, and no one file takes all the places."""
    groups: list[list[Candidate]] = []
    for candidate in candidates:
        group = next((each for each in groups if _say_the_same(each[0].text, candidate.text)), None)
        group.append(candidate) if group else groups.append([candidate])
    taken, ranked = Counter[str](), []
    for group in groups:
        best, times = group[0], len({each.source for each in group if each.is_spoken})
        best.merits += merits_of(
            (min(_EACH_REPEAT * (times - 1), _MOST_FOR_REPEATS), f"it was said {times} times", times > 1)
        )
        file = re.sub(r":\d+$|, (?:under|page|line|paragraph) .*", "", best.source)
        ranked.append((best.score - _EACH_FROM_ONE_FILE * taken[file], group))
        taken[file] += 1
    return [group for _, group in sorted(ranked, key=lambda each: -each[0])]


def _claim_of(project: Project, candidate: Candidate, author: str) -> Claim | None:
    """None if all that it is about has gone since."""
    paths = [each for each in candidate.paths if scopes.is_glob(each) or os.path.lexists(f"{project.root}/{each}")]
    try:
        claim = new_claim(candidate.text, candidate.kind, checked_scopes(project, paths, project.root), "", author)
    except Refused:
        return None
    claim.source, claim.evidence, claim.pinned = candidate.source, candidate.evidence, candidate.pinned
    return claim if paths or not candidate.paths else None
