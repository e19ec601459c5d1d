"""The log of our own failures, which `doctor` reads."""

from __future__ import annotations

import json
import os
import time

from waypost.base.files import tail
from waypost.base.project import Project, user_state
from waypost.base.record import Record
from waypost.base.redact import sanitize

_LARGEST_LOG = 256 * 1024


class Fault(Record):
    at: float
    where: str
    cause: str
    trace: str


def log_path(project: Project | None) -> str:
    return os.path.join(project.private if project else user_state(), "faults.log")


def log_fault(project: Project | None, where: str, error: BaseException) -> str:
    """Note a failure and return the log's path. A log that cannot be written is not a second failure."""
    import traceback

    path = log_path(project)
    trace = "".join(traceback.format_tb(error.__traceback__))
    fault = Fault(time.time(), sanitize(where, 100), sanitize(f"{type(error).__name__}: {error}", 300), trace[-4000:])
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        if os.path.exists(path) and os.path.getsize(path) > _LARGEST_LOG:
            os.replace(path, f"{path}.old")
        with open(path, "a", encoding="utf-8") as log:
            log.write(json.dumps(vars(fault)) + "\n")
    except OSError:
        pass
    return path


def report_bug(project: Project | None, where: str, error: BaseException) -> str:
    """Log it, and give what the caller is told."""
    return f"this is a bug in Waypost ({type(error).__name__}). The details are in {log_fault(project, where, error)}"


def faults_since(project: Project, moment: float) -> list[Fault]:
    from waypost.base.jsonlines import objects_in

    entries = objects_in(tail(log_path(project), _LARGEST_LOG).splitlines())
    faults = [Fault(**entry) for entry in entries if entry.keys() == set(Fault._fields)]
    return [fault for fault in faults if fault.at >= moment]
