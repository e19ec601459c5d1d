"""A person's answer at a gate."""

from __future__ import annotations

import time
from math import inf

from waypost.base.budget import clip, counted
from waypost.base.caller import Caller
from waypost.base.clock import stamp
from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import printable, sanitize
from waypost.jobs.approvals import Artefacts, fingerprint
from waypost.jobs.changes import patch_hashes
from waypost.jobs.job import DOCUMENTS, RUNNING, WAITING, Approval, Job
from waypost.jobs.record import note_event
from waypost.jobs.store import Jobs
from waypost.loops.driving import go_back, job_in, validate, wait_for
from waypost.loops.status import Status, blocking_lapse, status_of
from waypost.loops.transitions import complete, enter, save, send_back

_LONGEST_SHOWN, _MOST_FILES_SHOWN = 4_000, 40


def approve(project: Project, caller: Caller, seen: str) -> Status:
    """What is approved has always passed the validators as it stands, so they may have to run again first."""
    with Jobs(project) as jobs:
        job, hashes = _at_gate(jobs, seen)
        if job.state == WAITING and hashes == job.offered:
            return _pass(jobs, job, caller)
        validate(jobs, job)
    job = wait_for(jobs, job, inf)
    if job.state != WAITING:
        return status_of(jobs, job, is_news=True)
    if not seen:
        raise Refused(
            f"the {' or '.join(hashes)} changed since it reached this gate. It validates; read it, then approve again."
        )
    with jobs:
        job, now = _at_gate(jobs, "")
        if job.state != WAITING or now != job.offered or now != hashes:
            raise Refused("it changed again while the validators ran. See `waypost loop status`.")
        return _pass(jobs, job, caller)


def reject(project: Project, caller: Caller, feedback: str, seen: str) -> Status:
    if not (feedback := sanitize(feedback, 4_000)):
        raise Refused('say what should change, as in `waypost loop reject "Refunds are missing"`.')
    with Jobs(project) as jobs:
        job, _ = _at_gate(jobs, seen)
        note_event(job, "rejected", by=_name_of(project), via=caller.presence, feedback=feedback)
        job.verdicts, job.note, job.worker = [], "", ""
        if job.current.rework_loop:
            send_back(project, job, [feedback])
        else:
            enter(project, job, job.loop)
        job.feedback = feedback
        save(jobs, job)
    return status_of(jobs, job)


def question_at_gate(project: Project) -> tuple[str, str] | None:
    """What to put before a person, and its fingerprint. Both come from one reading of the files."""
    job = Jobs(project).here()
    if not job or job.state != WAITING:
        return None
    artefacts = Artefacts(project, job)
    if artefacts.at_gate(job.current) != job.offered or blocking_lapse(job, artefacts.lapses()):
        return None
    parts = [f'Approve the {" and ".join(job.offered) or f"loop {job.loop}"} of "{job.title}"?']
    parts += [f"Warning: {finding}" for each in job.verdicts for finding in each.findings[:5]]
    for artefact in job.offered:
        if artefact in DOCUMENTS:
            parts.append(
                f"{job.folder}/{DOCUMENTS[artefact]}:\n{clip(artefacts.text(artefact).strip(), _LONGEST_SHOWN)}"
            )
        else:
            files = [path + " (deleted)" * (not blob) for path, blob in artefacts.files().items()]
            more = [f"and {len(files) - _MOST_FILES_SHOWN:,} more"] * (len(files) > _MOST_FILES_SHOWN)
            heading = f"{counted(len(files), 'file')} changed against {job.base or 'nothing'}:"
            parts.append("\n".join([heading, *files[:_MOST_FILES_SHOWN], *more]))
    return printable("\n\n".join(parts)), fingerprint(job, job.offered)


def _at_gate(jobs: Jobs, seen: str) -> tuple[Job, dict[str, str]]:
    job = job_in(jobs)
    artefacts = Artefacts(jobs.project, job)
    if lapse := blocking_lapse(job, artefacts.lapses()):
        go_back(job, lapse.loop)
        job.state = RUNNING
    elif job.state != WAITING:
        raise Refused(f"no gate is waiting: the loop {job.loop} is {job.state}. See `waypost loop status`.")
    hashes = artefacts.at_gate(job.current)
    if seen and seen.strip().lower() != fingerprint(job, hashes):
        raise Refused(
            "what waits at the gate is not what you were shown. See `waypost loop status`, and read it again."
        )
    return job, hashes


def _pass(jobs: Jobs, job: Job, caller: Caller) -> Status:
    project, artefacts = jobs.project, Artefacts(jobs.project, job)
    approval = Approval(job.loop, _name_of(project), caller.presence, stamp(time.time()), job.offered)
    if "diff" in job.offered:
        for earlier in job.approvals:
            earlier.files, earlier.patches = {}, []
        approval.files, approval.since = artefacts.files(), artefacts.since
        approval.patches = patch_hashes(project, artefacts.since)
    if "plan" in job.offered:
        job.owed = []
    job.approvals.append(approval)
    job.note = ""
    complete(project, job)
    save(jobs, job)
    job.note = f"{approval.by} approved the {' and '.join(approval.hashes) or approval.loop}. {job.note}".strip()
    return status_of(jobs, job)


def _name_of(project: Project) -> str:
    from getpass import getuser

    name, email = (git(project, "config", f"user.{key}").strip() for key in ("name", "email"))
    return printable(f"{name or getuser()} <{email}>" if email else name or getuser())
