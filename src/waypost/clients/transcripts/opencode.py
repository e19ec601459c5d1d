"""OpenCode: the SQLite database `~/.local/share/opencode/opencode.db`."""

from __future__ import annotations

import apsw

from waypost.base.db import rows
from waypost.base.jsonlines import as_object, dig, text_at
from waypost.clients import homes
from waypost.clients.dialects import unquote_opencode
from waypost.clients.events import INTERRUPTED, Event, why_it_failed
from waypost.clients.tools import call_finished, call_started, text_of
from waypost.clients.transcripts.reading import Transcript, modified

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_SESSIONS = """
SELECT id, directory, (SELECT max(time_updated) FROM part WHERE session_id = session.id) / 1000.0 FROM session
WHERE parent_id IS NULL AND substr(directory, 1, length(?1)) = ?1
"""
_PARTS = """
SELECT part.time_created / 1000.0, part.data, json_remove(message.data, '$.summary.diffs')
FROM message LEFT JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.id DESC, part.id DESC LIMIT ?
"""


def find(root: str, since: float) -> Iterator[Transcript]:
    path = homes.inside("opencode", "opencode.db")
    if max(modified(path), modified(f"{path}-wal")) > since:
        for session, cwd, changed in _query(path, _SESSIONS, root):
            if changed and changed > since:
                yield Transcript("opencode", session, path, cwd, changed)


def read(transcript: Transcript, *, ending: bool) -> Iterator[Event]:
    for created, part, message in reversed(
        _query(transcript.path, _PARTS, transcript.session, 40 if ending else 50_000)
    ):
        for event in _events(as_object(part), as_object(message)):
            event.at = created or 0
            yield event


def _query(path: str, query: str, *values: object) -> list[Any]:
    try:
        db = apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)
        db.set_busy_timeout(200)
        return rows(db, query, *values)
    except apsw.Error:  # missing, or from a release with other tables
        return []


def _events(part: dict[str, Any], message: dict[str, Any]) -> Iterator[Event]:
    if part.get("type") == "text" and not part.get("synthetic") and (words := text_at(part, "text")):
        if message.get("role") == "user":
            yield Event("prompt", unquote_opencode(words))
        elif not message.get("summary"):
            yield Event("stop" if message.get("finish") == "stop" else "said", words)
    elif part.get("type") == "tool":
        tool, state, key = text_at(part, "tool"), as_object(part.get("state")), text_at(part, "callID")
        if started := call_started(tool, state.get("input"), key):
            yield started
        if state.get("status") in ("completed", "error"):
            yield call_finished(tool, state.get("input"), state, key)
    if error := message.get("error"):
        aborted = dig(error, "name") == "MessageAbortedError"
        yield Event("error", INTERRUPTED if aborted else why_it_failed(text_of(dig(error, "data"))))
