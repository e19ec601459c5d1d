"""Taking a version of a shelf into the project, and out again."""

from __future__ import annotations

import json
import os
import shutil
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from waypost.base import config
from waypost.base.budget import counted
from waypost.base.errors import Refused, unknown
from waypost.base.files import write_atomically
from waypost.base.logins import team_server
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.loops.definitions import Definitions
from waypost.loops.pins import PIN_FILE, Pin, pins_of
from waypost.loops.trusting import untrusted
from waypost.team.shelves.edition import Catalogue, Edition, name_and_version
from waypost.team.shelves.rules import guardrails_in, put_in_force

Answer = TypeVar("Answer", bound=BaseModel)


class ShelfLine(Result):
    name: str
    pinned: str
    is_intact: bool
    versions: list[str]
    """On the server, the earliest first."""

    def render(self) -> str:
        state = (
            f"pinned at {self.pinned}{', and changed since' * (not self.is_intact)}" if self.pinned else "not pinned"
        )
        return f"{self.name}  {state}" + f"; published: {', '.join(self.versions[-5:])}" * bool(self.versions)

    def has_findings(self) -> bool:
        return not self.is_intact


class Repinned(Result):
    name: str
    version: str
    """Empty once it is unpinned."""
    sha256: str = ""
    files: list[str] = []
    warnings: list[str] = []

    def render(self) -> str:
        if not self.version:
            return f"Unpinned {self.name}. Commit that."
        head = f"Pinned {self.name}@{self.version}, {counted(len(self.files), 'file')}. Review and commit .waypost/."
        return "\n".join([head, *(f"warning: {each}" for each in self.warnings)])


def listed(project: Project) -> Listing:
    pins, editions, warnings = {each.name: each for each in pins_of(project)}, [], []
    try:
        if config.load(project)["team.url"]:
            editions = _read(Catalogue, team_server(project).get("/shelves")).editions
    except Refused as error:
        warnings.append(str(error))
    lines = []
    for name in sorted({*pins, *(each.name for each in editions)}):
        pin, published = pins.get(name), {each.version: each.sha256 for each in editions if each.name == name}
        is_intact = not pin or (pin.is_intact(project) and published.get(pin.version, pin.sha256) == pin.sha256)
        lines.append(ShelfLine(name, pin.version if pin else "", is_intact, list(published)))
    return Listing(lines, 0, warnings)


def pin(project: Project, shelf: str) -> Repinned:
    (name, version), server = name_and_version(shelf), team_server(project)
    published = _read(Catalogue, server.get("/shelves")).editions
    if not (versions := [each.version for each in published if each.name == name]):
        raise unknown("shelf", name, {each.name for each in published})
    if (version := version or versions[-1]) not in versions:
        raise unknown("version", version, versions)
    edition = _read(Edition, server.get(f"/shelves/{name}/{version}"))
    new = Pin(name, version, edition.sha256)
    if any((old.name, old.version) == (name, version) and old != new for old in pins_of(project)):
        raise Refused(f"the server's {name}@{version} has another hash than the one pinned here. Ask its admin why.")
    guardrails_in(name, edition.files)  # so that one which cannot be read stops it before anything is written
    _replace(project, new, edition.files | {PIN_FILE: json.dumps({"version": version, "sha256": new.sha256}) + "\n"})
    put_in_force(project, name, edition.files)
    return Repinned(name, version, new.sha256, sorted(edition.files), _warnings(project))


def unpin(project: Project, shelf: str) -> Repinned:
    name, pins = name_and_version(shelf)[0], {each.name: each for each in pins_of(project)}
    if name not in pins:
        raise unknown("pinned shelf", name, pins)
    put_in_force(project, name, {})
    shutil.rmtree(project.confine(pins[name].folder))
    return Repinned(name, "")


def _replace(project: Project, pin: Pin, files: dict[str, str]) -> None:
    """The pin goes first and stays, so that a kill leaves a shelf which is refused, and not one that is missing."""
    folder = os.path.join(project.root, pin.folder)
    if project.relative(pin.folder) != pin.folder:
        raise Refused(f"{pin.folder} is behind a link. Make it a plain folder.")
    write_atomically(os.path.join(folder, PIN_FILE), files[PIN_FILE].encode(), mode=0o666)
    for entry in (each for each in os.scandir(folder) if each.name != PIN_FILE):
        (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
    for path, text in files.items():
        write_atomically(os.path.join(folder, path), text.encode(), mode=0o666)


def _warnings(project: Project) -> list[str]:
    try:
        definitions = Definitions(project)
    except Refused as error:
        return [str(error)]
    waiting = untrusted(project, definitions.loops.values())
    advice = [f"these validators do not run until you review them with `waypost trust`: {', '.join(waiting)}."]
    return [each.render() for each in definitions.every_fault()] + advice * bool(waiting)


def _read(shape: type[Answer], answer: dict[str, Any]) -> Answer:
    try:
        return shape.model_validate(answer)
    except ValidationError as error:
        raise Refused(f"the team server sent a shelf that cannot be used ({error.errors()[0]['msg']}).") from None
