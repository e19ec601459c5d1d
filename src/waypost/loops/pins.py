"""The shelves that a project has pinned. Each is a committed copy, so it works offline and in CI."""

from __future__ import annotations

import json
import os
from hashlib import sha256

from waypost.base.errors import Refused
from waypost.base.files import names_in, read_text
from waypost.base.jsonlines import as_object, text_at
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record

PINNED = f"{FOLDER}/shelves"
PIN_FILE = "pin.json"


class Pin(Record):
    name: str
    version: str
    sha256: str

    @property
    def folder(self) -> str:
        return f"{PINNED}/{self.name}"

    def is_intact(self, project: Project) -> bool:
        paths = (path for path in _files_below(project.confine(self.folder)) if path != PIN_FILE)
        return self.sha256 == digest_of({path: _text(project, f"{self.folder}/{path}") for path in paths})

    def demand_intact(self, project: Project) -> Pin:
        if not self.is_intact(project):
            raise Refused(
                f"{self.folder} differs from what was pinned. Restore it with git or `waypost shelf pin`; "
                f"to change a definition, put your own in {FOLDER}/."
            )
        return self


def pins_of(project: Project) -> list[Pin]:
    pins = []
    for name in sorted(names_in(os.path.join(project.root, PINNED))):
        if os.path.isfile(os.path.join(project.root, PINNED, name, PIN_FILE)):
            stated = as_object(_text(project, f"{PINNED}/{name}/{PIN_FILE}"))
            pins.append(Pin(name, text_at(stated, "version"), text_at(stated, "sha256")))
    return pins


def digest_of(files: dict[str, str]) -> str:
    """Of their text, so that a checkout with other line endings still matches."""
    return sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()


def _files_below(folder: str) -> list[str]:
    found = []
    for name in (each for each in names_in(folder) if each != "__pycache__"):
        path = os.path.join(folder, name)
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        found += [f"{name}/{each}" for each in _files_below(path)] if is_folder else [name]
    return found


def _text(project: Project, path: str) -> str:
    return read_text(project.confine(path), path)
