"""Cursor: `~/.cursor/projects/<folder>/agent-transcripts/<session>/<session>.jsonl`. Only the words are read."""

from __future__ import annotations

import os
import re

from waypost.base.files import names_in
from waypost.base.jsonlines import dig
from waypost.clients import homes
from waypost.clients.events import Event
from waypost.clients.tools import text_of
from waypost.clients.transcripts.reading import Transcript, modified, objects, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def find(root: str, since: float) -> Iterator[Transcript]:
    """Its records do not say where they ran, so only the root's own folder counts."""
    projects = homes.inside("cursor", "projects")
    for folder in (each for each in names_in(projects) if _bare(each) == _bare(root)):
        sessions = os.path.join(projects, folder, "agent-transcripts")
        for name in names_in(sessions):
            path = os.path.join(sessions, name, f"{name}.jsonl") if "." not in name else os.path.join(sessions, name)
            if path.endswith(".jsonl") and (changed := modified(path)) > since:
                yield Transcript("cursor", name.removesuffix(".jsonl"), path, root, changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    for record in records(transcript.path, ending=ending):
        content = dig(record, "message", "content")
        words = text_of(
            content if isinstance(content, str) else [b for b in objects(content) if b.get("type") == "text"]
        )
        if words and record.get("role") == "user":
            yield Event("prompt", words.partition("<user_query>")[2].partition("</user_query>")[0].strip() or words)
        elif words and record.get("role") == "assistant":
            yield Event("said", words)


def _bare(path: str) -> list[str]:
    return re.findall("[a-z0-9]+", path.lower())
