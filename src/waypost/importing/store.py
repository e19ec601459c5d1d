"""Another tool's folder: reading it without touching it, and accounting for everything in it."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

import yaml

from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, read_text
from waypost.base.project import Project
from waypost.base.redact import MASK, printable, redact
from waypost.base.scopes import enclosing
from waypost.importing.ledger import Ledger
from waypost.importing.piece import Piece
from waypost.importing.report import FAILED, LEFT, Outcome

_LARGEST = 4 * MEGABYTE
_LARGEST_YAML = 200_000
_HOUSEKEEPING = (".gitignore", ".gitkeep", ".ds_store")


class Store:
    """Paths are from the project's root."""

    def __init__(self, project: Project, tool: str, ledger: Ledger, planned: dict[str, str]) -> None:
        self.project, self.tool, self.folder, self.ledger = project, tool, f".{tool}", ledger
        self.planned = planned
        """The files that this run will write, from any store."""
        self.pieces: list[Piece] = []
        self.outcomes: list[Outcome] = []
        self._seen: set[str] = set()
        self._opened: set[str] = set()

    def add(self, piece: Piece) -> None:
        texts = [*piece.files.values(), *(each.text for each in piece.events), piece.claim.text if piece.claim else ""]
        piece.notes += ["A secret in it is redacted."] * any(MASK in text for text in texts)
        self.pieces.append(piece)
        if not self.ledger.entry(piece.key):
            self.planned |= piece.files

    def leave(self, source: str, reason: str, action: str = LEFT) -> None:
        self._seen.add(source)
        self.outcomes.append(Outcome(shown(source), action, notes=[shown(reason)]))

    @contextmanager
    def reading(self, source: str) -> Iterator[None]:
        """A fault in one thing is reported, and the import goes on."""
        try:
            yield
        except Refused as error:
            self.leave(source, str(error).removeprefix(f"{source}: "), FAILED)
        except OSError as error:
            self.leave(source, f"{error.strerror}.", FAILED)

    def entries(self, folder: str, ending: str = "") -> list[str]:
        names: list[str] = []
        if folder and folder not in self._seen and os.path.isdir(os.path.join(self.project.root, folder)):
            with self.reading(folder):
                names = sorted(os.listdir(self.project.confine(folder)))
                self._opened.update(enclosing(folder))
        return [f"{folder}/{name}" for name in names if name.lower().endswith(ending) and not name.startswith(".")]

    def find(self, name: str, folder: str = "") -> str:
        """In any letter case. Empty if it is not there."""
        found = (path for path in self.entries(folder or self.folder) if path.lower().endswith(f"/{name.lower()}"))
        return next(found, "")

    def locate(self, path: str) -> str:
        self._seen.add(path)
        real = self.project.confine(path)
        if not os.path.isfile(real):  # a pipe would be waited on for ever
            raise Refused("it is not a regular file.")
        return real

    def text(self, path: str) -> str:
        """Redacted, since nearly all of it will be committed."""
        return redact(printable(read_text(self.locate(path), path, _LARGEST)))

    def mapping(self, path: str) -> dict[str, Any]:
        try:
            fields = yaml.safe_load(read_text(self.locate(path), path, _LARGEST_YAML).expandtabs(1))
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
            raise Refused(f"line {line}: {getattr(error, 'problem', 'it cannot be read')}. Fix it.") from None
        if not isinstance(fields, dict):
            raise Refused("it must be 'key: value' lines.")
        return fields

    def free_name(self, key: str, taken: Collection[str], name: str) -> str:
        """The name that an earlier run gave it, or else one that replaces nothing."""
        if entry := self.ledger.entry(key):
            return os.path.splitext(os.path.basename(entry[1]))[0]
        for each in (name, f"{self.tool}-{name}"):
            if each not in taken:
                return each
        raise Refused(f"the names {name} and {self.tool}-{name} are both taken here. Rename one.")

    def report_the_rest(self, reasons: dict[str, str], folder: str = "") -> None:
        """`reasons` goes from patterns to why such a file has no place in Waypost."""
        for name in sorted(os.listdir(self.project.confine(folder or self.folder))):
            path = f"{folder or self.folder}/{name}"
            if path in self._seen or name.lower() in _HOUSEKEEPING:
                continue
            inside = path.partition("/")[2].lower()
            known = (why for each, why in reasons.items() if any(fnmatchcase(inside, one) for one in each.split()))
            if path in self._opened:
                self.report_the_rest(reasons, path)
            else:
                self.leave(path, next(known, "Waypost has no place for it."))


def shown(text: str) -> str:
    return one_line(redact(printable(text)), 400)


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))[:48].rstrip("-")


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def shaped(fields: dict[str, Any], key: str, default: Any) -> Any:
    """A value of the default's type."""
    value = fields.get(key)
    if value is not None and not isinstance(value, type(default)):
        wanted = {str: "text", list: "a list", dict: "a mapping", bool: "true or false", int: "a whole number"}
        raise Refused(f"'{key}' must be {wanted[type(default)]}.")
    return default if value is None else value


def listed(fields: dict[str, Any], key: str, kind: type) -> list[Any]:
    values: list[Any] = shaped(fields, key, [])
    return [shaped({key: each}, key, kind()) for each in values]
