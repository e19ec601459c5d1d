"""What a job taught: gathered in its folder as it happens, and turned into proposals for memory."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from waypost.base import scopes
from waypost.base.budget import counted
from waypost.base.clock import moment_of
from waypost.base.errors import Refused
from waypost.base.files import append_lines
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.jobs.documents import parts_of
from waypost.jobs.job import Job
from waypost.jobs.store import job_here
from waypost.memory.claim import KINDS, Claim, checked_scopes, new_claim
from waypost.memory.intake import Kept, propose

DEPTHS = ("light", "full", "deep")
_FILE = "learnings.md"
_LINE = re.compile(r"(?:\[([\w -]{2,20})\] )?(.*?)(?: \(in (`[^()]*`)\))?")


class Learned(Result):
    file: str

    def render(self) -> str:
        return f"Noted in {self.file}. It becomes a proposal at a commit, or when the job ends."


class Harvest(Listing):
    results: Sequence[Kept]
    outdated: list[str] = []
    """Memories and pages that the code has left behind."""

    def proposed(self) -> int:
        return sum(each.status == "proposed" for each in self.results)

    def render(self) -> str:
        waiting = f"{counted(self.proposed(), 'proposal')} from this job can be seen with `waypost review`."
        lines = [waiting if self.proposed() else "There is nothing new to propose."]
        lines += ["Read the code for each of these, and correct it:", *self.outdated] * bool(self.outdated)
        return "\n".join(lines + [f"warning: {each}" for each in self.warnings])

    def has_findings(self) -> bool:
        return bool(self.outdated)


def learn(project: Project, job: Job, claim: Claim) -> Learned:
    where = f" (in {', '.join(f'`{each}`' for each in claim.paths)})" * bool(claim.paths)
    line = f"- [{claim.kind}] {' '.join(claim.text.split())}{where}"
    if line not in job.read(project, _FILE).split("\n"):
        append_lines(project, f"{job.folder}/{_FILE}", [line])
    return Learned(f"{job.folder}/{_FILE}")


def harvest(project: Project, job: Job | None, depth: str, files: Collection[str] | None = None) -> Harvest:
    """A light one takes the learnings about these files, by default those of the last commit."""
    found, claims = Harvest([]), []
    author = f"job {job.name}" if job else ""
    for where, kind, text, paths in _noted(project, job, depth) if job else ():
        try:
            present = [each for each in paths if scopes.is_glob(each) or os.path.lexists(f"{project.root}/{each}")]
            claims.append(new_claim(text, kind, checked_scopes(project, present, project.root), "", author))
        except Refused as error:
            found.warnings.append(f"{where}: {error}")
    if depth == "light":
        last = ("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", "HEAD")
        touched = git(project, *last).split("\0")[:-1] if files is None else files
        claims = [each for each in claims if any(scopes.covers(s, path) for s in each.paths for path in touched)]
    found.results = propose(project, claims) if claims else []
    found.outdated = list(_outdated(project)) if depth == "deep" else []
    return found


def harvest_at_commit(project: Project, files: list[str]) -> None:
    with suppress(Refused, OSError):  # no commit waits on it, and a later harvest names the fault
        if job := job_here(project, live=True):
            harvest(project, job, "light", files)


def _noted(project: Project, job: Job, depth: str) -> Iterator[tuple[str, str, str, list[str]]]:
    """Each one's place, kind, text and paths."""
    for item in (item for part in parts_of(job.read(project, _FILE)) for item in part.items if item.text):
        found = _LINE.fullmatch(item.text)
        assert found
        kind = (found[1] or "").lower().replace(" ", "-")
        text = found[2] if kind in KINDS or not kind else f"[{found[1]}] {found[2]}"
        paths = re.findall(r"`([^`]+)`", found[3] or "")
        yield f"{job.folder}/{_FILE}:{item.line}", kind if kind in KINDS else "gotcha", text, paths
    if depth == "light":
        return
    from waypost.base.db import UNWRITABLE
    from waypost.journal.store import Journal

    try:
        journal = Journal(project)
    except UNWRITABLE:
        journal = Journal(project, in_memory=True)
    during = ("WHERE kind = 'checkpoint' AND worktree = ? AND at >= ?", project.worktree, moment_of(job.started))
    for _, event in journal.events(*during):
        for key, kind in (("decisions", "decision"), ("dead_ends", "failed-approach")):
            if event.branch in (job.branch, project.branch(), job.base):
                yield from (("a checkpoint", kind, text, []) for text in event.data.get(key, ()))


def _outdated(project: Project) -> Iterator[str]:
    from waypost.code.sources import read_source
    from waypost.memory.library import Library
    from waypost.memory.mentions import dead_mentions
    from waypost.memory.verdict import DOUBTFUL
    from waypost.memory.verification import verify

    for memory in verify(project, (), deep=False, force=False, quiet=False).results:
        if memory.status in DOUBTFUL:
            yield f"memory {memory.id} {memory.as_fact(200)}"
    pages = {page.file: read_source(project.root, page.file).text for page in Library(project, synced=False).pages()}
    yield from (each.render() for each in dead_mentions(project, pages))
