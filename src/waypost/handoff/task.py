"""A task: everything that the next agent needs, folded from events and bounded however long the work runs."""

from __future__ import annotations

import re

from waypost.base.record import Record
from waypost.clients.events import Event
from waypost.handoff import plans, prompts
from waypost.handoff.commands import is_lookup, same_command, settles
from waypost.journal.digest import has_failed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_FOLLOW_UPS = 40
_MOST_NOTES = 20
_MOST_FILES = 300
_ENOUGH_COMMANDS = 5
_MORE_TO_DO = r"(?i)(?<!anything else)\?|\b(?:next|remain\w*|todo|still|not yet|then|part|half)\b"
_CLAIMS_DONE = r"(?i)\b(?:done|fixed|finished|completed?|added|implemented|committed|ready)\b"

STOPPED = "it ended its turn"
CLOSED = "its session closed in the middle of a turn"
SHARED = "it was then shared from another machine"


class Task(Record):
    id: str
    worktree: str
    branch: str
    started: float
    updated: float = 0
    visiting: str = ""
    """Another branch that its agent checked out, and has not come back from."""
    base: str = ""
    """The commit that the work started from, where a hook saw it."""
    sessions: list[str] = []
    """The most recently active is last."""
    client: str = ""
    request: str = ""
    follow_ups: list[str] = []
    follow_ups_dropped: int = 0
    goal: str = ""
    plan: list[plans.Step] = []
    approved_plan: str = ""
    """Prose that the user accepted in a client's plan mode."""
    decisions: list[str] = []
    dead_ends: list[str] = []
    next: str = ""
    edits_since_next: int = 0
    last_words: str = ""
    last_words_at: float = 0
    last_words_by: str = ""
    """The session, if it is known."""
    edited: list[str] = []
    read: list[str] = []
    commands: int = 0
    failures: dict[str, dict[str, Any]] = {}
    """By command: `exit`, `lines` and `passed_later`. The latest is last."""
    failures_dropped: int = 0
    running: dict[str, str] = {}
    """Commands that began and have no known end, with the session of each."""
    ending: str = ""
    """Why the last agent stopped. Empty while it works, and after a kill."""
    summary: str | None = None
    """Set by `done`."""
    shared_by: str = ""
    shared_at: float = 0
    """When the handoff that it last took in was shared, by that machine's clock."""

    @property
    def title(self) -> str:
        return self.request or self.goal or "(no request was recorded)"

    def has_progress(self) -> bool:
        return bool(
            self.edited
            or self.plan
            or self.approved_plan
            or self.goal
            or self.next
            or self.failures
            or len(self.sessions) > 1
        )

    def is_only_a_question(self) -> bool:
        """Asked and answered with nothing changed or left broken, so "continue" does not mean this task."""
        return self.ending == STOPPED and not self.has_progress() and self.commands < _ENOUGH_COMMANDS

    def seems_complete(self) -> bool:
        """The agent stopped by itself and said that it was through, and nothing recorded says otherwise."""
        return (
            self.ending == STOPPED
            and all(step["status"] == "done" for step in self.plan)
            and all(failure["passed_later"] for failure in self.failures.values())
            and not (self.next and not self.edits_since_next)
            and re.search(_CLAIMS_DONE, self.last_words) is not None
            and re.search(_MORE_TO_DO, self.last_words) is None
        )

    def apply(self, event: Event) -> None:
        if event.kind not in ("end", "pick"):
            self.updated = max(self.updated, event.at)
        if event.kind in ("prompt", "running", "ran", "read", "edit", "plan", "said", "stop", "error"):
            self.client, self.ending = event.client, ""
            self.sessions = _with_latest(self.sessions, [event.session], _MOST_NOTES)
        self.client = self.client or event.client
        match event.kind:
            case "prompt":
                self.hear(event.text)
            case "said" | "stop":
                self._note_words(event)
            case "running":
                self.running = dict([*self.running.items(), (same_command(event.text), event.session)][-5:])
            case "ran":
                self._note_command(event)
            case "read":
                self.read = _with_latest(self.read, event.paths, _MOST_NOTES)
            case "edit":
                self.edited = _with_latest(self.edited, event.paths, _MOST_FILES)
                self.edits_since_next += 1
            case "plan":
                self.plan = plans.changed(self.plan, event.data)
                self.approved_plan = event.text or self.approved_plan
            case "error":
                self.ending = event.text
            case "end" if self.sessions[-1:] == [event.session]:
                self.ending = self.ending or CLOSED
            case "checkpoint":
                self._note_checkpoint(event)
            case "done":
                self.summary = event.text
            case "adopt" if event.data["at"] != self.shared_at:
                self._adopt(event)

    def hear(self, prompt: str) -> None:
        added = prompts.continuation(prompt)
        names_us = added is not None and len(added) == 1 and self.answers_to(added[0])
        if prompts.agrees(prompt) and self.last_words.endswith("?"):
            prompt, added = f"{prompt} (asked: {self.last_words.rpartition('. ')[2][-200:]})", None
        if added == [] or names_us or prompts.says_nothing(prompt) or prompt == self.request:
            return
        if not self.request and not self.goal:
            self.request = prompt
            return
        self.follow_ups = _with_latest(self.follow_ups, [prompt], _MOST_FOLLOW_UPS + 1)
        if len(self.follow_ups) > _MOST_FOLLOW_UPS:
            plain = (text for text in self.follow_ups[:-5] if not prompts.corrects(text))
            self.follow_ups.remove(next(plain, self.follow_ups[0]))
            self.follow_ups_dropped += 1

    def answers_to(self, name: str) -> bool:
        return len(name) >= 4 and any(known.lower().startswith(name.lower()) for known in (self.id, *self.sessions))

    def _note_words(self, event: Event) -> None:
        if event.text:
            self.last_words, self.last_words_at, self.last_words_by = event.text, event.at, event.session
        if event.kind == "stop":
            self.ending = STOPPED
            # A command still open when the turn ends was refused or sent to the background, not cut off.
            self.running = {command: by for command, by in self.running.items() if by != event.session}

    def _note_command(self, event: Event) -> None:
        command = same_command(event.text)
        self.commands += 1
        self.read = _with_latest(self.read, event.paths, _MOST_NOTES)
        if event.exit is None:
            return
        self.running.pop(command, None)
        if not has_failed(event):
            for failed, failure in self.failures.items():
                failure["passed_later"] = failure["passed_later"] or settles(command, event.output, failed)
        elif not is_lookup(command):
            self.failures.pop(command, None)
            self.failures[command] = {"exit": event.exit, "lines": event.output, "passed_later": False}
            if len(self.failures) > _MOST_NOTES:
                settled = (failed for failed, failure in self.failures.items() if failure["passed_later"])
                del self.failures[next(settled, next(iter(self.failures)))]
                self.failures_dropped += 1

    def _note_checkpoint(self, event: Event) -> None:
        notes = event.data
        self.goal = notes["goal"] or self.goal
        if notes["next"]:
            self.next, self.edits_since_next = notes["next"], 0
        self.plan = plans.written(notes["steps"]) or self.plan
        self.decisions = _with_latest(self.decisions, notes["decisions"], 2 * _MOST_NOTES)
        self.dead_ends = _with_latest(self.dead_ends, notes["dead_ends"], 2 * _MOST_NOTES)

    def _adopt(self, event: Event) -> None:
        """Lists are joined, since the task may have been here before. For the rest, the newcomer speaks."""
        for name, value in event.data["notes"].items():
            is_joined = name in ("follow_ups", "decisions", "dead_ends")
            setattr(self, name, _with_latest(getattr(self, name), value, _MOST_FOLLOW_UPS) if is_joined else value)
        self.read = _with_latest(self.read, event.paths, _MOST_NOTES)
        self.shared_by, self.shared_at = event.data["author"], event.data["at"]
        self.ending, self.summary, self.running = SHARED, None, {}
        self.last_words_at, self.last_words_by = event.at, ""


def _with_latest(items: list[str], new: list[str], most: int) -> list[str]:
    return [*(item for item in items if item not in new), *new][-most:] if new else items
