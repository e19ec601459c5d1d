"""A job's state, and the definitions that it was started with."""

from __future__ import annotations

import os

from waypost.base.files import read_text
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

JOBS = f"{FOLDER}/jobs"
RUNNING, WAITING, FAILED, DONE, CANCELLED = "running", "waiting", "failed", "done", "cancelled"
ENDED = (DONE, CANCELLED)
DOCUMENTS = {"spec": "spec.md", "plan": "tasks.md"}


class Validator(Record):
    name: str
    required: bool = True
    timeout: float = 600
    command: str = ""
    file: str = ""
    source: str = ""
    """The file's text. A validator with neither this nor a command is built in."""


class Loop(Record):
    name: str
    file: str = ""
    description: str = ""
    skills: list[str] = []
    validators: list[Validator] = []
    gate: list[str] = []
    """The artefacts that a person approves."""
    gate_is_implied: bool = False
    """It was only `true`, so it covers those of its artefacts that exist."""
    repeat_until: str = ""
    max_repeats: int = 20
    rework_loop: str = ""
    max_reworks: int = 3
    on_complete: dict[str, str] = {}
    afterwards: str = ""


class Check(Record):
    name: str
    passed: bool
    message: str = ""


class Verdict(Record):
    """What one validator said."""

    validator: str
    required: bool
    checks: list[Check] = []
    problem: str = ""
    """Why it could not say. That is never a pass."""

    @property
    def passed(self) -> bool:
        return not self.problem and all(check.passed for check in self.checks)

    @property
    def findings(self) -> list[str]:
        if self.problem:
            return [f"{self.validator}: {self.problem}"]
        return [
            ": ".join(dict.fromkeys(filter(None, (self.validator, check.name, check.message))))
            for check in self.checks
            if not check.passed
        ]


class Approval(Record):
    loop: str
    by: str
    via: str
    at: str
    hashes: dict[str, str]
    """By artefact."""
    files: dict[str, str] = {}
    """The diff: each changed path, with its blob, or nothing if it is deleted."""
    since: str = ""
    """The commit that the diff counted from."""
    patches: list[str] = []
    """A hash of each file's changed lines, which holds when the base changes other lines."""


class Job(Record):
    name: str
    title: str
    first: str
    """The loop that it began with."""
    started: str
    base: str = ""
    """The branch that it is to be merged into."""
    base_commit: str = ""
    branch: str = ""
    worktree: str = ""

    loops: dict[str, Loop] = {}
    skills: dict[str, str] = {}
    questions: dict[str, list[str]] = {}
    """By skill."""

    state: str = RUNNING
    loop: str = ""
    step: int = 0
    """How many of the loop's skills are done."""
    passes: int = 1
    reworks: int = 0
    returns_to: str = ""
    """The loop that sent it back for rework."""
    chained: int = 0
    is_exhausted: bool = False
    """It reached a cap, and only a person can let it go on."""
    is_returning: bool = False
    """It is back at a gate whose approval lapsed."""
    worker: str = ""
    """Set while validators run."""
    verdicts: list[Verdict] = []
    offered: dict[str, str] = {}
    """The hashes of what passed the validators and waits at the gate."""
    feedback: str = ""
    note: str = ""
    memories: list[str] = []

    owed: list[str] = []
    """Tasks that have to be ticked, and so cannot be deleted."""
    rework_tasks: list[str] = []
    approvals: list[Approval] = []
    history: list[dict[str, str]] = []

    @property
    def folder(self) -> str:
        return f"{JOBS}/{self.name}"

    @property
    def current(self) -> Loop:
        return self.loops[self.loop]

    def read(self, project: Project, name: str) -> str:
        """One of its files. Empty if it is not there."""
        path = f"{self.folder}/{name}"
        return read_text(project.confine(path), path) if os.path.exists(os.path.join(project.root, path)) else ""


def job_from(fields: dict[str, Any]) -> Job:
    job = Job(**fields)
    job.loops = {
        name: Loop(**loop | {"validators": [Validator(**each) for each in loop["validators"]]})
        for name, loop in fields.get("loops", {}).items()
    }
    job.verdicts = [
        Verdict(**each | {"checks": [Check(**check) for check in each["checks"]]})
        for each in fields.get("verdicts", ())
    ]
    job.approvals = [Approval(**each) for each in fields["approvals"]]
    return job
