"""Gemini CLI: `~/.gemini/tmp/<name>/chats/session-<time>-<id prefix>.jsonl`."""

from __future__ import annotations

import os

from waypost.base.files import MEGABYTE, names_in, tail
from waypost.base.jsonlines import as_object, dig, text_at
from waypost.clients import homes
from waypost.clients.events import Event, why_it_failed
from waypost.clients.payloads import without_hook_context
from waypost.clients.tools import call_finished, call_started, text_of
from waypost.clients.transcripts.reading import Transcript, dated, modified, objects, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def find(root: str, since: float) -> Iterator[Transcript]:
    registry = as_object(tail(homes.inside("gemini", "projects.json"), 8 * MEGABYTE).decode(errors="replace"))
    for cwd, project in as_object(registry.get("projects")).items():
        chats = homes.inside("gemini", "tmp", str(project), "chats")
        for name in names_in(chats) if os.path.normcase(cwd).startswith(os.path.normcase(root)) else ():
            path = os.path.join(chats, name)
            if name.endswith(".jsonl") and (changed := modified(path)) > since:
                header = next(records(path, ending=False), {})
                if header.get("kind", "main") == "main":
                    yield Transcript("gemini", text_at(header, "sessionId"), path, cwd, changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    # A message is appended again whenever it changes, so the last record of each id counts.
    messages = {text_at(record, "id"): record for record in records(transcript.path, ending=ending)}
    for message in messages.values():
        for event in _events(message):
            yield dated(event, message)


def _events(message: dict[str, Any]) -> Iterator[Event]:
    content, calls = message.get("content"), objects(message.get("toolCalls"))
    if message.get("type") == "user":
        parts = [text_of(part) for part in objects(content)] or [text_of(content)]
        words = "\n".join(without_hook_context(part) for part in parts if not part.startswith("<session_context>"))
        if words.strip():
            yield Event("prompt", words)
    elif message.get("type") == "error":
        yield Event("error", why_it_failed(text_of(content)))
    elif message.get("type") == "gemini" and (words := text_of(content)):
        yield Event("said" if calls else "stop", words)
    for call in calls:
        name, arguments, key = text_at(call, "name"), call.get("args"), text_at(call, "id")
        if started := call_started(name, arguments, key):
            yield started
        if call.get("status") in ("success", "error"):
            result = [dig(part, "functionResponse", "response") for part in objects(call.get("result"))]
            yield call_finished(name, arguments, result, key, failed=call["status"] == "error")
