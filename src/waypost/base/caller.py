"""Who is calling. A door decides this; no argument can."""

from __future__ import annotations

import os
import sys

from waypost.base.record import Record

# The variables that each client sets in the commands it runs: (client, its markers, the one that holds the session).
MARKERS = (
    ("codex", ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_VERSION", "CODEX_SANDBOX"), "CODEX_THREAD_ID"),
    ("gemini", ("GEMINI_CLI",), "GEMINI_SESSION_ID"),
    ("copilot", ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"), "COPILOT_AGENT_SESSION_ID"),
    ("opencode", ("OPENCODE", "OPENCODE_PID"), ""),
    ("claude", ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"), "CLAUDE_CODE_SESSION_ID"),
    ("cursor", ("CURSOR_AGENT",), ""),
    ("cline", ("CLINE_ACTIVE",), ""),
    ("antigravity", ("ANTIGRAVITY_AGENT",), ""),
    ("augment", ("AUGMENT_AGENT",), ""),
    ("junie", ("JUNIE_DATA",), ""),
    ("trae", ("TRAE_AI_SHELL_ID",), ""),
    ("agent", ("AI_AGENT", "AGENT", "COPILOT_AGENT"), ""),
)
IN_THE_GATEWAY = "WAYPOST_OFFLINE"


class Caller(Record):
    is_person: bool
    client: str
    session: str = ""
    """The client's session id, where it is known."""
    presence: str = ""
    """How a person is known to be there now, which a script that speaks for one is not."""


def is_for_the_gateway() -> bool:
    """A request in a file passes none of the client's prompts, so it uses no network, and only looks at the app."""
    return bool(os.environ.get(IN_THE_GATEWAY))


def marked_agent() -> Caller | None:
    for client, markers, session in MARKERS:
        if any(os.environ.get(marker) for marker in markers):
            return Caller(False, client, os.environ.get(session, ""))
    return None


def command_line_caller() -> Caller:
    if agent := marked_agent():
        return agent
    is_person = is_terminal(0) or is_terminal(2) or _speaks_for_a_person()
    return Caller(is_person, "person" if is_person else "script", presence="terminal" * is_terminal(0))


def is_terminal(descriptor: int) -> bool:
    if sys.platform == "win32" and os.isatty(descriptor):  # which Windows says of NUL too
        from waypost.base.windows import is_console

        return is_console(descriptor)
    return os.isatty(descriptor)


def editor_caller() -> Caller:
    """Any program can speak the protocol, so an editor must be set up to speak for its user. It passes no gate."""
    return marked_agent() or (Caller(True, "person") if _speaks_for_a_person() else Caller(False, "editor"))


def _speaks_for_a_person() -> bool:
    return os.environ.get("WAYPOST_CALLER", "").lower() == "person"
