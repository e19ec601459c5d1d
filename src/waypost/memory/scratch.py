"""Notes that expire. They stay in this clone, and are never reviewed, committed or synced."""

from __future__ import annotations

import json
import os
import time

from waypost.base.budget import one_line
from waypost.base.clock import stamp
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import remove
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.base.result import Listing, Result

FORMAT = 1
_LONGEST_NOTE, _MOST_NOTES, _MOST_HOURS = 4_000, 1_000, 24 * 90


class Note(Result):
    id: str
    text: str
    author: str
    expires: str

    def render(self) -> str:
        label = f"scratch, unreviewed, from {self.author}, until {self.expires}"
        return f"{self.id}  [{label}] {one_line(self.text, _LONGEST_NOTE)}"


class Notes(Listing):
    def render(self) -> str:
        return super().render() if self.results else "Scratch is empty."


def notes(project: Project, *, clear: bool = False) -> list[Note]:
    """The newest first. Those that have expired are deleted."""
    found = []
    for path in reversed(Drawer(project, "scratch").items().values()):
        entry = object_at(path, id=str, text=str, author=str, until=(int, float))
        if entry.get("format") == FORMAT and (clear or entry["until"] < time.time()):
            remove(path)
        elif entry.get("format") == FORMAT:
            found.append(Note(entry["id"], entry["text"], entry["author"], stamp(entry["until"])))
    return found


def add_note(project: Project, author: str, text: str, hours: float) -> Note:
    if not 0 < hours <= _MOST_HOURS:
        raise Refused(f"a note may last up to {_MOST_HOURS:,} hours. For longer, use `waypost remember`.")
    if len(text) > _LONGEST_NOTE or len(notes(project)) >= _MOST_NOTES:
        raise Refused(
            f"scratch holds {_MOST_NOTES:,} notes of {_LONGEST_NOTE:,} characters. Shorten it, or use --clear."
        )
    key, text, until = os.urandom(4).hex(), sanitize(text.strip(), 2 * _LONGEST_NOTE), time.time() + hours * 3600
    entry = {"format": FORMAT, "id": key, "text": text, "author": author, "until": until}
    Drawer(project, "scratch").put(f"{time.time_ns()}-{key}", json.dumps(entry).encode())
    return Note(key, text, author, stamp(until))
