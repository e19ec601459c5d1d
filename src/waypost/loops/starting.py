"""`loop start`: finding or making the job, and pinning the definitions that it will be held to."""

from __future__ import annotations

import os
import re
import time
from itertools import count

from waypost.base.budget import one_line
from waypost.base.caller import Caller
from waypost.base.clock import stamp
from waypost.base.errors import Refused, unknown
from waypost.base.files import names_in, read_text
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.jobs.changes import base_for
from waypost.jobs.job import DONE, ENDED, FAILED, JOBS, Job
from waypost.jobs.record import LARGEST_RECORD, RECORD, note_event, parse_record
from waypost.jobs.store import Jobs
from waypost.loops.chain import preceding, skipped_by
from waypost.loops.definitions import Definitions
from waypost.loops.shelves import spelt
from waypost.loops.status import Status, status_of
from waypost.loops.transitions import enter, save


def start(project: Project, caller: Caller, loop: str, title: str, name: str, base: str) -> Status:
    definitions, loop, title = Definitions(project), spelt(loop), one_line(sanitize(title, 200), 200)
    if name and not re.fullmatch(r"\w[\w-]{0,80}", name):
        raise Refused(f"{name[:80]!r} cannot name a job. Use letters, digits and hyphens.")
    if base and not caller.is_person:
        raise Refused("the base decides what a gate shows, so only a person may choose it. Leave --base out.")
    with Jobs(project) as jobs:
        current = jobs.named(name.lower()) or jobs.here()
        is_meant = current is not None and _is_meant(current, title, name.lower())
        if current and current.state not in (*ENDED, FAILED) and (is_meant or _holds_the_branch(project, current)):
            if not is_meant or loop not in (current.loop, current.first):
                way_out = "Go on with `waypost loop status`, or end it with `waypost loop cancel`."
                raise Refused(f"the job {current.name} is under way here, in the loop {current.loop}. {way_out}")
            current.note = "It was already under way."
            return status_of(jobs, current)
        definitions.demand_sound()
        if loop not in definitions.loops:
            raise unknown("loop", loop, definitions.loops)
        begins_work = not name and not preceding(definitions.loops, loop)
        if current and is_meant and not (begins_work and current.state == DONE):
            job = current
        else:
            job = _new_job(jobs, caller, loop, title, name.lower())
        if not job.loops or base:
            job.base, job.base_commit = base_for(project, base)
        _pin(job, definitions, caller)
        if not caller.is_person:
            _refuse_shortcuts(job, loop)
        job.worker, job.verdicts = "", []
        enter(project, job, loop)
        note_event(job, "started", by=caller.client)
        save(jobs, job)
        return status_of(jobs, job)


def _is_meant(job: Job, title: str, name: str) -> bool:
    return job.name == name if name else title in ("", job.title)


def _holds_the_branch(project: Project, job: Job) -> bool:
    """A branch that was made from another job's may have a job of its own. One that was renamed may not."""
    return job.branch == project.branch() or not _exists(project, f"refs/heads/{job.branch}")


def _exists(project: Project, ref: str) -> bool:
    return bool(git(project, "rev-parse", "-q", "--verify", "--end-of-options", ref))


def _new_job(jobs: Jobs, caller: Caller, loop: str, title: str, name: str) -> Job:
    project = jobs.project
    folders = names_in(os.path.join(project.root, JOBS))
    recorded = {each for each in folders if os.path.exists(os.path.join(project.root, JOBS, each, RECORD))}
    if name in recorded:
        if not caller.is_person:
            raise Refused(f"the job {name} began in another clone, and only a person can vouch for its record here.")
        path = f"{JOBS}/{name}/{RECORD}"
        return parse_record(read_text(project.confine(path), path, LARGEST_RECORD), path)
    by_hand = [each for each in folders if each not in recorded and re.fullmatch(r"[a-z\d][a-z\d_-]*", each)]
    stem = name or _slug(title) or (by_hand[0] if len(by_hand) == 1 else _slug(project.branch())) or "job"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(each for each in names if each not in recorded and not jobs.named(each))
    return Job(name, title or name, loop, stamp(time.time()))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower())[:8])[:48].rstrip("-")


def _pin(job: Job, definitions: Definitions, caller: Caller) -> None:
    """An agent gains nothing by cancelling and starting again: the job keeps its definitions and its counts."""
    loops, skills, questions = job.loops, job.skills, job.questions
    definitions.pin_to(job)
    job.note = ""
    if caller.is_person:
        job.reworks, job.chained, job.is_exhausted, job.returns_to = 0, 0, False, ""
        return
    if any(job.loops.get(name) != loop for name, loop in loops.items()):
        job.note = "The job keeps the definitions that it began with, until a person starts it."
    job.loops, job.skills, job.questions = job.loops | loops, job.skills | skills, job.questions | questions


def _refuse_shortcuts(job: Job, loop: str) -> None:
    if job.is_exhausted:
        raise Refused(f"the job {job.name} has reached a cap. Ask the user to run `waypost loop advance`.")
    passed = {each["loop"] for each in job.history if each["event"] == "passed"}
    if skipped := skipped_by(job.loops, loop, passed):
        names = " and ".join(each.name for each in skipped)
        raise Refused(f"{loop} comes after {names}, which only a person may skip. Start with {skipped[0].name}.")
