"""`verify`: running the evidence that is due, judging every memory, and drafting what to do about the stale ones."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from waypost.base import config
from waypost.base.budget import one_line
from waypost.base.project import Project
from waypost.base.result import Listing
from waypost.code.sources import UNSETTLED
from waypost.memory.claim import Claim
from waypost.memory.evidence import COMMANDS, DEEP, type_of
from waypost.memory.health import note_day
from waypost.memory.judge import Judge
from waypost.memory.library import Library
from waypost.memory.shown import Memory
from waypost.memory.tree import EVERYTHING
from waypost.memory.verdict import DOUBTFUL, STALE, UNVERIFIED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_AT_ONCE = 8
_QUICKLY, _DEEPER = 5, 20
"""Seconds that git's user may be kept waiting; and how many times the usual time a test may take."""
_MOST_SHOWN = 30


class Verified(Listing):
    results: Sequence[Memory]
    quiet: bool = False

    def render(self) -> str:
        doubtful = [each for each in self.results if each.status in DOUBTFUL]
        tally = ", ".join(
            f"{count:,} {status}" for status, count in Counter(e.status for e in self.results).most_common()
        )
        if self.quiet:
            return f"Waypost memory: {tally}. `waypost verify` says why." * bool(doubtful)
        waiting = [each for each in self.results if each.status == UNVERIFIED and "`" in each.reason]
        lines = [each.render() for each in doubtful[:_MOST_SHOWN]]
        lines += [f"{each.id}  {one_line(each.text, 60)}: {each.reason}" for each in waiting[:_MOST_SHOWN]]
        if more := len(doubtful[_MOST_SHOWN:] + waiting[_MOST_SHOWN:]):
            lines.append(f"({more:,} more; --json has all)")
        lines.append(f"{tally}." if tally else "There are no memories yet.")
        if doubtful:
            lines.append("If one still holds, `waypost memory confirm ID`. If not, `memory edit` or `memory refute`.")
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])

    def has_findings(self) -> bool:
        return any(each.status in DOUBTFUL for each in self.results)


def verify(project: Project, keys: Sequence[str], *, deep: bool, force: bool, quiet: bool) -> Verified:
    from waypost.memory.recovery import draft_recoveries

    library = Library(project)
    stored = [library.stored(key) for key in keys] or library.all_stored()
    seconds = config.load(project)["verify.timeout_seconds"]
    run_evidence(
        library.judge,
        [claim for claim, _ in stored],
        min(seconds, _QUICKLY) if quiet else seconds,
        deep=deep,
        force=force,
    )
    memories = library.judged(stored)
    if memories and not keys:
        note_day(library, Counter(each.status for each in memories))
    stale = [
        (claim, memory.reason) for (claim, _), memory in zip(stored, memories, strict=True) if memory.status == STALE
    ]
    with suppress(OSError):  # a read-only checkout still gets its verdicts
        draft_recoveries(project, stale, {memory.id for memory in memories} if keys else None)
    return Verified(memories, 0, library.warnings() + library.clashes(), quiet)


def run_evidence(judge: Judge, claims: list[Claim], seconds: float, *, deep: bool = False, force: bool = False) -> None:
    """Each command runs once, however many claims have it, and not again until a file changes."""
    kinds = {*COMMANDS, "commit"} - set(() if deep else DEEP)
    wanted = [
        (claim, each) for claim in claims for each in claim.evidence if type_of(each) in kinds and not claim.refuted
    ]
    if not wanted:
        return
    from concurrent.futures import ThreadPoolExecutor

    from waypost.memory.checks import on_run

    everything = judge.tree.version(EVERYTHING)

    def is_due(claim: Claim, evidence: dict[str, str]) -> bool:
        last = judge.last_run(claim, evidence)
        is_settled = last.get("tree") == everything != UNSETTLED and last["verdict"]["status"] != UNVERIFIED
        return force or "commit" in evidence or not is_settled

    due = [each for each in wanted if is_due(*each)]
    distinct = {str(evidence): evidence for _, evidence in due}
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        running = {
            key: threads.submit(on_run, judge.tree.project, each, seconds * (_DEEPER if type_of(each) in DEEP else 1))
            for key, each in distinct.items()
        }
    for claim, evidence in due:
        judge.keep_run(claim, evidence, running[str(evidence)].result(), everything)
    judge.save()
