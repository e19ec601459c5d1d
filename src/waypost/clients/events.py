"""The neutral event that every client's hooks and transcripts are turned into."""

from __future__ import annotations

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    Kind = Literal[
        "start",  # a session opened; text is the client's word for how
        "prompt",  # the user's words
        "said",  # the agent's words
        "running",  # a shell command began
        "ran",  # a shell command ended, with exit and output
        "read",  # paths were read
        "edit",  # paths were changed
        "tool",  # any other tool call
        "plan",  # data has all steps, one step, or the SQL that changes them
        "stop",  # the agent ended its turn; text is its last words
        "error",  # the client gave up or was interrupted; text is why
        "end",  # the session closed
        "compact",  # the client is about to summarise its context
        "checkpoint",  # data has goal, steps, decisions, dead_ends and next
        "done",  # the task is finished; text is its summary
        "pick",  # the session took up the task in data
        "adopt",  # data has a task as another machine shared it
        "shown",  # Waypost put data["characters"] into an agent's context; text says what
        "digest",  # stands for an old day's routine events
    ]

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "windsurf": "Windsurf",
    "devin": "Devin",
    "hermes": "Hermes",
}


class Event(Record):
    kind: Kind
    text: str = ""
    paths: list[str] = []
    call: str = ""
    """The client's id for the tool call, where it has one."""
    exit: int | None = None
    output: str = ""
    data: dict[str, Any] = {}
    at: float = 0
    client: str = ""
    session: str = ""
    source: str = "hook"
    """`hook`, `transcript` or `call`."""
    worktree: str = ""
    branch: str = ""


def title_of(client: str) -> str:
    return TITLES.get(client, client)


def why_it_failed(error: str) -> str:
    """A client's error code or message, as the reason that its session ended."""
    lowered = error.lower().replace("_", " ")
    if any(cue in lowered for cue in ("rate limit", "usage limit", "quota", "429", "resource exhausted")):
        return "it hit a rate or usage limit"
    return f"the client reported an error ({error[:200]})" if error else "the client reported an error"


INTERRUPTED = "it was interrupted"
