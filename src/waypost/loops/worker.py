"""The process that runs a job's validators, so that a caller can leave and come back for the result.

It ends when they do, which their timeouts bound, or as soon as the job no longer wants it.
"""

from __future__ import annotations

import os
import sys
import time
from threading import Thread

from waypost.base.budget import first_few
from waypost.base.errors import Refused
from waypost.base.faults import log_fault
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.syntax import ending_of
from waypost.code.roles import is_code
from waypost.jobs.approvals import Artefacts, differing
from waypost.jobs.job import DOCUMENTS, FAILED, Job, Verdict
from waypost.jobs.store import Jobs
from waypost.loops.transitions import conclude, save
from waypost.loops.validating import verdict_of

_HEARTBEAT = 0.5
_DATA = ("json", "yaml", "yml", "toml", "ini", "csv", "sql", "css")


def main(name: str, worker: str) -> None:
    project = Project(os.getcwd())
    Thread(target=_beat, args=(project, name, worker), daemon=True).start()
    jobs = Jobs(project)
    try:
        _validate(jobs, name, worker)
    except Exception as error:
        is_expected = isinstance(error, Refused | OSError)
        cause = str(error) if is_expected else f"a bug in Waypost; see {log_fault(project, 'validators', error)}"
        with jobs:
            if (job := jobs.named(name)) and job.worker == worker:
                job.state, job.worker, job.verdicts = FAILED, "", [Verdict("validators", True, problem=cause)]
                jobs.save(job)


def _validate(jobs: Jobs, name: str, worker: str) -> None:
    project = jobs.project
    with jobs:  # waits until the process that started this one has saved
        job = jobs.named(name)
    if not job or job.worker != worker:
        return
    before = Artefacts(project, job)
    hashes, changed = {each: before.hash(each) for each in DOCUMENTS}, list(before.files())
    verdicts = [verdict_of(project, job, each, before.since, changed) for each in job.current.validators]
    with jobs:
        if (latest := jobs.named(name)) and latest.worker == worker:
            if moved := _changed_meanwhile(project, job, hashes, before.files()):
                advice = "They must run again; git should ignore what they write."
                job.worker, job.note = "", f"{first_few(moved)} changed while the validators ran. {advice}"
                jobs.save(job)
            else:
                conclude(project, job, verdicts)
                save(jobs, job)


def _changed_meanwhile(project: Project, job: Job, hashes: dict[str, str], files: dict[str, str]) -> list[str]:
    """Tests leave reports and caches behind, so of untracked files only code, and data that was there, count."""
    now = Artefacts(project, job)
    paths = differing(files, now.files())
    tracked = set(git(project, "ls-files", "-z").split("\0") if paths else ())
    code = [path for path in paths if path in tracked or is_code(path) or (path in files and ending_of(path) in _DATA)]
    return [file for artefact, file in DOCUMENTS.items() if now.hash(artefact) != hashes[artefact]] + code


def _beat(project: Project, name: str, worker: str) -> None:
    try:
        jobs = Jobs(project)
        while jobs.beat(name, worker) and os.path.isdir(project.private):
            time.sleep(_HEARTBEAT)
    finally:
        os._exit(0)  # the runner's watchdog then ends the validator's processes


if __name__ == "__main__":
    main(*sys.argv[1:])
