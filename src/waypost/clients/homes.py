"""Where each client keeps its own files."""

import os

_HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude", ""),
    "codex": ("CODEX_HOME", "~/.codex", ""),
    "gemini": ("GEMINI_CLI_HOME", "~", ".gemini"),
    "copilot": ("COPILOT_HOME", "~/.copilot", ""),
    "opencode": ("XDG_DATA_HOME", "~/.local/share", "opencode"),
    "cursor": ("", "~/.cursor", ""),
}


def inside(client: str, *parts: str) -> str:
    variable, default, folder = _HOMES[client]
    return os.path.normpath(os.path.join(os.environ.get(variable) or os.path.expanduser(default), folder, *parts))


def transcript_of(client: str, session: str) -> str:
    """For the clients whose hooks do not name the transcript."""
    if client == "copilot":
        return inside(client, "session-state", os.path.basename(session), "events.jsonl")
    return inside(client, "opencode.db") if client == "opencode" else ""
