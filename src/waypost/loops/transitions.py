"""How a job moves: into a loop, on after its validators, and through a gate. The caller holds the lock, and saves."""

from __future__ import annotations

import os

from waypost.base.budget import counted, one_line
from waypost.base.errors import Refused
from waypost.base.files import append_lines, read_text, write_in_project
from waypost.base.project import Project
from waypost.jobs.approvals import REWORK_HEADING, Artefacts, latest_approvals
from waypost.jobs.documents import spec_in, tasks_in
from waypost.jobs.job import DOCUMENTS, DONE, FAILED, RUNNING, WAITING, Job, Verdict
from waypost.jobs.record import note_event, write_record
from waypost.jobs.store import Jobs
from waypost.loops.shelves import SHIPPED

_MOST_CHAINED = 200
"""Loops may chain in a circle, and this ends one that nobody is watching."""
_MOST_REWORK_TASKS, _MOST_MEMORIES = 12, 8


def save(jobs: Jobs, job: Job) -> None:
    """The record goes first. If a kill comes between the two, the next save puts it right."""
    job.branch, job.worktree = jobs.project.branch(), jobs.project.worktree
    write_record(jobs.project, job)
    jobs.save(job)


def enter(project: Project, job: Job, name: str) -> None:
    job.loop, job.state, job.step, job.passes = name, RUNNING, 0, 1
    job.is_returning, job.offered, job.returns_to = False, {}, job.returns_to * (job.returns_to != name)
    wanted = {each.name for each in job.current.validators}
    blanks = {
        file: f"# {job.title}\n\n{read_text(os.path.join(SHIPPED, 'templates', file), file)}"
        for artefact, file in DOCUMENTS.items()
        if f"{artefact}-complete" in wanted
    }
    for skill in (each for each in job.current.skills if each in job.questions):
        blanks[f"answers/{skill}.md"] = "\n".join(f"## {question}\n" for question in job.questions[skill])
    for file, text in blanks.items():
        if not os.path.lexists(os.path.join(project.root, job.folder, file)):
            write_in_project(project, f"{job.folder}/{file}", text)
    note_owed_tasks(project, job)
    job.memories = _relevant_memories(project, job)


def note_owed_tasks(project: Project, job: Job) -> None:
    """From the moment that a loop works through the tasks, none of them may vanish."""
    if any(each.name == "tasks-done" for each in job.current.validators):
        known = set(job.owed)
        job.owed += [each.text for each in tasks_in(job.read(project, "tasks.md")) if each.text not in known]


def conclude(project: Project, job: Job, verdicts: list[Verdict]) -> None:
    """Decide what follows from the validators' verdicts."""
    loop = job.current
    job.worker, job.verdicts, job.note = "", verdicts, ""
    until = next((each for each in verdicts if each.validator == loop.repeat_until), None)
    blocking = [each for each in verdicts if each.required and not each.passed and each is not until]
    if until and until.validator == "tasks-done" and not until.passed and not until.problem:
        job.verdicts = [each for each in verdicts if each is not until]  # open tasks are no failure
    if any(each.problem for each in [*blocking, *filter(None, [until])]):
        job.state = FAILED  # that is no finding about the work, so it uses up no rework
    elif blocking:
        _after_failure(project, job, [finding for each in blocking for finding in each.findings])
    elif until and not until.passed:
        _repeat(project, job)
    elif loop.gate:
        _to_gate(project, job)
    else:
        complete(project, job)


def complete(project: Project, job: Job) -> None:
    outcome = "success" if all(each.passed for each in job.verdicts) else "warning"
    note_event(job, "passed", outcome=outcome, validators=", ".join(each.validator for each in job.verdicts))
    job.feedback, job.offered = "", {}
    if following := job.current.on_complete.get(outcome, job.returns_to):
        _chain(project, job, following)
        return
    from waypost.loops.learnings import harvest

    job.state = DONE
    try:
        proposed = harvest(project, job, "full").proposed()
        job.note = f"{counted(proposed, 'learning')} from it can be seen with `waypost review`." * bool(proposed)
    except Refused as error:
        job.note = f"Its learnings were not proposed: {error}"


def send_back(project: Project, job: Job, findings: list[str]) -> None:
    """Findings become tasks. The plan's approval holds, since its hash leaves out exactly these lines."""
    round_number = 1 + sum(each["event"] == "rework" for each in job.history)
    lines = [one_line(each, 400) for each in findings[:_MOST_REWORK_TASKS]]
    lines += [f"the other {len(findings) - len(lines):,} findings"] * (len(findings) > len(lines))
    tasks = list(dict.fromkeys(f"Fix (round {round_number}): {line}" for line in lines))
    path = f"{job.folder}/tasks.md"
    text = job.read(project, "tasks.md")
    added = [f"\n{REWORK_HEADING}"] * (REWORK_HEADING not in text.split("\n"))
    added += [f"- [ ] {task}" for task in tasks if f"] {task}\n" not in text]  # a kill may have left them there
    append_lines(project, path, added)
    job.rework_tasks += tasks
    job.owed += tasks
    note_event(job, "rework", findings=str(len(findings)))
    job.returns_to = job.loop
    _chain(project, job, job.current.rework_loop)


def _after_failure(project: Project, job: Job, findings: list[str]) -> None:
    loop = job.current
    if not loop.rework_loop:
        _fail(project, job)
    elif job.reworks < loop.max_reworks:
        job.reworks += 1
        job.note = f"The findings are now tasks in {job.folder}/tasks.md (rework {job.reworks} of {loop.max_reworks})."
        send_back(project, job, findings)
    else:
        _fail(project, job, cap=f"It still fails after {counted(job.reworks, 'round')} of rework.")


def _repeat(project: Project, job: Job) -> None:
    if job.passes < job.current.max_repeats:
        job.state, job.step, job.passes = RUNNING, 0, job.passes + 1
    else:
        _fail(
            project, job, cap=f"{job.current.repeat_until} has not passed in {counted(job.passes, 'pass', 'passes')}."
        )


def _fail(project: Project, job: Job, cap: str = "") -> None:
    following = job.current.on_complete.get("failure")
    if cap or following:
        note_event(job, "failed", validators=", ".join(each.validator for each in job.verdicts if not each.passed))
    job.state, job.is_exhausted, job.note = FAILED, bool(cap) and not following, cap
    if following:
        _chain(project, job, following)


def _chain(project: Project, job: Job, name: str) -> None:
    job.chained += 1
    if job.chained > _MOST_CHAINED:
        job.state, job.is_exhausted, job.note = FAILED, True, f"It has been through {_MOST_CHAINED} loops."
    else:
        enter(project, job, name)


def _to_gate(project: Project, job: Job) -> None:
    loop, artefacts = job.current, Artefacts(project, job)
    missing = [DOCUMENTS[each] for each in loop.gate if each != "diff" and not artefacts.text(each).strip()]
    if missing and not loop.gate_is_implied:
        job.state = FAILED
        job.verdicts.append(
            Verdict("gate", True, problem=f"{job.folder}/{missing[0]} is missing, and is to be approved")
        )
        return
    job.state, job.offered, job.feedback = WAITING, artefacts.at_gate(loop), ""
    was_approved = job.offered and job.offered.keys() <= latest_approvals(job).keys()
    if job.is_returning and was_approved and not artefacts.lapses(job.offered):
        complete(project, job)  # the change was undone


def _relevant_memories(project: Project, job: Job) -> list[str]:
    from waypost.memory.library import Library
    from waypost.memory.volunteering import volunteered

    spec, library = spec_in(job.read(project, "spec.md")), Library(project)
    scope = [each for each in spec.scope if each != "."]
    guardrails, _ = library.bearing_on(scope, with_unscoped_guardrails=True)
    about = " ".join([job.title, spec.goal, *spec.criteria.values()])
    found = [guardrails, volunteered(library, about, least=2)]
    found += [library.about(each, _MOST_MEMORIES) for each in scope[:_MOST_MEMORIES]]
    lines = list(dict.fromkeys(line for each in found for line in each.lines))
    has_more = len(lines) > _MOST_MEMORIES or any(each.omitted for each in found)
    return lines[:_MOST_MEMORIES] + ["(more: waypost recall --path FOLDER)"] * has_more
