"""Claims that agents made and no person has accepted yet. They stay private to this clone."""

from __future__ import annotations

import json

from waypost.base.budget import one_line
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, remove, tail
from waypost.base.jsonlines import objects_in
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.base.words import STOP_WORDS, split_words
from waypost.memory.claim import Claim

FORMAT = 1
MOST_WAITING = 20_000


class Proposal(Result):
    id: str
    text: str
    kind: str
    paths: list[str]
    author: str
    score: float
    status: str = "proposed"

    def render(self) -> str:
        where = f" ({', '.join(self.paths)})" if self.paths else ""
        return f"{self.id}  [{self.kind}, unreviewed, from {self.author}] {one_line(self.text, 4000)}{where}"


class Proposals:
    def __init__(self, project: Project) -> None:
        self._drawer = Drawer(project, "proposals")
        self._rejected = Drawer(project, "rejected")
        self._paths = self._drawer.items()
        self.claims = []
        for path in self._paths.values():
            entry = next(objects_in([tail(path, MEGABYTE)]), None)
            if entry and entry["format"] > FORMAT:
                raise Refused(f"{path} has format {entry['format']}, from a newer Waypost. Upgrade Waypost to use it.")
            if entry:
                self.claims.append(Claim(**entry["claim"]))

    def add(self, claims: list[Claim]) -> list[Claim]:
        """Queue each claim. For an exact duplicate, the answer is the proposal that is already there."""
        if len(self.claims) + len(claims) > MOST_WAITING:
            raise Refused(
                f"over {MOST_WAITING:,} proposals would be waiting. Ask the user to run `waypost review list`."
            )
        waiting = {claim.gist: claim for claim in self.claims}
        for claim in claims:
            if waiting.setdefault(claim.gist, claim) is claim:
                self._drawer.put(claim.id, _encoded(claim))
        return [waiting[claim.gist] for claim in claims]

    def get(self, key: str) -> Claim:
        found = [claim for claim in self.claims if key.strip() and claim.id.startswith(key.strip().lower())]
        if len(found) != 1:
            raise Refused(f"{key[:40]!r} does not name one waiting proposal. `waypost review list` shows the ids.")
        return found[0]

    def close(self, claim: Claim, *, rejected: bool) -> None:
        if rejected:
            self._rejected.put(claim.id, _encoded(claim))
        remove(self._paths[claim.id])

    def ranked(self) -> list[Proposal]:
        return sorted(map(_shown, self.claims), key=lambda proposal: (-proposal.score, proposal.id))

    def matching(self, query: str) -> list[Proposal]:
        wanted = _stems(query)
        shared = [(len(wanted & _stems(claim.text)), claim) for claim in self.claims]
        return [_shown(claim) for count, claim in sorted(shared, key=lambda pair: -pair[0]) if count]


def _shown(claim: Claim) -> Proposal:
    """A claim is worth a reviewer's time first if it says where it applies and why, and is short enough to judge."""
    gives_reason = any(cue in claim.text.lower() for cue in ("because", " since ", " so that ", "otherwise"))
    score = 0.4 + 0.3 * bool(claim.paths) + 0.2 * gives_reason + 0.1 * (20 <= len(claim.text) <= 300)
    return Proposal(claim.id, claim.text, claim.kind, claim.paths, claim.author, round(score, 2))


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:6] for word in split_words(text) if word not in STOP_WORDS}


def _encoded(claim: Claim) -> bytes:
    return json.dumps({"format": FORMAT, "claim": vars(claim)}).encode()
