"""How a claim gets in: straight into memory from a person, and through review from anyone else."""

from __future__ import annotations

import json
import time

from waypost.base import config
from waypost.base.caller import Caller
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.base.result import Result
from waypost.memory.anchors.anchor import Anchor
from waypost.memory.claim import Claim, checked_scopes, new_claim
from waypost.memory.evidence import PATTERNS, Evidence, commands_in, new_evidence, type_of
from waypost.memory.library import Library
from waypost.memory.shown import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MOST_AT_ONCE = 100_000
_KEYS = ("text", "kind", "paths", "level")


class Kept(Result):
    id: str
    status: str
    file: str | None = None
    reason: str = ""
    anchors: list[Anchor] = []
    done: str = "Remembered"

    def render(self) -> str:
        if self.status == "proposed":
            head = f"Proposed {self.id}. It counts once a person runs `waypost review approve {self.id}`."
        elif self.status == "rejected":
            head = f"A person has rejected {self.id}."
        else:
            head = (
                f"{self.done} {self.id} in {self.file}\n{self.status}: {self.reason}"
                if self.file
                else f"{self.done} {self.id}"
            )
        return "\n".join([head, *(f"  rests on {each.render()}" for each in self.anchors)])


def one_claim(
    project: Project, caller: Caller, cwd: str, text: str, kind: str, paths: Sequence[str], level: str
) -> Claim:
    return new_claim(text, kind, checked_scopes(project, paths, cwd), level, caller.client)


def evidence_from(project: Project, caller: Caller, entries: list[dict[str, str]], *, attest: bool) -> list[Evidence]:
    if attest and not caller.is_person:
        raise Refused("only a person may attest. Give other evidence, or none.")
    if attest or any("commit" in each for each in entries):
        from waypost.base.git import git

        for each in (each for each in entries if "commit" in each):
            given = each["commit"]
            each["commit"] = git(
                project, "rev-parse", "-q", "--verify", "--end-of-options", f"{given}^{{commit}}"
            ).strip()
            if not each["commit"]:
                raise Refused(f"{given[:80]!r} is not a commit in this repository.")
        entries += [{"attested": git(project, "config", "user.name").strip() or "a person"}] * attest
    return new_evidence(entries) if entries else []


def claims_from(project: Project, caller: Caller, json_lines: str) -> list[Claim]:
    """Every line is checked before any is kept. Paths are from the root."""
    lines = json_lines.split("\n")
    if len(lines) > MOST_AT_ONCE + 1:
        raise Refused(f"the file has over {MOST_AT_ONCE:,} lines. Split it.")
    claims = []
    scopes: dict[tuple[str, ...], list[str]] = {}
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                text, kind, paths, level = _fields(line)
                if paths not in scopes:
                    scopes[paths] = checked_scopes(project, paths, project.root)
                claims.append(new_claim(text, kind, scopes[paths], level, caller.client))
        except Refused as error:
            raise Refused(f"line {number}: {error} Nothing was saved.") from None
    return claims


def keep(project: Project, caller: Caller, claims: list[Claim], *, vouched: bool = True) -> list[Kept]:
    """With `vouched`, the caller typed the commands in the evidence, so a person's are trusted."""
    if not caller.is_person:
        return propose(project, claims)
    library = Library(project, thorough=False)
    anchor(library, claims)
    for command in (each for claim in claims for each in commands_in(claim.evidence) if vouched):
        from waypost.base.trust import trust

        trust(project, command)
    return accept(project, claims, library)


def accept(project: Project, claims: list[Claim], library: Library | None = None) -> list[Kept]:
    library = library or Library(project)
    stored = library.add(claims) if claims else []
    if any(claim.evidence for claim in claims):
        from waypost.memory.verification import run_evidence

        run_evidence(library.judge, [claim for claim, _ in stored], config.load(project)["verify.timeout_seconds"])
    return [shown_as_kept(claim, memory) for (claim, _), memory in zip(stored, library.judged(stored), strict=True)]


def propose(project: Project, claims: list[Claim]) -> list[Kept]:
    from waypost.memory.proposals import Draft, Proposals

    library = Library(project)
    twins = library.twins_of(claims)
    new = [claim for claim, twin in zip(claims, twins, strict=True) if not twin]
    anchor(library, new)
    now, branch = time.time(), project.branch()
    drafts = [Draft(claim.id, "add", claim, "", claim.author, now, project.worktree, branch=branch) for claim in new]
    queued = iter(Proposals(project).add(drafts))
    return [
        shown_as_kept(twin[0], library.judged([twin])[0]) if twin else Kept(*next(queued), anchors=_anchors_of(claim))
        for claim, twin in zip(claims, twins, strict=True)
    ]


def anchor(library: Library, claims: list[Claim]) -> None:
    """A guardrail is a rule and not a fact about today's code. A pattern or a check already says what matters."""
    from waypost.memory.anchors.naming import Definers, may_name_code

    definers = Definers(library.project)
    for claim in claims:
        is_checked = any(type_of(each) in (*PATTERNS, "check") for each in claim.evidence)
        has_a_file = any(library.judge.tree.text(path) for path in claim.paths)
        if claim.kind != "guardrail" and not is_checked and (has_a_file or may_name_code(claim.text)):
            from waypost.memory.anchors.making import anchors_for

            found = anchors_for(library.judge.tree, claim.text, claim.paths, definers.of)
            claim.anchors = [{key: value for key, value in plain(each).items() if value} for each in found]


def shown_as_kept(claim: Claim, memory: Memory, done: str = "Remembered") -> Kept:
    anchors = _anchors_of(claim) if done in ("Remembered", "Confirmed") else []
    is_broken = claim.kind == "guardrail" and memory.status == "stale" and not memory.advisory
    reason = memory.reason + ". The rule is in force, and blocks only new violations." * is_broken
    return Kept(memory.id, memory.status, memory.file, reason, anchors, done)


def _anchors_of(claim: Claim) -> list[Anchor]:
    return [Anchor(**each) for each in claim.anchors]


def _fields(line: str) -> tuple[str, str, tuple[str, ...], str]:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Refused(f"not JSON ({getattr(error, 'msg', 'too deep or too long')}).") from None
    if not isinstance(entry, dict):
        raise Refused('each line must be an object such as {"text": "..."}.')
    entry = {key.lower(): value for key, value in entry.items()}
    for key in entry.keys() - set(_KEYS):
        raise unknown("key", key, _KEYS)
    text, kind, paths, level = (entry.get(key) or "" for key in _KEYS)
    paths = paths if isinstance(paths, list) else [paths] if paths else []
    if not all(isinstance(value, str) for value in (text, kind, level, *paths)):
        raise Refused("text, kind and level must be texts, and paths a list of texts.")
    return text, kind, tuple(paths), level
