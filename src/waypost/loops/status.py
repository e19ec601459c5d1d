"""Where a job stands, and what to do next. Every loop command answers with this."""

from __future__ import annotations

from waypost.base.budget import clip, counted, first_few, one_line
from waypost.base.record import Record
from waypost.base.redact import printable
from waypost.base.result import Result
from waypost.jobs.approvals import Artefacts, Lapse, fingerprint
from waypost.jobs.documents import tasks_in
from waypost.jobs.job import CANCELLED, DOCUMENTS, DONE, ENDED, FAILED, WAITING, Job, Verdict
from waypost.jobs.store import Jobs
from waypost.loops.chain import main_line, reachable
from waypost.loops.trusting import untrusted

START = 'Start one with `waypost loop start spec "TITLE"`.'
_ADVANCE = "`waypost loop advance`"
_MOST_FINDINGS = 20


class Progress(Record):
    done: int
    total: int
    next: str


class Gate(Record):
    artefacts: list[str]
    fingerprint: str
    to_read: list[str]


class Status(Result):
    loop: str | None = None
    state: str | None = None
    job: str = ""
    title: str = ""
    folder: str = ""
    skill: str = ""
    """The one to follow now."""
    passes: int = 1
    validating: bool = False
    blocked: bool = False
    """A required validator has just said no, or the job is stuck on one."""
    validators: list[Verdict] = []
    tasks: Progress | None = None
    gate: Gate | None = None
    lapsed: list[Lapse] = []
    feedback: str = ""
    notes: list[str] = []
    memories: list[str] = []
    instructions: str = ""
    next: str = ""
    phases: list[str] = []
    """The loops that the job goes through if each succeeds."""

    def render(self) -> str:
        if not self.job:
            return f"No job is under way here. {self.next}"
        lines = [self.headline(), *self.notes, *(f"Lapsed: {each.cause}." for each in self.lapsed)]
        lines += [line for verdict in self.validators for line in _verdict_lines(verdict)]
        lines += ["The user rejected it:", *(f"> {each}" for each in self.feedback.split("\n"))] * bool(self.feedback)
        lines += [self.task_line()] * bool(self.tasks)
        lines += (
            ["To be approved:", *(f"  {each}" for each in self.gate.to_read)] if self.gate and self.gate.to_read else []
        )
        lines += ["The team knows:", *self.memories] * bool(self.memories)
        lines += [f"\n# Skill: {self.skill}\n{self.instructions}\n"] * bool(self.instructions)
        return printable("\n".join([*lines, f"Next: {self.next}"]))

    def headline(self) -> str:
        state = "running its validators" if self.validating else self.state
        title = f' "{one_line(self.title, 70)}"' * (self.title != self.job)
        return f"Job{title} ({self.folder}/): loop {self.loop}{f', pass {self.passes}' * (self.passes > 1)}, {state}."

    def task_line(self) -> str:
        if not self.tasks:
            return ""
        following = f" Next task: {one_line(self.tasks.next, 400)}" * bool(self.tasks.next)
        return f"Tasks: {self.tasks.done} of {self.tasks.total} done.{following}"

    def has_findings(self) -> bool:
        return self.blocked


def status_of(jobs: Jobs, job: Job, artefacts: Artefacts | None = None, *, is_news: bool = False) -> Status:
    """With `is_news`, the validators have run for this caller, who has been given the loop's skills before."""
    project, loop = jobs.project, job.current
    artefacts = artefacts or Artefacts(project, job)
    status = Status(job.loop, job.state, job.name, job.title, job.folder, passes=job.passes, feedback=job.feedback)
    status.validators, status.notes = job.verdicts, [job.note] * bool(job.note)
    status.phases = [each.name for each in main_line(job.loops, job.first)]
    status.validating = bool(job.worker) and jobs.is_validating(job.name)
    is_sent_back = is_news and job.passes == 1 and any(each.required and not each.passed for each in job.verdicts)
    status.blocked = job.state == FAILED or is_sent_back
    if tasks := tasks_in(artefacts.text("plan")):
        following = next((each.text for each in tasks if not each.done), "")
        status.tasks = Progress(sum(each.done for each in tasks), len(tasks), following)
    status.lapsed = artefacts.lapses() if job.state != CANCELLED else []
    lapse = blocking_lapse(job, status.lapsed)
    if lapse and job.state != DONE and not status.validating:
        status.loop, status.state, status.blocked, status.validators = lapse.loop, WAITING, False, []
    if status.state == WAITING:
        status.gate = _gate(job, artefacts, str(status.loop))
    elif job.state == DONE and not lapse:
        status.skill = loop.afterwards
    elif job.state not in (*ENDED, FAILED) and job.step < len(loop.skills):
        status.skill = loop.skills[job.step]
        status.memories = job.memories * (job.step == 0 and job.passes == 1)
    if status.skill and not (is_news and job.passes > 1 and job.state != DONE):
        status.instructions = job.skills[status.skill]
    if job.state == DONE and "update-memory" not in loop.skills:
        from waypost.memory.proposals import ASK_FOR_LESSONS

        status.notes.append(ASK_FOR_LESSONS)
    if job.state not in ENDED and (names := untrusted(project, main_line(job.loops, job.loop))):
        status.notes.append(f"Before {', '.join(names)} can run, a person has to run `waypost trust`.")
    status.next = _next_step(job, status, lapse)
    return status


def blocking_lapse(job: Job, lapses: list[Lapse]) -> Lapse | None:
    """One whose gate lies ahead anyway does not hold the job up."""
    ahead = {*reachable(job.loops, job.loop), job.returns_to} if job.state != DONE else set()
    return next((each for each in lapses if each.loop not in ahead and each.loop in job.loops), None)


def _gate(job: Job, artefacts: Artefacts, loop: str) -> Gate:
    hashes = artefacts.at_gate(job.loops[loop])
    to_read = [f"{job.folder}/{DOCUMENTS[each]}" for each in hashes if each in DOCUMENTS]
    if "diff" in hashes:
        files = list(artefacts.files())
        to_read.append(
            f"the diff against {job.base or 'nothing'}, in {counted(len(files), 'file')}: {first_few(files)}"
        )
    return Gate(list(hashes), fingerprint(job, hashes), to_read)


def _next_step(job: Job, status: Status, lapse: Lapse | None) -> str:
    if status.validating:
        return "`waypost loop status --wait 25` gives the result. Change no code until then."
    if job.is_exhausted:
        return f"Stop, and tell the user. Only a person's {_ADVANCE} lets it go on."
    if lapse and job.state == DONE:
        return (
            f"If that is part of this job, {_ADVANCE} takes it back to the gate of {lapse.loop}. If not, start another."
        )
    if lapse:
        return f"Undo that change, or run {_ADVANCE} to take it back to the gate of {lapse.loop}."
    if status.gate and status.gate.fingerprint != fingerprint(job, job.offered):
        return f"It has changed since it was validated. Run {_ADVANCE}."
    if status.gate:
        answers = f'`waypost loop approve {status.gate.fingerprint}`, or `waypost loop reject "WHY"`'
        return f"Stop. Only a person passes this gate, in `waypost ui` or at a terminal: {answers}."
    if job.state == FAILED:
        how = f" (`waypost skills show {job.current.skills[-1]}`)" if job.current.skills else ""
        return f"Put that right{how}, then run {_ADVANCE} to validate again."
    if job.state in ENDED:
        return f"Follow the skill {status.skill}." if status.skill else f"Nothing is left of this job. {START}"
    if not status.skill:
        return f"{'The validators were interrupted. ' * bool(job.worker)}Run {_ADVANCE} to validate."
    answers = f", with your answers in {job.folder}/answers/{status.skill}.md" * (status.skill in job.questions)
    again = "" if status.instructions else " again (`waypost loop status` has its text)"
    return f"Follow the skill {status.skill}{again}{answers}. Then run {_ADVANCE}."


def _verdict_lines(verdict: Verdict) -> list[str]:
    if verdict.passed:
        return [f"passed   {verdict.validator}"]
    findings, word = verdict.findings, "FAILED " if verdict.required else "warning"
    lines = [f"{word}  {clip(each, 3_200)}".replace("\n", "\n           > ") for each in findings[:_MOST_FINDINGS]]
    return lines + [f"({len(findings) - len(lines):,} more; --json has all)"] * (len(findings) > len(lines))
