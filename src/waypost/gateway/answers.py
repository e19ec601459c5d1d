"""The answers in `.waypost/out/`: for each request, one file of text and one of JSON."""

from __future__ import annotations

import json
import os
import time

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, tail, write_atomically
from waypost.base.jsonlines import as_object
from waypost.base.project import ANSWERS, Project
from waypost.base.record import Record, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RUNNING, DONE, FAILED = "running", "done", "failed"
LONGEST_RUN = 600
_LARGEST = 64 * MEGABYTE


class Answer(Record):
    name: str
    request: str
    """Tells this request from an earlier one with the same name."""
    started: float
    state: str = RUNNING
    is_background: bool = False
    text: str = ""
    results: list[dict[str, Any]] = []


def name_of(file: str) -> str:
    stem, ending = os.path.splitext(file)
    return stem if ending.lower() in (".json", ".txt", ".md") else file


def running(name: str, request: str) -> Answer:
    later = f"Still running. Its answer comes to {ANSWERS}/{name}.txt, and the request `result {name}` fetches it."
    return Answer(name, request, time.time(), text=later)


def save(project: Project, answer: Answer) -> None:
    """A link that git brought is replaced, and not followed."""
    folder = own_folder(project, ANSWERS)
    write_atomically(os.path.join(folder, f"{answer.name}.txt"), f"{answer.text}\n".encode(errors="replace"))
    write_atomically(os.path.join(folder, f"{answer.name}.json"), json.dumps(plain(answer)).encode())


def stored(project: Project, name: str) -> Answer | None:
    path = f"{ANSWERS}/{name}.json"
    if project.relative(path) != path:
        return None
    fields = as_object(tail(os.path.join(project.root, path), _LARGEST).decode(errors="replace"))
    answer = Answer(**fields) if fields.keys() == set(Answer._fields) else None
    if answer and answer.state == RUNNING and time.time() - answer.started > LONGEST_RUN:
        answer.state, answer.text = FAILED, "It was cut off, and may have run in part."
    return answer


def own_folder(project: Project, path: str) -> str:
    """Made if it is missing, and hidden from git."""
    folder = os.path.join(project.root, path)
    is_nested = any(os.path.lexists(os.path.join(each, ".git")) for each in (folder, project.folder))
    if project.relative(path) != path or is_nested:
        raise Refused(f"{path} is a link or in another repository, so no request is answered. Make it a plain folder.")
    if not os.path.lexists(os.path.join(folder, ".gitignore")):
        write_atomically(os.path.join(folder, ".gitignore"), b"*\n", mode=0o666)
    return folder
