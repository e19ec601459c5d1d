"""What the readers of all clients share."""

from __future__ import annotations

import os

from waypost.base.files import MEGABYTE
from waypost.base.jsonlines import objects_in
from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from waypost.clients.events import Event

_HEAD = 4 * MEGABYTE
_TAIL = 28 * MEGABYTE
_ENDING = 192 * 1024


class Transcript(Record):
    client: str
    session: str
    path: str
    cwd: str = ""
    modified: float = 0


def records(path: str, *, ending: bool) -> Iterator[dict[str, Any]]:
    """The file's records, or only its last few. Of a huge file, the start, which has the request, and the end."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if not ending and size > _HEAD + _TAIL:
                yield from objects_in(file.read(_HEAD).splitlines())
            file.seek(max(size - _ENDING, 0) if ending else size - _TAIL if size > _HEAD + _TAIL else 0)
            yield from objects_in(file)
    except OSError:
        return


def modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def dated(event: Event, record: dict[str, Any], branch: object = "") -> Event:
    from datetime import datetime

    try:
        event.at = datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
        event.at = 0
    event.branch = branch if isinstance(branch, str) and branch != "HEAD" else ""
    return event


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
