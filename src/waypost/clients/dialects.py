"""Telling which client really sent a payload, and putting the odd ones into Claude Code's form."""

from __future__ import annotations

import os

from waypost.base.jsonlines import as_object, dig, text_at
from waypost.clients.tools import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WINDSURF_TOOLS = {"read_code": "read", "write_code": "edit", "run_command": "shell"}


def sender_of(configured_for: str, payload: dict[str, Any]) -> str:
    """Several clients run Claude Code's hooks, and VS Code and Copilot CLI run each other's."""
    is_copilot = bool(os.environ.get("COPILOT_CLI"))
    if configured_for == "vscode":
        return "copilot" if is_copilot else "vscode"
    if configured_for == "copilot":
        return "vscode" if not is_copilot and event_named_in(payload)[:1].isupper() else "copilot"
    if configured_for != "claude":
        return configured_for
    if "cursor_version" in payload:
        return "cursor"
    if "timestamp" in payload and is_copilot:
        return "copilot"
    if os.environ.get("CLAUDECODE"):
        return "claude"
    if os.environ.get("DEVIN_PROJECT_DIR"):
        return "devin"
    return "vscode" if "timestamp" in payload and not os.environ.get("CLAUDE_PROJECT_DIR") else "claude"


def event_named_in(payload: dict[str, Any]) -> str:
    return text_at(payload, "hook_event_name", "hookEventName")


def in_common_form(client: str, event: str, payload: dict[str, Any]) -> dict[str, Any]:
    match client:
        case "opencode":
            return _from_opencode(payload)
        case "windsurf":
            return _from_windsurf(event, payload)
        case "devin":
            return _from_devin(payload)
    return payload


def unquote_opencode(prompt: str) -> str:
    """`opencode run` wraps a prompt that has spaces in literal quotes."""
    return prompt[1:-1].replace('\\"', '"') if prompt[:1] == prompt[-1:] == '"' and " " in prompt else prompt


def _from_opencode(payload: dict[str, Any]) -> dict[str, Any]:
    """A plugin hook has two arguments, and an event has properties."""
    output = as_object(payload.get("output"))
    flat = payload | as_object(payload.get("properties")) | as_object(payload.get("input"))
    flat.setdefault("args", output.get("args"))
    parts = output.get("parts")
    typed = [part for part in parts if not dig(part, "synthetic")] if isinstance(parts, list) else []
    return flat | {"tool_response": output, "prompt": unquote_opencode(text_of(typed))}


def _from_windsurf(event: str, payload: dict[str, Any]) -> dict[str, Any]:
    """The event's name is the tool's."""
    details = as_object(payload.get("tool_info"))
    return {
        "session_id": payload.get("trajectory_id"),
        "tool_name": _WINDSURF_TOOLS.get(event.partition("_")[2], ""),
        "tool_input": details | {"command": details.get("command_line"), "workdir": details.get("cwd")},
        "prompt": details.get("user_prompt"),
        "last_assistant_message": details.get("response"),
    }


def _from_devin(payload: dict[str, Any]) -> dict[str, Any]:
    result = as_object(payload.get("tool_response"))
    if result.get("success") is False:
        result = {"output": text_of([result.get("output"), result.get("error")]), "error": True}
    tool = "shell" if payload.get("tool_name") == "exec" else payload.get("tool_name")
    return {"cwd": os.environ.get("DEVIN_PROJECT_DIR")} | payload | {"tool_name": tool, "tool_response": result}
