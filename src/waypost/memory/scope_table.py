"""Every scope that a memory or page names, in a file that a hook can search without a database."""

from __future__ import annotations

import os

from waypost.base import scopes
from waypost.base.files import MEGABYTE, names_in, tail, write_atomically
from waypost.base.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def folders_stamp(project: Project) -> str:
    """Changes when a memory or page is added, removed, synced or saved by renaming. Empty if there are none."""
    memory = os.path.join(project.folder, "memory")
    folders = [
        os.path.join(project.folder, "pages"),
        *(os.path.join(memory, name) for name in sorted(names_in(memory))),
    ]
    times = " ".join(str(os.stat(folder).st_mtime_ns) for folder in folders if os.path.exists(folder))
    return times + synced_edition(project)


def synced_edition(project: Project) -> str:
    """Changes with the overlay. Empty in a clone that has never synced."""
    return tail(synced_edition_path(project), 16).decode(errors="replace")


def synced_edition_path(project: Project) -> str:
    return os.path.join(project.private, "synced-edition")


def write_table(project: Project, stamp: str, named: Iterable[str]) -> None:
    every = [scope for scope in named if scope.isprintable()]
    globs = "\t".join(filter(scopes.is_glob, every))
    lines = [stamp, os.urandom(4).hex(), globs, *(scope for scope in every if not scopes.is_glob(scope)), "\0"]
    write_atomically(_path(project), "\n".join(lines).encode())


def is_current(project: Project, stamp: str) -> bool:
    return _is_whole(_read(project), stamp)


def stamp_in_table(project: Project) -> str:
    return _read(project).partition("\n")[0]


def edition_covering(project: Project, path: str) -> str | None:
    """None if nothing applies to the path. Otherwise a text that changes whenever any memory or page does."""
    stamp = folders_stamp(project)
    if not stamp:
        return None
    table = _read(project)
    if not _is_whole(table, stamp):
        return stamp
    _, edition, globs, _ = table.split("\n", 3)
    named = any(f"\n{scope}\n" in table for scope in scopes.enclosing(path))
    return edition if named or any(scopes.covers(glob, path) for glob in globs.split("\t") if glob) else None


def _is_whole(table: str, stamp: str) -> bool:
    return table.startswith(f"{stamp}\n") and table.endswith("\0")


def _read(project: Project) -> str:
    try:
        return tail(_path(project), 64 * MEGABYTE).decode(errors="replace")
    except OSError:  # no cache can be made here
        return ""


def _path(project: Project) -> str:
    return os.path.join(project.cache, "scopes")
