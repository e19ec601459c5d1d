"""VS Code: `workspaceStorage/<hash>/chatSessions/<session>.json`, or a log of changes to it. Only words are read."""

from __future__ import annotations

import os
from contextlib import suppress

from waypost.base.files import MEGABYTE, names_in, tail
from waypost.base.jsonlines import as_object, dig, objects_in, text_at
from waypost.clients.events import Event
from waypost.clients.transcripts.reading import Transcript, modified, objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_WHOLE, _SET, _PUSH = 0, 1, 2
_LARGEST = 256 * MEGABYTE


def find(root: str, since: float) -> Iterator[Transcript]:
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    from platformdirs import user_config_dir

    for edition in ("Code", "Code - Insiders"):
        storage = os.path.join(user_config_dir(edition, appauthor=False, roaming=True), "User", "workspaceStorage")
        for workspace in (os.path.join(storage, name) for name in names_in(storage)):
            address = text_at(
                as_object(tail(os.path.join(workspace, "workspace.json"), MEGABYTE).decode(errors="replace")), "folder"
            )
            address = address.replace("%3A", ":")  # or Python does not see a drive letter
            folder = url2pathname(urlsplit(address).path) if address.startswith("file:") else ""
            for name in names_in(os.path.join(workspace, "chatSessions")) if folder else ():
                path = os.path.join(workspace, "chatSessions", name)
                if name.endswith((".json", ".jsonl")) and (changed := modified(path)) > since:
                    yield Transcript("vscode", name.partition(".")[0], path, folder, changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    content = tail(transcript.path, _LARGEST)
    session = _replayed(content) if transcript.path.endswith(".jsonl") else next(objects_in([content]), {})
    for request in objects(dig(session, "requests")):
        if isinstance(words := dig(request, "message", "text"), str):
            yield Event("prompt", words)
        yield Event(
            "said", "".join(text_at(each, "value") for each in objects(request.get("response")) if "kind" not in each)
        )


def _replayed(log: bytes) -> Any:
    session: Any = {}
    for change in objects_in(log.splitlines()):
        if change.get("kind") == _WHOLE:
            session = change.get("v")
            continue
        with suppress(KeyError, IndexError, TypeError, ValueError, AttributeError):  # the format is not a stable one
            *way, last = change["k"]
            holder = session
            for key in way:
                holder = holder[key]
            if change["kind"] == _PUSH:
                earlier = holder.setdefault(last, []) if isinstance(holder, dict) else holder[last]
                earlier[change.get("i", len(earlier)) :] = change.get("v", [])
            else:
                holder[last] = change["v"] if change["kind"] == _SET else None
    return session
