"""`record.json`: a job's approvals and history, which travel with its branch."""

from __future__ import annotations

import json
import time

from waypost.base.clock import stamp
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, tail, write_in_project
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.jobs.job import Job, job_from

FORMAT = 1
RECORD = "record.json"
LARGEST_RECORD = 64 * MEGABYTE
_TEXTS = ("name", "title", "first", "started", "base", "base_commit", "state")
_LISTS = ("owed", "rework_tasks", "approvals", "history")


def note_event(job: Job, event: str, **details: str) -> None:
    job.history.append({"at": stamp(time.time()), "loop": job.loop, "event": event, **details})


def write_record(project: Project, job: Job) -> None:
    """Only when there is news, so that a step does not dirty the tree."""
    fields = {"format": FORMAT} | {name: plain(getattr(job, name)) for name in (*_TEXTS, *_LISTS)}
    fields["state"] = job.state if job.state in ("done", "cancelled") else "open"
    text, path = json.dumps(fields, indent=1, ensure_ascii=False) + "\n", f"{job.folder}/{RECORD}"
    if tail(project.confine(path), LARGEST_RECORD).replace(b"\r\n", b"\n") != text.encode(errors="replace"):
        write_in_project(project, path, text)


def parse_record(text: str, path: str) -> Job:
    """Anyone can commit one, so its shape is checked."""
    try:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            raise Refused(f"{path} has format {fields['format']}, from a newer Waypost. Upgrade Waypost to read it.")
        job = job_from({name: fields[name] for name in (*_TEXTS, *_LISTS)})
        texts = [*(fields[name] for name in _TEXTS), *job.owed, *job.rework_tasks]
        texts += [each[key] for each in job.history for key in ("loop", "event")]
        texts += [
            text
            for each in job.approvals
            for text in (each.loop, each.since, *each.patches, *each.hashes.values(), *each.files.values())
        ]
        if not all(isinstance(each, str) for each in texts):
            raise TypeError
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Refused(f"{path} is not a record that Waypost wrote. Restore it from git.") from None
    job.name = path.split("/")[-2]
    return job
