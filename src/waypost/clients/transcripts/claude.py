"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`."""

from __future__ import annotations

import os
import re

from waypost.base.files import names_in
from waypost.base.jsonlines import dig, text_at
from waypost.clients import homes
from waypost.clients.events import INTERRUPTED, Event, why_it_failed
from waypost.clients.tools import call_finished, call_started, text_of
from waypost.clients.transcripts.reading import Transcript, dated, modified, objects, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_STRUCTURED = ("TaskCreate", "AskUserQuestion", "ExitPlanMode")


def find(root: str, since: float) -> Iterator[Transcript]:
    projects = homes.inside("claude", "projects")
    folders = names_in(projects)
    # The folder's name loses punctuation, so it only narrows the search; the records say where the session ran.
    prefix = re.sub("[^A-Za-z0-9]", "-", root)[:200].lower() if folders else ""
    for folder in (name for name in folders if name.lower().replace("_", "-").replace(".", "-").startswith(prefix)):
        for name in names_in(os.path.join(projects, folder)):
            path = os.path.join(projects, folder, name)
            if name.endswith(".jsonl") and (changed := modified(path)) > since:
                cwd = next(filter(None, (text_at(record, "cwd") for record in records(path, ending=False))), "")
                yield Transcript("claude", name.removesuffix(".jsonl"), path, cwd, changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    calls: dict[str, dict[str, Any]] = {}
    for record in records(transcript.path, ending=ending):
        if not any(record.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary")):
            for event in _events(record, calls):
                yield dated(event, record, record.get("gitBranch"))


def _events(record: dict[str, Any], calls: dict[str, dict[str, Any]]) -> Iterator[Event]:
    content = dig(record, "message", "content")
    blocks = objects(content)
    words = text_of(content if isinstance(content, str) else [block for block in blocks if block.get("type") == "text"])
    if record.get("isApiErrorMessage"):
        yield Event("error", why_it_failed(text_at(record, "error") or words))
    elif record.get("type") == "assistant":
        if words:
            yield Event("stop" if dig(record, "message", "stop_reason") == "end_turn" else "said", words)
        for block in blocks:
            if block.get("type") == "tool_use":
                calls[text_at(block, "id")] = block
                if started := call_started(text_at(block, "name"), block.get("input"), text_at(block, "id")):
                    yield started
    elif record.get("type") == "user":
        for block in blocks:
            if call := calls.pop(text_at(block, "tool_use_id"), None):
                failed = bool(block.get("is_error"))
                result = record.get("toolUseResult") if call.get("name") in _STRUCTURED else block.get("content")
                yield call_finished(text_at(call, "name"), call.get("input"), result, call["id"], failed=failed)
        if words.startswith("[Request interrupted by user"):
            yield Event("error", INTERRUPTED)
        elif words:
            yield Event("prompt", words)
