"""The validators that ship with Waypost. `tests-pass` is not here, since it is the project's own command."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from waypost.base import scopes
from waypost.base.budget import counted, first_few, one_line
from waypost.base.errors import Refused
from waypost.base.git import ask_uncommitted, git
from waypost.base.project import FOLDER, Project
from waypost.code.roles import TEST, role_of
from waypost.jobs.changes import is_on, is_work
from waypost.jobs.documents import criteria_named, parts_of
from waypost.jobs.job import Job
from waypost.jobs.record import RECORD
from waypost.validators import Check, Context

_FEWEST_WORDS = 3
_MOST_NAMED = 20


def spec_complete(context: Context, job: Job) -> Iterator[Check]:
    spec, file = context.spec, f"{job.folder}/spec.md"
    yield Check("goal", _says_something(spec.goal), f"write the goal under '## Goal' in {file}")
    is_usable = bool(spec.scope) and not any(map(scopes.has_too_many_wildcards, spec.scope))
    yield Check("scope", is_usable, "list the folders or files that may change under '## Scope', as - `src/billing`")
    yield Check("criteria", bool(spec.criteria), "list what can be observed under '## Acceptance criteria'")
    yield _none_of(
        "criteria are written out", [key for key, text in spec.criteria.items() if not _says_something(text)]
    )
    yield _none_of("each criterion has its own number", spec.repeated_ids)
    yield _none_of("open questions are answered and ticked", spec.open_questions)


def plan_complete(context: Context, job: Job) -> Iterator[Check]:
    tasks, criteria = context.tasks, context.spec.criteria
    yield Check("tasks", bool(tasks), f"list the tasks in {job.folder}/tasks.md, as - [ ] What to do (AC1)")
    yield _none_of("each task is under a phase's heading", [each.text for each in tasks if not each.phase])
    yield _none_of(
        "tasks are written out", [f"line {each.line}" for each in tasks if not _says_something(each.text, 2)]
    )
    planned = {key for each in tasks if each.text not in job.rework_tasks for key in criteria_named(each.text)}
    yield _none_of("each criterion is named by a task", [key for key in criteria if key not in planned])
    yield _none_of("tasks name only the spec's criteria", sorted(planned - criteria.keys()))


def tasks_done(context: Context, job: Job) -> Iterator[Check]:
    """A list that is missing or has lost a task is an error, so that it neither ends the repeats nor causes one."""
    tasks = context.tasks
    if not tasks:
        raise Refused(f"{job.folder}/tasks.md has no tasks. Write or restore the list")
    if gone := list(Counter(job.owed) - Counter(each.text for each in tasks)):
        raise Refused(f"{counted(len(gone), 'task')} left tasks.md. Put back, word for word: - [ ] {gone[0]}")
    yield _none_of("every task is ticked", [each.text for each in tasks if not each.done])


def criteria_traced(context: Context, job: Job) -> Iterator[Check]:
    if not context.spec.criteria:
        raise Refused(f"{job.folder}/spec.md has no acceptance criteria")
    places: dict[str, list[str]] = {}
    for part in parts_of(context.read("trace.md")):
        keys = set[str]()
        for line in (part.title, *part.lines):
            keys = criteria_named(line.partition(":")[0].partition("`")[0]) or keys
            for key in keys:
                places.setdefault(key, []).extend(re.findall(r"`([^`]+)`", line) or _bare_paths(line))
    for key in context.spec.criteria:
        faults = [fault for place in places.get(key, ()) if (fault := _fault_in(context, place))]
        advice = f"name the changed file or the test that meets it in {job.folder}/trace.md, as - {key}: `path::name`"
        yield Check(key, bool(places.get(key)) and not faults, "; ".join(faults) or advice)


def check_clean(context: Context, job: Job) -> Iterator[Check]:
    from waypost.guard.check import findings_in
    from waypost.guard.diffs import diff_of

    project = Project(str(context.root))
    findings, _ = findings_in(project, diff_of(project, context.base, uncommitted=True))
    blocking = {f"{each.path}:{each.line}": each.message for each in findings if each.has_findings()}
    yield from [Check(place, False, message) for place, message in blocking.items()] or [Check("check-clean", True)]


def in_scope(context: Context, job: Job) -> Iterator[Check]:
    if not (scope := [each for each in context.spec.scope if not scopes.has_too_many_wildcards(each)]):
        raise Refused(f"{job.folder}/spec.md names no scope")
    outside = [path for path in context.changed if not any(scopes.covers(each, path) for each in scope)]
    outside = [path for path in outside if not path.startswith(f"{FOLDER}/pages/")]
    yield Check("in-scope", not outside, f"changed outside the spec's scope: {first_few(outside)}")


def pr_ready(context: Context, job: Job) -> Iterator[Check]:
    project = Project(str(context.root))
    ours = (path for path in ask_uncommitted(project)() if is_work(path) or path.startswith(f"{job.folder}/"))
    yield _none_of("everything is committed", [path for path in ours if path != f"{job.folder}/{RECORD}"])
    yield Check("has changes", bool(context.changed), f"nothing differs from {job.base or 'the base'}")
    is_on_base = bool(project.branch()) and is_on(project, job.base)
    yield Check("on a branch", not is_on_base, f"the work is on {job.base} itself. Give it a branch of its own")
    marked = git(project, "diff", "--name-only", "-z", "-G^(<{7}|>{7}) ", context.base or "HEAD", "HEAD", "--")
    yield _none_of(
        "no conflict marker is left", [each for each in marked.split("\0")[:-1] if _has_marker(context, each)]
    )


def questions_answered(context: Context, job: Job) -> Iterator[Check]:
    asked = {skill: job.questions[skill] for skill in job.current.skills if skill in job.questions}
    for skill, questions in asked.items():
        file = f"answers/{skill}.md"
        answers = {_bare(part.title): " ".join(part.lines) for part in parts_of(context.read(file))}
        given = [answers.get(_bare(each), "") for each in questions]
        for number, (question, answer) in enumerate(zip(questions, given, strict=True), 1):
            is_answered = _says_something(answer) and given.count(answer) == 1 and _bare(answer) != _bare(question)
            yield Check(f"{skill} {number}", is_answered, f'answer under "## {question}" in {job.folder}/{file}')
    if not asked:
        yield Check("questions-answered", True)


def _fault_in(context: Context, place: str) -> str:
    path, _, name = place.replace("#", "::").partition("::")
    path = scopes.tidy(re.sub(r":[\d-]+$", "", path))
    if path not in context.changed and not (role_of(path) == TEST and is_work(path)):
        return f"{one_line(path, 120)} is neither a changed file nor a test"
    text = _text_of(context, path)
    if text is None and (name or path not in context.changed):
        return f"{one_line(path, 120)} does not exist"
    names = filter(None, name.partition("[")[0].split("::"))
    missing = [each for each in names if not re.search(rf"(?<!\w){re.escape(each)}(?!\w)", text or "")]
    return f"{path} has no {one_line(missing[0], 120)}" if missing else ""


def _text_of(context: Context, path: str) -> str | None:
    from waypost.code.sources import read_source

    is_there = Project(str(context.root)).relative(path) and (context.root / path).is_file()
    return read_source(str(context.root), path).text if is_there else None


def _has_marker(context: Context, path: str) -> bool:
    return bool(re.search(r"(?m)^<{7} ", _text_of(context, path) or ""))


def _bare_paths(line: str) -> list[str]:
    words = (word.strip(",;.()|") for word in line.split())
    return [word for word in words if "/" in word or re.search(r"\w\w\.[a-z]", word)]


def _none_of(name: str, offenders: list[str]) -> Check:
    shown = "; ".join(one_line(each, 100) for each in offenders[:_MOST_NAMED])
    return Check(name, not offenders, f"not so for {shown}{' and more' * (len(offenders) > _MOST_NAMED)}")


def _says_something(text: str, fewest: int = _FEWEST_WORDS) -> bool:
    """A script without spaces has about a word in two letters."""
    words = len(text.split()) + sum(ord(letter) > 0x2E7F for letter in text) // 2
    return words >= fewest and not re.match(r"\W*(?:TODO|TBD|FIXME)\b", text)


def _bare(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


VALIDATORS: dict[str, Callable[[Context, Job], Iterable[Check]]] = {
    each.__name__.replace("_", "-"): each
    for each in (
        spec_complete, plan_complete, tasks_done, criteria_traced, check_clean, in_scope, pr_ready, questions_answered,
    )
}  # fmt: skip
