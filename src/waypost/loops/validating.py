"""Running a loop's validators, each in a process of its own."""

from __future__ import annotations

import json
import os
from tempfile import TemporaryDirectory

from waypost.base import config, runner
from waypost.base.files import MEGABYTE, tail, write_atomically
from waypost.base.jsonlines import as_object
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.base.redact import sanitize
from waypost.jobs.job import Check, Job, Validator, Verdict
from waypost.journal.digest import telling_lines
from waypost.loops.trusting import TESTS, to_trust

_LONGEST_MESSAGE, _LONGEST_TRACE = 600, 3_000


def verdict_of(project: Project, job: Job, validator: Validator, base: str, changed: list[str]) -> Verdict:
    verdict = Verdict(validator.name, validator.required)
    if validator.name == TESTS and not to_trust(validator):
        # A job that began before the project had a test command takes the first one that it gets.
        validator.command = config.load(project)["commands.test"].strip()
        if not validator.command:
            verdict.problem = 'no test command is set. A person sets one with `waypost config commands.test "..."`'
            return verdict
    if not validator.command:
        return _from_python(project, verdict, validator, job, {"base": base, "changed": changed})
    outcome = runner.run(
        project, validator.command, validator.timeout, {"WAYPOST_JOB": job.folder, "WAYPOST_BASE": base}
    )
    command, said = sanitize(validator.command, 100), telling_lines(outcome.output)
    if outcome.status is None:
        verdict.problem = f"`{command}` {outcome.problem}\n{said}".strip()
    else:
        message = f"`{command}` failed with status {outcome.status}\n{said}".strip() if outcome.status else ""
        verdict.checks = [Check(validator.name, not outcome.status, message)]
    return verdict


def _from_python(
    project: Project, verdict: Verdict, validator: Validator, job: Job, more: dict[str, object]
) -> Verdict:
    """The answer comes through a file, so that nothing which the validator prints can be taken for it."""
    with TemporaryDirectory(prefix="waypost-") as folder:
        request, reply = os.path.join(folder, "request"), os.path.join(folder, "reply")
        write_atomically(request, json.dumps({"validator": plain(validator), "job": plain(job)} | more).encode())
        module = ["waypost.loops.child", request, reply]
        outcome = runner.run_module(project, module, validator.timeout, trusted_as=to_trust(validator))
        answer = as_object(tail(reply, 16 * MEGABYTE).decode(errors="replace"))
    if outcome.status is None:
        verdict.problem = f"it {outcome.problem}"
    elif "checks" in answer:
        verdict.checks = [
            Check(sanitize(name, 200), passed, "" if passed else sanitize(message, _LONGEST_MESSAGE))
            for name, passed, message in answer["checks"]
        ]
    else:
        silence = f"it ended with status {outcome.status} and gave no checks"
        verdict.problem = sanitize(answer.get("problem", silence), _LONGEST_TRACE)
    return verdict
