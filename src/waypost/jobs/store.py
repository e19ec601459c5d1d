"""The live state of every job in this clone. It is private, and each change is one transaction."""

from __future__ import annotations

import json
import os
import time

import apsw

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.jobs.job import ENDED, JOBS, Job, job_from

MIGRATIONS = (
    """
    CREATE TABLE jobs (
        name TEXT PRIMARY KEY, worktree TEXT NOT NULL, branch TEXT NOT NULL, has_ended INTEGER NOT NULL,
        turn INTEGER NOT NULL, worker TEXT NOT NULL, heartbeat REAL NOT NULL, job TEXT NOT NULL
    );
    """,
)
_PATIENCE = 20
_SILENCE = 5
"""Seconds without a heartbeat after which a worker counts as dead."""


class Jobs:
    """Use it as a context manager to hold the lock."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._path = path_of(project)
        try:
            try:
                self._db = db.connect(self._path, MIGRATIONS, patience=_PATIENCE)
                self._is_a_copy = False
            except db.UNWRITABLE:
                self._db, self._is_a_copy = db.scratch_copy(self._path, MIGRATIONS), True
        except db.DAMAGED:
            raise _damaged(project) from None

    def __enter__(self) -> Jobs:
        try:
            if self._is_a_copy or self._db.readonly("main"):
                raise apsw.ReadOnlyError("read-only")
            self._db.__enter__()
        except db.UNWRITABLE as error:
            advice = "In a sandbox, use Waypost's MCP tool `loop`."
            raise Refused(f"the job's state in {self._path} cannot be written ({error}). {advice}") from None
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        self._db.__exit__(kind, error, None)

    def named(self, name: str) -> Job | None:
        found = db.value(self._db, "SELECT job FROM jobs WHERE name = ?", name)
        return job_from(json.loads(found)) if found else None

    def here(self, *, live: bool = False) -> Job | None:
        """The job that has two of: this branch, this worktree, its folder here. So it survives a rename or a move."""
        project, branch = self.project, self.project.branch()
        query = "SELECT name, worktree, branch, has_ended FROM jobs WHERE has_ended <= ? ORDER BY turn DESC"
        ranked = []
        for name, worktree, its_branch, has_ended in db.rows(self._db, query, not live):
            is_ours = (its_branch == branch, worktree == project.worktree)
            has_folder = any(is_ours) and os.path.isdir(os.path.join(project.root, JOBS, name))
            if sum(is_ours) + has_folder >= 2:
                ranked.append((has_ended, not is_ours[0], name, its_branch))
        if ranked and min(ranked)[:2] == (1, True):  # a merge brings an ended job's folder to every branch
            from waypost.base.git import lineage

            renamed = lineage(project, branch).former_names
            ranked = [each for each in ranked if each[3] in renamed]
        return self.named(min(ranked, key=lambda each: each[:2])[2]) if ranked else None

    def live(self) -> list[Job]:
        return [job_from(json.loads(each)) for (each,) in db.rows(self._db, "SELECT job FROM jobs WHERE NOT has_ended")]

    def save(self, job: Job) -> None:
        turn = "(SELECT coalesce(max(turn), 0) + 1 FROM jobs)"
        where = (job.name, job.worktree, job.branch, job.state in ENDED)
        statement = f"INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, {turn}, ?, ?, ?)"
        self._db.execute(statement, (*where, job.worker, time.time(), json.dumps(plain(job))))

    def beat(self, name: str, worker: str) -> bool:
        """False once the job no longer wants this worker."""
        self._db.execute("UPDATE jobs SET heartbeat = ? WHERE name = ? AND worker = ?", (time.time(), name, worker))
        return bool(self._db.changes())

    def is_validating(self, name: str) -> bool:
        heartbeat = db.value(self._db, "SELECT heartbeat FROM jobs WHERE name = ? AND worker != ''", name)
        return heartbeat is not None and abs(time.time() - heartbeat) < _SILENCE


def path_of(project: Project) -> str:
    return os.path.join(project.private, "jobs.db")


def job_here(project: Project, *, live: bool = False) -> Job | None:
    """Without making a store where no job has ever run."""
    try:
        return Jobs(project).here(live=live) if os.path.exists(path_of(project)) else None
    except db.DAMAGED:
        raise _damaged(project) from None


def _damaged(project: Project) -> Refused:
    advice = "Move it away; a person's `waypost loop start LOOP --job JOB` then takes a job up from its record."
    return Refused(f"{path_of(project)} is damaged. {advice}")
