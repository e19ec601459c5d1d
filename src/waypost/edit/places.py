"""Where an edit may reach, and which files it may show."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable

from waypost.base.errors import Refused
from waypost.base.files import is_a_device
from waypost.base.project import Project
from waypost.code.paths import locate
from waypost.code.sources import is_secret
from waypost.code.visible import visible_files

# Windows takes these for a pattern, for a file's stream, or for the name without its last dots and spaces.
_NOT_ON_WINDOWS = re.compile(r'.*[. ]|.*[<>:"|?*\x00-\x1f].*')


def existing(project: Project, cwd: str, path: str) -> str:
    """From the root. A link at the end of the path is meant itself, and not what it points to."""
    if not path.strip():
        raise Refused("a path is empty. Name a file or a folder.")
    for start in (cwd, project.root):
        if os.path.islink(os.path.join(start, path.rstrip("/"))):
            return intended(project, start, path)
    return locate(project, cwd, path)


def intended(project: Project, start: str, path: str) -> str:
    """From the root, a path that need not exist."""
    folder, name = os.path.split(path.replace("\\", "/").rstrip("/") or "/")
    if name in ("", ".", ".."):
        folder, name = os.path.join(folder, name), ""
    parent = project.relative(folder, start)
    if parent is None:
        raise Refused(f"{path[:200]} leads outside the project. Use a path inside it, and not a link to elsewhere.")
    return posixpath.normpath(f"{parent}/{name}")


def parents_of(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in found:
            found.add(path)
    return found


def check_confined(project: Project, paths: Collection[str]) -> None:
    """Checked again at each write, since a folder may have become a link after its path was recorded."""
    for path in paths:
        parts = path.lower().split("/")
        if ".git" in parts:
            raise Refused(f"{path} is git's own, and is never edited. Use git for it.")
        if not {"", ".", ".."}.isdisjoint(parts):
            raise Refused(f"{path} is not a path inside the project. Name a file or a folder in it.")
        if os.name == "nt" and any(is_a_device(part) or _NOT_ON_WINDOWS.fullmatch(part) for part in parts):
            raise Refused(f"{path} is not a name that a file can have on Windows. Choose another.")
    for folder in sorted(parents_of(paths)):
        if project.relative(folder) != folder:
            raise Refused(f"{folder} is a link, and edits do not write through one. Make it a folder again.")
        if os.path.lexists(f"{project.root}/{folder}/.git"):
            raise Refused(f"{folder} is a submodule or another repository. Run Waypost inside it.")


def shown_among(project: Project, paths: Collection[str]) -> set[str]:
    """The files that are neither ignored nor named as a store of secrets."""
    if not paths:
        return set()
    visible = visible_files(project, posixpath.commonpath(list(paths)) or ".")
    return {path for path in paths if path in visible and not is_secret(path)}
