"""Where docs come from: a package at a version, a folder or a URL."""

from __future__ import annotations

import re

from waypost.base.errors import Refused
from waypost.base.record import Record

NPM, PYPI, FOLDER, URL = "npm", "pypi", "folder", "url"
# Each begins with a letter or a digit, so that no package manager takes one for an option, a path or a URL.
_NAMES = {NPM: r"(?:@\w[\w.-]*/)?\w[\w.-]{0,213}", PYPI: r"[a-z\d][a-z\d-]{0,213}"}
_EXACT = {NPM: r"\d+\.\d+\.\d+(?:[-+][\w.+-]+)?", PYPI: r"\d[\w.+!]*"}
_RANGES = {NPM: r"[\w^~<>=*][\w^~<>=*|. -]{0,80}", PYPI: r"[<>=!~][\w<>=!~*,.+]{0,80}"}
_AN_ARCHIVE = (".tgz", ".tar", ".gz", ".whl", ".zip")


class Source(Record):
    kind: str
    name: str
    version: str = ""
    """Exact, or a range, or empty for the latest."""
    place: str = ""
    """A folder or a URL. For a package, the installed copy of one that no registry has."""

    @property
    def is_pinned(self) -> bool:
        return not self.place and bool(re.fullmatch(_EXACT[self.kind], self.version))

    @property
    def is_sound(self) -> bool:
        """Whether it is safe to hand to a package manager."""
        is_a_version = not self.version or self.is_pinned or re.fullmatch(_RANGES[self.kind], self.version, re.ASCII)
        is_a_file = self.name.endswith(_AN_ARCHIVE) or self.version.endswith(_AN_ARCHIVE)
        return bool(re.fullmatch(_NAMES[self.kind], self.name, re.ASCII) and is_a_version and not is_a_file)

    @property
    def requirement(self) -> str:
        joint = "@" if self.kind == NPM else "==" * self.is_pinned
        return self.name + f"{joint}{self.version}" * bool(self.version)


def canonical(kind: str, name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower() if kind == PYPI else name


def package_in(typed: str, kind: str = "") -> Source | None:
    """From `npm:NAME@V` or `pypi:NAME==V`. Either mark does for either. With a `kind`, the prefix may be left out."""
    prefix, colon, rest = typed.strip().partition(":")
    kind, rest = (prefix.lower(), rest) if colon else (kind, prefix)
    if kind not in (NPM, PYPI):
        return None
    name, version = split_version(rest)
    source = Source(kind, canonical(kind, name), version)
    if not source.is_sound:
        raise Refused(f"{typed[:80]!r} is not a package and a version. Write npm:zod@3.23.8 or pypi:flask==3.0.3.")
    return source


def split_version(typed: str) -> tuple[str, str]:
    found = re.fullmatch(
        r"(@?[^@<>=!~\[\s]*)(?:\[[^\]]*\])?\s*(?:@|===?(?![^,*]*[,*]))?\s*(?:v(?=\d))?(.*)", typed, re.DOTALL
    )
    assert found
    return found[1], found[2].replace(" ", "") if "@" not in typed[1:] else found[2]
