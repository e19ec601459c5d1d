"""What becomes of a shared handoff once its task is done."""

from __future__ import annotations

from waypost.base import git
from waypost.base.caller import Caller
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import remove, tail
from waypost.base.project import Project


def note_waiting(project: Project, key: str, task: str, head: str) -> None:
    """So that `done` asks the network only about a task that was shared, or taken up."""
    _drawer(project).put(key, f"{task} {head}".encode())


def note_gone(project: Project, key: str) -> None:
    if path := _drawer(project).items().get(key):
        remove(path)


def after_done(project: Project, caller: Caller, task: str) -> list[str]:
    """A line for each handoff of the task."""
    lines = []
    for key, path in _drawer(project).items().items():
        its_task, _, head = tail(path, 200).decode(errors="replace").partition(" ")
        if its_task == task:
            advice = f"Handoff {key} may still be shared. If nobody needs it, run `waypost handoff drop {key}`."
            lines.append(_withdrawn(project, caller, key, head) or advice)
    return lines


def _withdrawn(project: Project, caller: Caller, key: str, head: str) -> str:
    """With no commit since the share, "done" may only mean "handed over", and the other machine has yet to look."""
    from waypost.team.handoffs.ledger import own_id
    from waypost.team.handoffs.sending import withdraw

    if key != own_id(project) or head == git.head(project):
        return ""
    try:
        return withdraw(project, caller, key).render()
    except Refused:  # offline, or dropped already; the task is done all the same
        return ""


def _drawer(project: Project) -> Drawer:
    return Drawer(project, "handoffs-waiting-1")
