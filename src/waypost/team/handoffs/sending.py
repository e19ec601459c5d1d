"""`checkpoint --share`, and taking a handoff back."""

from __future__ import annotations

import time
from hashlib import sha256
from typing import Any

from waypost.base import git
from waypost.base.budget import counted, first_few, one_line
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.project import FOLDER, Project
from waypost.base.record import plain
from waypost.base.redact import redact
from waypost.base.result import Result
from waypost.handoff import requests
from waypost.handoff.changes import changes_of
from waypost.handoff.task import Task
from waypost.team.handoffs.carriers import carrier_for
from waypost.team.handoffs.finishing import note_gone, note_waiting
from waypost.team.handoffs.ledger import note_versions, own_id
from waypost.team.handoffs.parcel import LARGEST_HANDOFF, MOST_FILES, Handoff, Notes, Patch


class Sent(Result):
    id: str
    task: str
    title: str
    place: str
    files: list[str]
    """Those that the patch has."""
    left_out: dict[str, str]
    behind: int
    """Without a patch, how many uncommitted files stay here."""

    def render(self) -> str:
        lines = [f"Shared handoff {self.id} on {self.place}, for all who can read there: {self.title}"]
        lines += [f"Its patch has {counted(len(self.files), 'file')}: {first_few(sorted(self.files))}."] * bool(
            self.files
        )
        lines += [
            f"Left out ({reason}): {first_few(sorted(paths))}." for reason, paths in by_reason(self.left_out).items()
        ]
        lines += [f"Not sent: {counted(self.behind, 'uncommitted file')}. Add --patch for that."] * bool(self.behind)
        return "\n".join([*lines, "On the other machine: waypost resume --shared"])


class Withdrawn(Result):
    id: str
    place: str

    def render(self) -> str:
        return f"Removed handoff {self.id} from {self.place}."


def send(project: Project, caller: Caller, notes: dict[str, Any] | None, *, with_patch: bool) -> Sent:
    with carrier_for(project, caller) as carrier:
        if notes:
            requests.checkpoint(project, caller, notes)
        if not (task := requests.current_task(project, caller)):
            raise Refused('no task is open on this branch. Say what it is: waypost checkpoint "GOAL" --share')
        try:
            handoff, patch, behind = _packed(project, task, with_patch)
            carrier.put(handoff, patch.model_dump_json() if patch else "")
        except Refused as error:
            raise Refused(f"{'the checkpoint is saved, but ' * bool(notes)}nothing was shared: {error}") from None
    note_waiting(project, handoff.id, task.id, handoff.head)
    if patch:
        note_versions(project, task.id, patch)
    files = handoff.files if patch else []
    return Sent(handoff.id, task.id, handoff.title, carrier.place, files, handoff.left_out, behind)


def withdraw(project: Project, caller: Caller, name: str | None) -> Withdrawn:
    key = name.strip().lower() if name else own_id(project)
    if key != own_id(project) and not caller.is_person:
        raise Refused("only a person may withdraw a handoff from another checkout or branch. Ask the user.")
    with carrier_for(project, caller) as carrier:
        if not carrier.has(key):
            cause = f"has no handoff {key[:40]!r}" if name else "has no handoff from this checkout and branch"
            raise Refused(f"{carrier.place} {cause}. `waypost handoff list` shows the ids.")
        carrier.drop(key)
    note_gone(project, key)
    return Withdrawn(key, carrier.place)


def by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    return {reason: [path for path in left_out if left_out[path] == reason] for reason in left_out.values()}


def _packed(project: Project, task: Task, with_patch: bool) -> tuple[Handoff, Patch | None, int]:
    uncommitted = git.ask_uncommitted(project)()
    changes = changes_of(project, task, [], uncommitted).files
    paths, patch, left_out = [each.path for each in changes], None, dict[str, str]()
    if with_patch:
        from waypost.team.handoffs.packing import pack

        patch, left_out = pack(project, task.id)
        patch, paths = (patch, [each.path for each in patch.files]) if patch.files else (None, paths)
    handoff = Handoff(
        id=own_id(project),
        author=git.git(project, "config", "user.name").strip() or "someone",
        at=time.time(),
        branch=project.branch(),
        title=one_line(redact(task.request or task.goal or task.next), 70),
        head=git.head(project),
        task=task.id,
        notes=Notes.model_validate(plain(task)),
        files=paths[:MOST_FILES],
        patch=sha256(patch.model_dump_json().encode()).hexdigest() if patch else "",
        left_out=left_out,
    )
    if len(handoff.model_dump_json().encode()) > LARGEST_HANDOFF:
        raise Refused(f"the task's record is over {LARGEST_HANDOFF // MEGABYTE} MB. Start a new task with a goal.")
    return handoff, patch, 0 if with_patch else sum(not path.startswith(f"{FOLDER}/") for path in uncommitted)
