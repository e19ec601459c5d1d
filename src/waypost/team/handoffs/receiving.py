"""`resume --shared`: choosing a handoff, and making its task this checkout's own."""

from __future__ import annotations

from contextlib import suppress
from hashlib import sha256

from waypost.base.budget import counted, first_few
from waypost.base.caller import Caller
from waypost.base.clock import ago
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.clients.events import Event
from waypost.handoff import requests
from waypost.handoff.brief import publish
from waypost.handoff.task import Task
from waypost.journal.queue import record
from waypost.team.handoffs.carriers import Carrier, carrier_for
from waypost.team.handoffs.finishing import note_waiting
from waypost.team.handoffs.ledger import own_id
from waypost.team.handoffs.parcel import Handoff, Label, Patch, unpacked
from waypost.team.handoffs.sending import by_reason
from waypost.team.handoffs.standing import AHEAD, BEHIND, DIVERGED, LACKING, SAME, standing

_MOST_NAMED = 3
_STANDINGS = {
    SAME: "which is checked out here",
    AHEAD: "which this checkout has moved on from",
    BEHIND: "which this checkout is behind",
    DIVERGED: "which is not in this checkout's history",
    LACKING: "which this clone does not have",
}


class Waiting(Result):
    id: str
    author: str
    at: float
    branch: str
    title: str
    has_patch: bool

    @classmethod
    def of(cls, label: Label) -> Waiting:
        return cls(label.id, label.author, label.at, label.branch, label.title, bool(label.patch))

    def render(self) -> str:
        about = [self.author, self.branch or "no branch", ago(self.at), *["with a patch"] * self.has_patch]
        return f'{self.id} ({", ".join(about)}): "{self.title}"'


class TakenUp(Result):
    text: str
    task: Task | None
    handoff: Waiting
    standing: str
    """Of this checkout to the sender's commit."""
    files: list[str]
    left_out: dict[str, str]
    others: list[Waiting]

    def render(self) -> str:
        return self.text


def listed(project: Project, caller: Caller) -> Listing:
    with carrier_for(project, caller) as carrier:
        return Listing([Waiting.of(each) for each in _newest_first(carrier)], 0, carrier.warnings)


def take_up(project: Project, caller: Caller, name: str | None) -> TakenUp:
    with carrier_for(project, caller) as carrier:
        chosen, others = _choose(project, carrier, name)
        handoff = carrier.handoff(chosen.id)
    data = {"task": handoff.task, "author": handoff.author, "at": handoff.at, "notes": handoff.notes.model_dump()}
    title, session = f"handoff {handoff.id} from {handoff.author}", f"shared {handoff.id}"
    record(project, Event("adopt", title, handoff.files, data=data, client="shared", session=session, source="call"))
    brief = requests.resume(project, caller, handoff.task)
    with suppress(OSError):  # reading works where the working tree cannot be written
        publish(project, brief)
        note_waiting(project, handoff.id, handoff.task, handoff.head)
    relation, waiting = standing(project, handoff.head), [Waiting.of(each) for each in others]
    lines = [*_introduction(project, handoff, relation), brief.text]
    lines += ["Also shared on this branch (waypost resume --shared ID):"] * bool(waiting)
    lines += [f"- {each.render()}" for each in waiting[:_MOST_NAMED]]
    lines += [f"({len(waiting) - _MOST_NAMED} more: waypost handoff list)"] * (len(waiting) > _MOST_NAMED)
    lines += [f"warning: {each}" for each in carrier.warnings]
    return TakenUp(
        "\n".join(lines), brief.task, Waiting.of(handoff), relation, handoff.files, handoff.left_out, waiting
    )


def patch_of(project: Project, caller: Caller, name: str | None) -> tuple[Handoff, Patch]:
    with carrier_for(project, caller) as carrier:
        chosen, others = _choose(project, carrier, name)
        handoff = carrier.handoff(chosen.id)
        if not name and {each.author for each in others} - {handoff.author}:
            raise _ambiguous("several people have shared on this branch", [handoff, *others])
        if not handoff.patch:
            raise Refused(f"handoff {handoff.id} has no patch. `waypost checkpoint --share --patch` sends one.")
        content = carrier.patch(handoff.id).encode(errors="replace")
    if sha256(content).hexdigest() != handoff.patch:
        raise Refused(f"handoff {handoff.id} was replaced just now, or is damaged. Try again.")
    return handoff, unpacked(Patch, content)


def _choose(project: Project, carrier: Carrier, name: str | None) -> tuple[Label, list[Label]]:
    """This branch's latest from another checkout, and the rest of those. On another branch, only a lone one."""
    every, own = _newest_first(carrier), own_id(project)
    if name:
        named = [each for each in every if each.id.startswith(name.strip().lower())]
        if len(named) != 1:
            raise Refused(f"{name[:40]!r} does not name one shared handoff. `waypost handoff list` shows the ids.")
        return named[0], []
    foreign = [each for each in every if each.id != own]
    if here := [each for each in foreign if each.branch == project.branch()]:
        return here[0], here[1:]
    if len(foreign) > 1:
        raise _ambiguous("nothing is shared on this branch", foreign)
    if not foreign:
        advice = "".join(carrier.warnings[:1]) or "Run `waypost checkpoint --share` there first."
        raise Refused(f"{carrier.place} has no handoff from another machine. {advice}")
    return foreign[0], []


def _ambiguous(cause: str, handoffs: list[Label]) -> Refused:
    named = ", ".join(f"{each.id} ({each.author}, {each.branch})" for each in handoffs[:_MOST_NAMED])
    return Refused(f"{cause}. Give an id from `waypost handoff list`, such as {named}.")


def _newest_first(carrier: Carrier) -> list[Label]:
    return sorted(carrier.labels(), key=lambda each: -each.at)


def _introduction(project: Project, handoff: Handoff, relation: str) -> list[str]:
    branch = f" on {handoff.branch}" * bool(handoff.branch)
    commit = f" at commit {handoff.head[:10]}, {_STANDINGS[relation]}" * bool(handoff.head)
    lines = [f"Waypost: {handoff.author} shared handoff {handoff.id}{branch}{commit}."]
    if handoff.branch != project.branch():
        lines.append(f"This checkout is on {project.branch() or 'no branch'}.")
    files = f"{counted(len(handoff.files), 'file')} ({first_few(sorted(handoff.files))})"
    if handoff.patch:
        lines.append(f"Its patch has {files}. If the user wants it here: waypost handoff apply {handoff.id}")
    elif handoff.files:
        lines.append(f"It changed {files}. No patch was shared, so only what was pushed can be here.")
    stayed = list(by_reason(handoff.left_out).items())[:10]
    return lines + [f"Left on that machine ({reason}): {first_few(sorted(paths))}." for reason, paths in stayed]
