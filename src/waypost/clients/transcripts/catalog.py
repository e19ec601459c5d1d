"""Finding and reading a project's transcripts, whichever client wrote them."""

from __future__ import annotations

from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.clients.transcripts import claude, codex, copilot, cursor, gemini, opencode, vscode
from waypost.clients.transcripts.reading import Transcript

_READERS = {"claude": claude, "codex": codex, "gemini": gemini, "copilot": copilot, "opencode": opencode}
_EDITORS = {"cursor": cursor, "vscode": vscode}
"""Their transcripts give only the words, which is too little for a handoff."""


def transcripts_of(project: Project, since: float, *, with_editors: bool = False) -> list[Transcript]:
    """The sessions that ran in this worktree and changed after `since`, the newest first."""
    readers = _READERS | _EDITORS if with_editors else _READERS
    found = [transcript for reader in readers.values() for transcript in reader.find(project.root, since)]
    ours = [transcript for transcript in found if transcript.session and _ran_in(project, transcript.cwd)]
    return sorted(ours, key=lambda transcript: -transcript.modified)


def events_in(transcript: Transcript, *, ending: bool = False) -> list[Event]:
    """Raw events: they are not redacted yet."""
    reader = (_READERS | _EDITORS).get(transcript.client)
    events: list[Event] = list(reader.read(transcript, ending=ending)) if reader else []
    latest = 0.0
    for event in events:
        event.at = latest = max(event.at, latest)
        event.client, event.session, event.source = transcript.client, transcript.session, "transcript"
    return events


def _ran_in(project: Project, cwd: str) -> bool:
    # A nested worktree or submodule is inside the root, yet is another project.
    owner = Project.find(cwd) if cwd and project.relative(cwd) else None
    return owner is not None and owner.root == project.root
