"""The hooks at the edges of a turn, which may take the time to build a brief."""

from __future__ import annotations

from waypost.base import git
from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.clients.payloads import Hook
from waypost.handoff import prompts
from waypost.handoff.brief import Brief, brief_of, publish
from waypost.handoff.choosing import continued_by
from waypost.handoff.opening import open_board
from waypost.hooks.file_notes import notes_for
from waypost.hooks.markers import HAS_MEMORIES, Markers
from waypost.journal.queue import record_if_able


def begin(project: Project, hook: Hook, event: Event, markers: Markers) -> dict[str, str]:
    """Record a session's start or a prompt. Returns the texts to tell the agent, by what they are."""
    if event.kind == "start":
        record_if_able(project, event, hook.cwd)
        if event.text == "compact":
            return after_compaction(project, hook, markers)
        # A resumed session may have run before hooks were installed, so its own transcript counts too.
        board = open_board(project, transcripts=True, skip="" if event.text == "resume" else hook.session)
        own = board.task_of(hook.session) if event.text != "clear" else None
        return _once(brief_of(board, own if own and own.summary is None else None), markers)
    try:
        told = _on_prompt(project, hook, event, markers)
    finally:
        event.data["head"] = git.head(project)
        record_if_able(project, event, hook.cwd)
    publish_status(project, hook)
    return told


def after_compaction(project: Project, hook: Hook, markers: Markers) -> dict[str, str]:
    markers.clear("told")
    board = open_board(project)
    brief = brief_of(board, board.task_of(hook.session), own=True)
    return {"brief after compaction": brief.text}


def publish_status(project: Project, hook: Hook) -> None:
    """Only a prompt pays for checking every memory file; that also keeps the tool hooks' scope table true."""
    board = open_board(project)
    task = board.task_of(hook.session)
    matters = task and task.summary is None and not task.is_only_a_question()
    try:
        publish(project, brief_of(board, task if matters else None, thorough=hook.moment == "prompt"))
    except OSError:
        return  # a full or read-only disk; the agent is still told
    if hook.moment == "stop" and Markers(project, hook.listener).has(HAS_MEMORIES) and not board.journal.in_memory:
        from waypost.capture.feedback import review_session

        review_session(board.journal, hook.session)


def _on_prompt(project: Project, hook: Hook, event: Event, markers: Markers) -> dict[str, str]:
    """A request to continue gets the brief, unless this session has that task or was already told its state."""
    if not hook.takes_context():
        return {}
    if markers.take("compacted"):
        return after_compaction(project, hook, markers)
    if prompts.continuation(event.text) is None and not prompts.agrees(event.text):
        return {"task notes": notes_for(project, event.text, markers)}
    board = open_board(project, transcripts=True, skip=hook.session)
    task = continued_by(board, event.text, board.task_of(hook.session), project.worktree, project.branch())
    if not task or task.sessions[-1:] == [hook.session]:
        return {}
    return _once(brief_of(board, task), markers)


def _once(brief: Brief, markers: Markers) -> dict[str, str]:
    state = f"{brief.task.id} {brief.task.updated} {bool(brief.files)}" if brief.task else "no task"
    if not (brief.text and markers.claim(f"told brief {state}")):
        return {}
    markers.volunteered += brief.memories
    return {"brief": brief.text}
