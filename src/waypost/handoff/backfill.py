"""What hooks did not see, taken from the clients' own transcripts."""

from __future__ import annotations

import time

from waypost.base.record import plain
from waypost.clients.events import Event
from waypost.clients.transcripts.catalog import events_in, transcripts_of
from waypost.clients.transcripts.reading import Transcript
from waypost.handoff import prompts
from waypost.handoff.board import Board
from waypost.handoff.commands import same_command
from waypost.handoff.folding import fold
from waypost.handoff.task import CLOSED, Task
from waypost.journal.digest import digest

_MOST_SESSIONS = 50
_MOST_REQUESTS = 6
_CLOCK_SLACK = 2


def import_unhooked(board: Board, oldest: float, *, skip: str = "") -> None:
    """Journal the sessions that ran here without hooks: before `init`, or in a client that skipped them."""
    journal, project = board.journal, board.project
    mark, now = f"scanned {project.worktree}", time.time()
    changed = transcripts_of(project, max(journal.mark(mark) - _CLOCK_SLACK, oldest))
    unseen = [transcript for transcript in changed if transcript.session != skip and _has_gap(board, transcript)]
    requests = 0
    for transcript in unseen[:_MOST_SESSIONS]:
        if requests == _MOST_REQUESTS:
            break
        session = board.session(transcript.session)
        until = session.hooked_since if session and session.hooked_since else now + _CLOCK_SLACK
        events = [event for event in events_in(transcript) if oldest < event.at < until]
        requests += any(map(_is_a_request, events))  # retries against a rate limit hold only "continue"
        # Gemini and OpenCode do not note the branch.
        assumed_branch = "" if any(event.branch for event in events) else project.branch()
        for event in events:
            event.branch = event.branch or assumed_branch
            if event.kind == "prompt":
                event.data["transcript"] = transcript.path
            digest(project, event, transcript.cwd)
        with journal.db:
            for event in events:
                journal.add(f"{event.session} {event.kind} {event.call or event.at}", event)
    if changed:
        journal.set_mark(mark, now)
    fold(board)


def with_last_moments(board: Board, stored: Task) -> Task:
    """A copy that knows what no hook is told: the agent's words in mid-turn, and some reasons for stopping."""
    task = Task(**plain(stored))
    for name in stored.sessions[-3:]:
        session = board.session(name)
        if not session or not session.transcript or not session.hooked_since or session.task != task.id:
            continue
        ending = events_in(Transcript(session.client, name, session.transcript), ending=True)
        events = [event for event in ending if event.at >= task.started]
        spoken = [event for event in events if event.kind in ("said", "stop") and event.text]
        if spoken and spoken[-1].at > task.last_words_at:
            task.last_words, task.last_words_at = digest(board.project, spoken[-1], "").text, spoken[-1].at
            task.last_words_by = name
        if name == stored.sessions[-1] and events:
            _settle_commands(board, task, events)
            failed = events[-1].kind == "error" and stored.ending in ("", CLOSED)
            task.ending = digest(board.project, events[-1], "").text if failed else stored.ending
    return task


def _settle_commands(board: Board, task: Task, events: list[Event]) -> None:
    """A command that was refused, or whose status came late, has a result in the transcript but had no hook."""
    latest = {same_command(event.text): event for event in events if event.kind in ("running", "ran")}
    for command in list(task.running):
        if command in latest and latest[command].kind == "ran" and latest[command].at >= task.updated - _CLOCK_SLACK:
            task.apply(digest(board.project, latest[command], ""))


def _is_a_request(event: Event) -> bool:
    words = prompts.own_words(event.text) if event.kind == "prompt" else ""
    return not prompts.says_nothing(words) and prompts.continuation(words) is None


def _has_gap(board: Board, transcript: Transcript) -> bool:
    """Hooks that were switched on in mid-session missed the request."""
    session = board.session(transcript.session)
    if not session or not session.hooked_since:
        return True
    task = board.task_of(session.id)
    return not (task and task.request)
