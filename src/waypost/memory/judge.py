"""A claim's status in this worktree. What the files say is worked out on each read, and kept until they change."""

from __future__ import annotations

import json
import time
from zlib import crc32

import apsw

from waypost.base import db, scopes
from waypost.base.clock import DAY, ago, moment_of
from waypost.memory.anchors.anchor import Anchor, checksum
from waypost.memory.cache import follow
from waypost.memory.claim import Claim
from waypost.memory.evidence import COMMANDS, DEEP, PATTERNS, RULES, Evidence, type_of
from waypost.memory.tree import EVERYTHING, Tree, place_of
from waypost.memory.verdict import RECHECK, REFUTED, STALE, UNVERIFIED, VERIFIED, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HALF_LIFE, _ATTESTED_HALF_LIFE = 45 * DAY, 14 * DAY
_ATTESTATION_LASTS = 2 * _ATTESTED_HALF_LIFE
_CONFIDENCE = {VERIFIED: 0.95, UNVERIFIED: 0.7, RECHECK: 0.4, STALE: 0.1, REFUTED: 0.0}
_NOTHING_TO_CHECK = "it has nothing to check"


class Judge:
    def __init__(self, cache: apsw.Connection, tree: Tree) -> None:
        self.tree, self._cache = tree, cache
        self._unsaved: dict[str, Any] = {}
        self._moves: dict[str, list[str]] = {}

    def verdict(self, claim: Claim) -> Verdict:
        """Whatever fails makes it stale. Evidence that passes outweighs a change in the anchored code."""
        if claim.refuted:
            return Verdict(REFUTED, claim.refuted)
        files = self.on_files(claim)
        runs = [self._on_run(claim, each) for each in claim.evidence if type_of(each) in COMMANDS]
        commits = [self._on_run(claim, each) for each in claim.evidence if type_of(each) == "commit"]
        if failed := next((each for each in (files, *runs, *commits) if each.status == STALE), None):
            return failed
        if files.status == UNVERIFIED and any(type_of(each) in RULES for each in claim.evidence):
            return Verdict(VERIFIED, "it is enforced", [], files.moved, time.time())
        if files.status == VERIFIED:
            return Verdict(VERIFIED, files.reason, [], files.moved, time.time())
        if files.status == RECHECK:
            best = next((each for each in runs if each.status == VERIFIED), files)
        else:
            best = _best([*runs, *commits, *_on_attestation(claim)]) or files
        best.moved = files.moved
        return best

    def looked_at(self, claim: Claim) -> list[str]:
        """The files and scopes that its last verdict on the files rests on."""
        return list(map(place_of, self._stored(claim.id).get("versions", ())))

    def last_run(self, claim: Claim, evidence: Evidence) -> dict[str, Any]:
        return self._stored(_key(claim, evidence))

    def keep_run(self, claim: Claim, evidence: Evidence, verdict: Verdict, everything: int) -> None:
        """`everything` is the version of the whole tree, since a command can look anywhere."""
        items = [path if self.tree.text(path) is not None else f"{path}/" for path in claim.places]
        versions = {item: self.tree.version(item) for item in items or [EVERYTHING]}
        self._unsaved[_key(claim, evidence)] = {"verdict": vars(verdict), "versions": versions, "tree": everything}

    def save(self) -> None:
        if self._unsaved and not self.tree.revision:
            try:
                with self._cache:
                    rows = [(key, json.dumps(record)) for key, record in self._unsaved.items()]
                    self._cache.executemany("REPLACE INTO verdicts VALUES (?, ?)", rows)
                    for key, paths in self._moves.items():
                        follow(self.tree.project, self._cache, key, paths)
            except db.UNWRITABLE:
                pass  # they are worked out again next time
        self._unsaved, self._moves = {}, {}

    def on_files(self, claim: Claim) -> Verdict:
        patterns = [each for each in claim.evidence if type_of(each) in PATTERNS]
        if not (claim.anchors or patterns or _missing(self.tree, claim)):
            return Verdict(UNVERIFIED, _NOTHING_TO_CHECK)
        grounds = crc32(ascii((claim.text, claim.paths, patterns, claim.anchors, claim.earlier)).encode())
        stored = {} if self.tree.revision else self._stored(claim.id)
        if stored.get("grounds") == grounds and self.tree.is_unchanged(stored["versions"]):
            verdict = Verdict(**stored["verdict"])
        else:
            self.tree.looked_at = set()
            verdict = _on_code(self.tree, claim, patterns)
            versions = {item: self.tree.version(item) for item in self.tree.looked_at}
            self._unsaved[claim.id] = {"grounds": grounds, "versions": versions, "verdict": vars(verdict)}
            self._moves[claim.id] = list(verdict.moved.values())
        return verdict

    def _on_run(self, claim: Claim, evidence: Evidence) -> Verdict:
        """Reading never runs a command. It goes by the last `verify`."""
        kind, stored = type_of(evidence), self.last_run(claim, evidence)
        how = f"`waypost verify{' --deep' * (kind in DEEP)}`"
        if not stored:
            return Verdict(UNVERIFIED, f"its {kind} waits for {how}")
        verdict = Verdict(**stored["verdict"])
        if verdict.status == UNVERIFIED or kind == "commit" or self.tree.is_unchanged(stored["versions"]):
            return verdict
        if verdict.status == STALE:
            return Verdict(STALE, f"{verdict.reason} (before the latest edits; {how} runs it again)", verdict.diff)
        return Verdict(
            UNVERIFIED, f"its files changed after its {kind} passed; {how} runs it again", passed=verdict.passed
        )

    def _stored(self, key: str) -> dict[str, Any]:
        record = self._unsaved.get(key) or json.loads(
            db.value(self._cache, "SELECT record FROM verdicts WHERE key = ?", key) or "{}"
        )
        return dict(record)


def confidence(claim: Claim, verdict: Verdict) -> float:
    """A function of the evidence and of the time since anything bore it out, so reading it never lowers it."""
    is_only_attested = not claim.anchors and {type_of(each) for each in claim.evidence} - {"ticket"} == {"attested"}
    since = max(verdict.passed, last_confirmed(claim)) or time.time()
    half_lives = max(time.time() - since, 0) / (_ATTESTED_HALF_LIFE if is_only_attested else _HALF_LIFE)
    start = _CONFIDENCE[VERIFIED if is_only_attested and verdict.status == UNVERIFIED else verdict.status]
    return round(start * (1 if claim.pinned else 0.5**half_lives), 2)


def last_confirmed(claim: Claim) -> float:
    date = claim.confirmed or claim.created
    return (moment_of(date) or 0) if date else 0


def _on_code(tree: Tree, claim: Claim, patterns: list[Evidence]) -> Verdict:
    verdict = Verdict(VERIFIED, "its pattern holds") if patterns else Verdict(UNVERIFIED, _NOTHING_TO_CHECK)
    if claim.anchors:
        accepted = [
            [Anchor(**each) for each in entry["anchors"]] for entry in ({"anchors": claim.anchors}, *claim.earlier)
        ]
        verdict = _on_anchors(tree, claim.text, accepted[0])
        reverted = (_on_anchors(tree, claim.text, each) for each in accepted[1:] if verdict.status != VERIFIED)
        verdict = next((each for each in reverted if each.status == VERIFIED), verdict)
    for path in _missing(tree, claim) if verdict.status != STALE else ():
        if any(scopes.covers(path, old) for old in verdict.moved):
            continue
        if not (new := tree.renamed(path)):
            return Verdict(STALE, f"{path} is gone")
        verdict.moved[path] = new
    if patterns and verdict.status != STALE:
        from waypost.memory.checks import on_pattern

        paths = [verdict.moved.get(path, path) for path in claim.paths]
        return next(filter(None, (on_pattern(tree, each, paths) for each in patterns)), verdict)
    return verdict


def _on_anchors(tree: Tree, text: str, anchors: list[Anchor]) -> Verdict:
    if all(checksum(tree.text(each.path) or "") == each.file for each in anchors):
        return Verdict(VERIFIED, "its code is unchanged")
    from waypost.memory.anchors.checking import verdict_on

    return verdict_on(tree, text, anchors)


def _missing(tree: Tree, claim: Claim) -> list[str]:
    return [path for path in claim.paths if not (scopes.is_glob(path) or tree.exists(path) or tree.ignores(path))]


def _on_attestation(claim: Claim) -> list[Verdict]:
    since = last_confirmed(claim)
    status = VERIFIED if claim.pinned or time.time() - since < _ATTESTATION_LASTS else UNVERIFIED
    return [
        Verdict(status, f"{each['attested']} attested it {ago(since)}") for each in claim.evidence if "attested" in each
    ]


def _best(verdicts: list[Verdict]) -> Verdict | None:
    return max(verdicts, key=lambda each: (each.status == VERIFIED, each.passed), default=None)


def _key(claim: Claim, evidence: Evidence) -> str:
    return f"{claim.id} {json.dumps([evidence, claim.paths])}"
