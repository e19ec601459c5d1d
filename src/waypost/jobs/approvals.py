"""The hashes of what a person approves, and whether an approval still holds."""

from __future__ import annotations

import json
from hashlib import sha256

from waypost.base.budget import first_few
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.jobs.documents import spec_in, substance, tasks_in
from waypost.jobs.job import DOCUMENTS, Approval, Job, Loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

REWORK_HEADING = "## Rework"
_MOST_MERGED = 200


class Lapse(Record):
    artefact: str
    loop: str
    """The loop whose gate it has to pass again."""
    cause: str


class Artefacts:
    """A job's spec, plan and diff as they are now. Each is read when first wanted."""

    def __init__(self, project: Project, job: Job, texts: dict[str, str] | None = None) -> None:
        self._project, self._job, self._texts = project, job, texts or {}
        self._files: dict[str, str] | None = None
        self.since = ""
        """The commit that `files` counts from, once they are read."""

    def text(self, artefact: str) -> str:
        if artefact not in self._texts:
            self._texts[artefact] = self._job.read(self._project, DOCUMENTS[artefact])
        return self._texts[artefact]

    def files(self) -> dict[str, str]:
        if self._files is None:
            from waypost.jobs.changes import changed_files, fork_point

            self.since = fork_point(self._project, self._job)
            self._files = changed_files(self._project, self.since)
        return self._files

    def is_written(self, artefact: str) -> bool:
        """An empty diff counts, since approving it holds the code still."""
        return artefact == "diff" or bool(
            spec_in(self.text("spec")).goal if artefact == "spec" else tasks_in(self.text("plan"))
        )

    def at_gate(self, loop: Loop) -> dict[str, str]:
        return {each: self.hash(each) for each in loop.gate if not loop.gate_is_implied or self.is_written(each)}

    def hash(self, artefact: str) -> str:
        if artefact == "diff":
            return digest(self.files())
        # Waypost adds these lines itself, and knows them by heart, so nothing else can hide among them.
        added = {REWORK_HEADING, *(f"- {task}" for task in self._job.rework_tasks)} if artefact == "plan" else ()
        return digest([line for line in substance(self.text(artefact)) if line not in added])

    def lapses(self, among: Collection[str] = ("spec", "plan", "diff")) -> list[Lapse]:
        found = []
        for artefact, approval in latest_approvals(self._job).items():
            if artefact in among and approval.hashes[artefact] != self.hash(artefact):
                what = DOCUMENTS.get(artefact) or first_few(
                    unapproved(self._project, approval, self.files(), self.since)
                )
                cause = f"{what} changed after the {artefact} was approved"
                found += [Lapse(artefact, approval.loop, cause)] * bool(what)
        return found


def unapproved(
    project: Project, approval: Approval, files: dict[str, str], since: str, *, committed: bool = False
) -> list[str]:
    """The paths that are not as approved. What the base has since changed elsewhere in a file is no change."""
    from waypost.jobs.changes import patch_hashes

    paths = differing(approval.files, files)
    if approval.since == since or len(paths) > _MOST_MERGED:
        return paths
    approved = set(approval.patches)
    return [path for path in paths if approved.isdisjoint(patch_hashes(project, since, path, committed=committed))]


def latest_approvals(job: Job) -> dict[str, Approval]:
    latest = {artefact: approval for approval in job.approvals for artefact in approval.hashes}
    return {artefact: latest[artefact] for artefact in ("spec", "plan", "diff") if artefact in latest}


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def fingerprint(job: Job, hashes: dict[str, str]) -> str:
    """Short enough to type, and too long to match by trying."""
    return digest([job.name, hashes])[:16]


def differing(one: dict[str, str], other: dict[str, str]) -> list[str]:
    return sorted(path for path in one.keys() | other.keys() if one.get(path) != other.get(path))
