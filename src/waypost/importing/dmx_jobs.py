"""A dmx ticket, as a job folder. It gets no record, so nothing in it counts as approved."""

from __future__ import annotations

import os
import re

from waypost.base.files import names_in
from waypost.importing.claims import add_proposal
from waypost.importing.history import Work, add_summary, add_task
from waypost.importing.piece import Piece, hashed
from waypost.importing.store import Store
from waypost.jobs.documents import parts_of, spec_in, tasks_in
from waypost.jobs.job import JOBS

JOB_FILES = ("spec.md", "tasks.md", "activecontext.md")
_INBOXES = {"open learnings": "gotcha", "open decisions": "decision"}
_FOLDED = re.compile(r"\s→\s[^,\n]+(?:,\s*\S+)?$")
_NO_ANSWER = re.compile(r"(?i)\W*(?:(?:a|answer)\W*:)?\W*(?:tbd|todo|n/a)?\W*")


def read_job(store: Store, folder: str) -> None:
    spec, tasks, context = (store.find(name, folder) for name in JOB_FILES)
    texts: dict[str, str] = {}
    for path in filter(None, (spec, tasks)):
        with store.reading(path):
            texts[path] = store.text(path)
    # Half a job would be noted as imported, and the rest could never follow.
    if texts and len(texts) == bool(spec) + bool(tasks):
        with store.reading(spec or tasks):
            _job(store, folder, spec or tasks, texts.get(spec, ""), texts.get(tasks, ""))
    elif texts:
        store.leave(next(iter(texts)), "It waits until the job's other file can be read.")
    if context:
        with store.reading(context):
            _active_context(store, context)


def _job(store: Store, folder: str, source: str, spec: str, tasks: str) -> None:
    # dmx reads these as plain lines, and a summary with a colon in it is no YAML.
    head = re.match(r"(?s)\s*---[ \t]*\n(.*?)\n---", spec)
    fields = {key: value.strip("\"' ") for key, value in re.findall(r"(?m)^(\w+) *:(.*)$", head[1] if head else "")}
    branch = fields.get("branch", "")
    given = os.path.basename(folder) if folder != store.folder else fields.get("ticket") or branch
    wanted = "-".join(re.findall(r"[a-z0-9]+", given.lower()))[:70] or "job"
    planned = [path.split("/")[2] for path in store.planned if path.startswith(f"{JOBS}/")]
    piece = Piece("job", source, hashed("job", folder, wanted), hashed(spec, tasks))
    name = store.free_name(piece.key, {*map(str.lower, names_in(store.project.confine(JOBS))), *planned}, wanted)
    piece.target = f"{JOBS}/{name}"
    for file, text in (("spec.md", _in_our_headings(spec)), ("tasks.md", tasks)):
        if text.strip():
            piece.files[f"{piece.target}/{file}"] = text.replace(f"{folder}/spec.md", f"{piece.target}/spec.md")
    if not piece.files:
        return store.leave(source, "It is empty.")
    steps = tasks_in(tasks)
    is_open = not steps or not all(each.done for each in steps)
    if is_open:
        piece.notes.append(f"Nothing in it is approved. `waypost loop start spec --job {name}` takes it up.")
        piece.notes += ["Its spec needs acceptance criteria first."] * (not spec_in(spec).criteria)
    store.add(piece)
    if is_open:
        title = fields.get("summary") or next((each.title for each in parts_of(spec or tasks) if each.level == 1), name)
        work = Work(title, [f"[{'x' if each.done else ' '}] {each.text}" for each in steps], branch=branch)
        work.state = f"The spec and the tasks are in {piece.target}/."
        add_task(store, source, work)
    return None


def _in_our_headings(spec: str) -> str:
    """So that Waypost's validators find the goal, and a question with no answer still holds the job up."""
    if not spec_in(spec).goal:
        spec = re.sub(r"(?im)^## +context[ \t]*$", "## Goal", spec, count=1)
    return re.sub(r"(?ims)^## +(?:questions|q ?& ?a)[ \t]*$(.*?)(?=^##? |\Z)", _open_questions, spec)


def _open_questions(section: re.Match[str]) -> str:
    lead, *questions = re.split(r"(?m)^(?:\d{1,4}[.)]|Q:)[ \t]+", section[1])
    items = []
    for question, _, answer in (each.partition("\n") for each in questions):
        is_open = _NO_ANSWER.fullmatch(" ".join(answer.split())[:100])
        indented = re.sub(r"(?m)^(?=\S)(?!---)", "  ", answer)
        items.append(f"- [{' ' if is_open else 'x'}] {question}\n{indented}")
    return "".join(["## Open questions", lead, *items])


def _active_context(store: Store, path: str) -> None:
    """Its learnings were waiting to be written into the memory bank, as proposals wait here."""
    notes, found = [], len(store.pieces) + len(store.outcomes)
    for part in parts_of(store.text(path)):
        kind = _INBOXES.get(part.title.lower())
        if not (kind and part.items):
            notes += [f"## {part.title}", *part.lines] * bool(part.lines)
            continue
        for item in part.items:
            source = f"{path}#L{item.line}"
            if _FOLDED.search(item.text[-200:]):
                store.leave(source, "It is in the memory bank already.")
            else:
                add_proposal(store, source, item.text.removeprefix("[repo-wide]"), kind)
    if notes or found == len(store.pieces) + len(store.outcomes):
        add_summary(store, path, "\n".join([f"Notes in {os.path.dirname(path)}:"] * bool(notes) + notes))
