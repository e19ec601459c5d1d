"""How a claim gets in: straight into memory from a person, and through review from anyone else."""

from __future__ import annotations

import json

from waypost.base.caller import Caller
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.memory.claim import Claim, checked_scopes, new_claim
from waypost.memory.library import Library, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MOST_AT_ONCE = 100_000
_KEYS = ("text", "kind", "paths", "level")


class Kept(Result):
    id: str
    status: str
    file: str | None = None

    def render(self) -> str:
        if self.status == "proposed":
            return f"Proposed {self.id}. It counts once a person runs `waypost review approve {self.id}`."
        return f"Remembered {self.id} in {self.file}" if self.file else f"Rejected {self.id}"


def one_claim(
    project: Project, caller: Caller, cwd: str, text: str, kind: str, paths: Sequence[str], level: str
) -> Claim:
    return new_claim(text, kind, checked_scopes(project, paths, cwd), level, caller.client)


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


def keep(project: Project, caller: Caller, claims: list[Claim]) -> list[Kept]:
    if not caller.is_person:
        return propose(project, claims)
    return list(map(_kept, Library(project, thorough=False).add(claims)))


def propose(project: Project, claims: list[Claim]) -> list[Kept]:
    from waypost.memory.proposals import Proposals

    twins = Library(project).twins_of(claims)
    queued = iter(Proposals(project).add([claim for claim, twin in zip(claims, twins, strict=True) if not twin]))
    return [_kept(twin) if twin else Kept(next(queued).id, "proposed") for twin in twins]


def review(project: Project, keys: Sequence[str], *, accept: bool) -> list[Kept]:
    from waypost.memory.proposals import Proposals

    proposals = Proposals(project)
    claims = [proposals.get(key) for key in keys]
    if accept:
        verdicts = list(map(_kept, Library(project).add(claims)))
    else:
        verdicts = [Kept(claim.id, "rejected") for claim in claims]
    for claim in claims:
        proposals.close(claim, rejected=not accept)
    return verdicts


def _kept(memory: Memory) -> Kept:
    return Kept(memory.id, memory.status, memory.file)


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
