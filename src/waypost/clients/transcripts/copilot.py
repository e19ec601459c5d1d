"""Copilot CLI: `~/.copilot/session-state/<session>/events.jsonl`."""

from __future__ import annotations

import os

from waypost.base.files import names_in
from waypost.base.jsonlines import as_object, dig, first, text_at
from waypost.clients import homes
from waypost.clients.events import INTERRUPTED, Event, why_it_failed
from waypost.clients.tools import call_finished, call_started
from waypost.clients.transcripts.reading import Transcript, dated, modified, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def find(root: str, since: float) -> Iterator[Transcript]:
    sessions = homes.inside("copilot", "session-state")
    for session in names_in(sessions):
        path = os.path.join(sessions, session, "events.jsonl")
        if (changed := modified(path)) > since:
            context = as_object(dig(next(records(path, ending=False), {}), "data", "context"))
            yield Transcript("copilot", session, path, text_at(context, "cwd"), changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    branch = ""
    calls: dict[str, dict[str, Any]] = {}
    for record in records(transcript.path, ending=ending):
        data = as_object(record.get("data"))
        branch = dig(data, "context", "branch") or branch
        if event := _event(text_at(record, "type"), data, calls):
            yield dated(event, record, branch)


def _event(kind: str, data: dict[str, Any], calls: dict[str, dict[str, Any]]) -> Event | None:
    key = text_at(data, "toolCallId")
    match kind:
        case "user.message":
            return Event("prompt", text_at(data, "content"))
        case "assistant.message" if words := text_at(data, "content"):
            return Event("said" if data.get("toolRequests") else "stop", words)
        case "tool.execution_start":
            calls[key] = data
            return call_started(text_at(data, "toolName"), data.get("arguments"), key)
        case "tool.execution_complete" if call := calls.pop(key, None):
            result, failed = first(data, "result", "error"), not data.get("success")
            return call_finished(text_at(call, "toolName"), call.get("arguments"), result, key, failed=failed)
        case "session.error":
            return Event("error", why_it_failed(f"{text_at(data, 'errorType')} {text_at(data, 'message')}".strip()))
        case "abort":
            return Event("error", INTERRUPTED)
    return None
