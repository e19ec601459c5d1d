"""What `check --base` asks of the jobs on a branch. The base's loops decide, and nothing recorded counts as a pass."""

from __future__ import annotations

from collections.abc import Iterator

from waypost.base.budget import first_few, one_line
from waypost.base.errors import Refused
from waypost.base.git import ask_uncommitted, git
from waypost.base.project import FOLDER, Project
from waypost.code.sources import read_source
from waypost.guard.diffs import Diff
from waypost.guard.findings import CRITICAL, IMPORTANT, Finding
from waypost.jobs.approvals import Artefacts, latest_approvals, unapproved
from waypost.jobs.changes import changed_files, is_work
from waypost.jobs.job import CANCELLED, DOCUMENTS, JOBS, Job
from waypost.jobs.record import LARGEST_RECORD, RECORD, parse_record
from waypost.loops.chain import main_line, skipped_by
from waypost.loops.definitions import Definitions
from waypost.loops.trusting import to_trust
from waypost.loops.validating import verdict_of

_RULE = "approval"
_SPOKEN_FOR = ("check-clean", "pr-ready")
"""This is that check, and the pull request is here."""


def audit(project: Project, diff: Diff, base: str) -> tuple[list[Finding], list[str]]:
    """Findings and warnings."""
    definitions = Definitions(project, base)
    is_demanded = definitions.settings["workflow.require_plan"]
    files = changed_files(project, diff.old, committed=diff.new == "HEAD")
    source = [path for path in files if not path.startswith(f"{FOLDER}/")]
    findings, jobs = [], []
    for path in _records_in(project, diff):
        try:
            jobs.append(parse_record(_text(project, diff, path), path))
        except Refused as error:
            findings.append(Finding(path, 1, _RULE, CRITICAL, str(error)))
    cancelled, jobs = ([job for job in jobs if (job.state == CANCELLED) == which] for which in (True, False))
    for job in cancelled if source and not jobs else ():
        by_a_person = any(each.get("by") == "person" for each in job.history[-1:])
        said = "a person" if by_a_person else "an agent, and its changes are still here. A person may delete its folder"
        findings.append(
            _about(job, f"the job {job.name} was cancelled by {said}", IMPORTANT if by_a_person else CRITICAL)
        )
    if is_demanded and source and not jobs:
        findings.append(
            Finding(source[0], 1, _RULE, CRITICAL, "this project needs an approved plan, and no job is here")
        )
    if not jobs:
        return findings, []
    definitions.demand_sound()
    for job in jobs:
        definitions.pin_to(job)
        findings += _unapproved(project, diff, job, is_demanded=is_demanded, has_source=bool(source))
        findings += _failing(project, job, diff.old, list(files)) if source else []
    findings += _unseen(project, jobs, files, diff)
    is_dirty = diff.new == "HEAD" and any(map(is_work, ask_uncommitted(project)()))
    return findings, ["the validators saw the working tree, which differs from HEAD"] * is_dirty


def _records_in(project: Project, diff: Diff) -> list[str]:
    """A job that had ended before this branch, and whose record is as it was, is history."""
    changed = {each.path for each in diff.changes if each.after is not None and each.path.startswith(f"{JOBS}/")}
    records = sorted({"/".join([*path.split("/")[:3], RECORD]) for path in changed})
    texts = {path: _text(project, diff, path) for path in records}
    return [path for path, text in texts.items() if text and (path in changed or '"state": "open"' in text)]


def _text(project: Project, diff: Diff, path: str) -> str:
    if diff.new != "HEAD":
        return read_source(project.root, path, LARGEST_RECORD).text
    return git(project, "cat-file", "blob", f"HEAD:{path}").removeprefix("\ufeff").replace("\r\n", "\n")


def _unapproved(project: Project, diff: Diff, job: Job, *, is_demanded: bool, has_source: bool) -> Iterator[Finding]:
    if job.first not in job.loops:
        yield _about(job, f"the job {job.name} began with the loop {job.first[:60]!r}, which does not exist")
        return
    texts = {artefact: _text(project, diff, f"{job.folder}/{file}") for artefact, file in DOCUMENTS.items()}
    artefacts, approved = Artefacts(project, job, texts), latest_approvals(job)
    loops = [*skipped_by(job.loops, job.first, set()), *main_line(job.loops, job.first)]
    wanted = {each for loop in loops for each in loop.gate if not loop.gate_is_implied or artefacts.is_written(each)}
    for artefact in sorted((wanted | {"plan"} if is_demanded else wanted) - approved.keys()) if has_source else ():
        yield _about(job, f"no person has approved the {artefact} of the job {job.name}")
    for lapse in artefacts.lapses(DOCUMENTS):
        yield Finding(f"{job.folder}/{DOCUMENTS[lapse.artefact]}", 1, _RULE, CRITICAL, f"lapsed: {lapse.cause}")


def _unseen(project: Project, jobs: list[Job], files: dict[str, str], diff: Diff) -> list[Finding]:
    """The latest approval has seen the whole branch, the work of earlier jobs included."""
    approvals = [(each, job) for job in jobs if (each := latest_approvals(job).get("diff"))]
    if not approvals:
        return []
    approval, job = max(approvals, key=lambda each: str(each[0].at))
    paths = unapproved(project, approval, files, diff.old, committed=diff.new == "HEAD")
    return [_about(job, f"lapsed: {first_few(paths)} changed after the diff was approved")] * bool(paths)


def _failing(project: Project, job: Job, since: str, changed: list[str]) -> Iterator[Finding]:
    """Each validator runs once, and blocks if any loop requires it."""
    verdicts = {}
    for loop in main_line(job.loops, job.first):
        job.loop = loop.name
        for each in (each for each in loop.validators if each.name not in _SPOKEN_FOR or to_trust(each)):
            key = (each.name, each.command, loop.name if each.name == "questions-answered" else "")
            if key not in verdicts:
                verdicts[key] = verdict_of(project, job, each, since, changed)
            verdicts[key].required |= each.required or each.name == loop.repeat_until
    for verdict in verdicts.values():
        severity = CRITICAL if verdict.required else IMPORTANT
        for finding in verdict.findings:
            message = one_line(finding.replace("see `waypost trust`", "see `waypost trust --base`"), 1_000)
            yield Finding(f"{job.folder}/{RECORD}", 1, verdict.validator, severity, message)


def _about(job: Job, message: str, severity: str = CRITICAL) -> Finding:
    return Finding(f"{job.folder}/{RECORD}", 1, _RULE, severity, message)
