"""What waits at a gate, in full: the job's documents, and each changed file."""

from __future__ import annotations

import os
from collections.abc import Sequence

from waypost.base.budget import paged
from waypost.base.errors import Refused, unknown
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import printable
from waypost.base.result import Listing, Result
from waypost.code.sources import read_source
from waypost.edit.uncommitted import ChangedFile, in_full
from waypost.guard.change import Change
from waypost.guard.diffs import blobs
from waypost.jobs.approvals import Artefacts
from waypost.jobs.job import DOCUMENTS
from waypost.jobs.store import Jobs, job_here
from waypost.loops.status import status_of


class Part(Result):
    path: str
    artefact: str
    text: str
    """A document's Markdown, or a file's unified diff."""
    note: str = ""

    def render(self) -> str:
        return f"==> {self.path}{f' ({self.note})' * bool(self.note)}\n{self.text}".rstrip()


class AtGate(Listing):
    results: Sequence[Part]
    fingerprint: str = ""
    paths: list[str] = []
    """Of every part."""
    since: str = ""
    """The commit that the diff counts from."""

    def render(self) -> str:
        return f"{super().render()}\n\nTo approve exactly this: waypost loop approve {self.fingerprint}"


def at_gate(project: Project, path: str, limit: int) -> AtGate:
    """The fingerprint comes from the same reading as the documents."""
    job = job_here(project)
    artefacts = job and Artefacts(project, job)
    if not (job and artefacts and (gate := status_of(Jobs(project), job, artefacts).gate)):
        raise Refused("no gate is waiting. See `waypost loop status`.")
    documents = {f"{job.folder}/{DOCUMENTS[each]}": each for each in gate.artefacts if each in DOCUMENTS}
    paths = [*documents, *(artefacts.files() if "diff" in gate.artefacts else ())]
    if path and path not in paths:
        raise unknown("file at this gate", path, paths)
    shown, omitted = paged([path] if path else paths, 0, limit)
    parts = [
        Part(each, documents[each], printable(artefacts.text(documents[each]))) for each in shown if each in documents
    ]
    parts += _diffs(project, artefacts, [each for each in shown if each not in documents])
    return AtGate(parts, omitted, [], gate.fingerprint, paths, artefacts.since)


def _diffs(project: Project, artefacts: Artefacts, paths: list[str]) -> list[Part]:
    old = blobs(project, [f"{artefacts.since}:{path}" for path in paths if artefacts.since])
    changes = [
        Change(
            path,
            old.get(f"{artefacts.since}:{path}"),
            read_source(project.root, path, with_secrets=True).text if artefacts.files()[path] else None,
        )
        for path in paths
    ]
    return [_part(project, artefacts.since, each) for each in in_full(project, changes)]


def _part(project: Project, since: str, file: ChangedFile) -> Part:
    place = os.path.join(project.root, file.path)
    if os.path.islink(place):
        return Part(file.path, "diff", "", printable(f"{file.state}: a link to {os.readlink(place)}"))
    mode = git(project, "--literal-pathspecs", "diff", "--summary", since, "--", file.path).split() if since else []
    facts = [file.state, f"+{file.added} -{file.removed}" * bool(file.diff), file.note]
    facts += [" ".join(mode[:5])] * (mode[:2] == ["mode", "change"])
    return Part(file.path, "diff", file.diff, ", ".join(filter(None, facts)))
