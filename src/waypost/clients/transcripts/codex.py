"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<session>.jsonl`."""

from __future__ import annotations

import json
import os
import re

from waypost.base.jsonlines import as_object, dig, text_at
from waypost.clients import homes
from waypost.clients.events import INTERRUPTED, Event, why_it_failed
from waypost.clients.tools import call_finished, call_started, text_of
from waypost.clients.transcripts.reading import Transcript, dated, modified, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""


def find(root: str, since: float) -> Iterator[Transcript]:
    for folder, _, names in os.walk(homes.inside("codex", "sessions")):
        for name in names:
            path = os.path.join(folder, name)
            if name.endswith(".jsonl") and (changed := modified(path)) > since:
                header = as_object(next(records(path, ending=False), {}).get("payload"))
                if not dig(header, "source", "subagent"):
                    yield Transcript("codex", text_at(header, "id"), path, text_at(header, "cwd"), changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    branch = ""
    for record in records(transcript.path, ending=ending):
        payload = as_object(record.get("payload"))
        branch = dig(payload, "git", "branch") or branch
        for event in _events(payload):
            yield dated(event, record, branch)


def _events(payload: dict[str, Any]) -> Iterator[Event]:
    match payload.get("type"):
        case "item_completed":
            yield from _item(as_object(payload.get("item")))
        case "custom_tool_call" if payload.get("name") == "exec":
            yield from _scripted_calls(text_at(payload, "input"))
        case "function_call" if payload.get("name") == "update_plan":
            yield call_finished("update_plan", payload.get("arguments"), "")
        case "function_call":
            if started := call_started(text_at(payload, "name"), payload.get("arguments")):
                yield started
        case "task_complete" if error := as_object(payload.get("error")):
            yield Event("error", why_it_failed(f"{text_at(error, 'codex_error_info')} {text_of(error)}".strip()))
        case "task_complete":
            yield Event("stop", text_at(payload, "last_agent_message"))
        case "turn_aborted":
            yield Event("error", INTERRUPTED)


def _item(item: dict[str, Any]) -> Iterator[Event]:
    match item.get("type"):
        case "UserMessage":
            yield Event("prompt", text_of(item.get("content")))
        case "AgentMessage":
            yield Event("said", text_of(item.get("content")))
        case "FileChange" if item.get("status") == "completed":
            yield Event("edit", paths=list(as_object(item.get("changes"))), call=text_at(item, "id"))
        case "CommandExecution":
            result = {"output": item.get("aggregated_output"), "exit_code": item.get("exit_code")}
            yield call_finished("shell", item, result, text_at(item, "id"))


def _scripted_calls(script: str) -> Iterator[Event]:
    """A plan, or a command that never ended, shows only in the JavaScript that asked for it."""
    if "tools.update_plan" in script:
        steps = re.findall(rf"""step["']?\s*:\s*{_STRING}\s*,\s*["']?status["']?\s*:\s*["'](\w+)""", script)
        if steps:
            plan = [{"step": _unquote(text), "status": status} for text, status in steps]
            yield call_finished("update_plan", {"plan": plan}, "")
    if "tools.exec_command" in script:
        for literal in re.findall(rf"""\bcmd["']?\s*:\s*{_STRING}""", script):
            yield Event("running", _unquote(literal))


def _unquote(literal: str) -> str:
    try:
        return str(json.loads(literal))
    except ValueError:
        return literal[1:-1].replace("\\'", "'")
