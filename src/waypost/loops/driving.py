"""Taking a job a step on, waiting for its validators, and ending it."""

from __future__ import annotations

import os
import time

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.jobs.approvals import Artefacts
from waypost.jobs.job import CANCELLED, DONE, ENDED, RUNNING, WAITING, Job
from waypost.jobs.record import note_event
from waypost.jobs.store import Jobs, path_of
from waypost.loops.status import START, Status, blocking_lapse, status_of
from waypost.loops.transitions import note_owed_tasks, save

LONGEST_WAIT = 3_600


def status(project: Project, seconds: float) -> Status:
    if not os.path.exists(path_of(project)) or not (job := (jobs := Jobs(project)).here()):
        return Status(next=START)
    return status_of(jobs, wait_for(jobs, job, min(seconds, LONGEST_WAIT)))


def advance(project: Project, caller: Caller, seconds: float) -> Status:
    with Jobs(project) as jobs:
        job = job_in(jobs)
        artefacts = Artefacts(project, job)
        if not jobs.is_validating(job.name):
            _step(jobs, job, artefacts, caller)
    if not job.worker:
        return status_of(jobs, job, artefacts)
    return status_of(jobs, wait_for(jobs, job, min(seconds, LONGEST_WAIT)), is_news=True)


def cancel(project: Project, caller: Caller, reason: str) -> Status:
    from waypost.base.redact import sanitize

    with Jobs(project) as jobs:
        job = job_in(jobs)
        if job.state in ENDED:
            raise Refused(f"the job {job.name} has ended already. {START}")
        job.state, job.worker, job.verdicts, job.note = CANCELLED, "", [], ""
        note_event(job, "cancelled", by=caller.client, reason=sanitize(reason, 500))
        save(jobs, job)
    return status_of(jobs, job)


def job_in(jobs: Jobs) -> Job:
    job = jobs.here()
    if job is None or job.state == CANCELLED:
        raise Refused(f"no job is under way here. {START}")
    return job


def go_back(job: Job, loop: str) -> None:
    """To the end of a loop whose approval has lapsed."""
    job.loop, job.passes, job.is_returning = loop, 1, True
    job.step, job.returns_to = len(job.current.skills), job.returns_to * (job.returns_to != loop)
    note_event(job, "lapsed")


def validate(jobs: Jobs, job: Job) -> None:
    from waypost.base.runner import start_module

    job.state, job.verdicts, job.offered, job.note = RUNNING, [], {}, ""
    job.step, job.worker = len(job.current.skills), os.urandom(8).hex()
    save(jobs, job)
    start_module(jobs.project, ["waypost.loops.worker", job.name, job.worker])


def wait_for(jobs: Jobs, job: Job, seconds: float) -> Job:
    """The job once its validators are through, or the time is up."""
    if not job.worker:
        return job
    began = time.monotonic()
    while jobs.is_validating(job.name) and (waited := time.monotonic() - began) < seconds:
        time.sleep(min(0.005 + waited / 50, 0.25))
    return jobs.named(job.name) or job


def _step(jobs: Jobs, job: Job, artefacts: Artefacts, caller: Caller) -> None:
    if job.is_exhausted and not caller.is_person:
        return
    if job.is_exhausted:
        job.is_exhausted, job.passes, job.reworks, job.chained = False, 1, 0, 0
    if lapse := blocking_lapse(job, artefacts.lapses()):
        go_back(job, lapse.loop)
    elif job.state == DONE or (job.state == WAITING and artefacts.at_gate(job.current) == job.offered):
        return
    elif job.step + 1 < len(job.current.skills):
        job.step, job.verdicts, job.note = job.step + 1, [], ""
        save(jobs, job)
        return
    note_owed_tasks(jobs.project, job)
    validate(jobs, job)
