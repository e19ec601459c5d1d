"""What stands at a path, exactly enough to put it back."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, remove, write_atomically
from waypost.base.project import Project

LARGEST_STEP = 256 * MEGABYTE
MOST_FILES = 50_000
_DRAFT = re.compile(r"\.[0-9a-f]{12}\.tmp")


class Entry(NamedTuple):
    mode: int
    content: bytes = b""
    """A file's bytes, or where a link points."""

    @property
    def kind(self) -> int:
        return stat.S_IFMT(self.mode)

    @property
    def is_file(self) -> bool:
        return self.kind == stat.S_IFREG


ABSENT = Entry(0)
FOLDER = Entry(stat.S_IFDIR)
"""Without permissions, a folder gets the usual ones."""

Entries = dict[str, Entry]


def read_entries(project: Project, paths: list[str]) -> Entries:
    """Links are never followed. The limits are checked before anything is read."""
    if len(paths) > MOST_FILES:
        raise Refused(f"that is over {MOST_FILES:,} files, the limit of one edit or snapshot. Name a smaller part.")
    statuses = {path: _status(f"{project.root}/{path}") for path in paths}
    if sum(status.st_size for status in statuses.values() if status) > LARGEST_STEP:
        limit = LARGEST_STEP // MEGABYTE
        raise Refused(f"that is over {limit} MB, the limit of one edit or snapshot. Name a smaller part.")
    return {path: _entry(project, path, status.st_mode) if status else ABSENT for path, status in statuses.items()}


def write_entries(project: Project, before: Mapping[str, Entry], after: Mapping[str, Entry]) -> None:
    """Each file changes at one stroke. A folder that still holds something stays."""
    for path in sorted(after, reverse=True):
        old, full = before[path], f"{project.root}/{path}"
        if old == ABSENT or (old.kind == after[path].kind != stat.S_IFLNK):
            continue
        if old.kind != stat.S_IFDIR:
            remove(full)
        elif not os.listdir(full):
            os.rmdir(full)
    for path, entry in sorted(after.items()):
        full = f"{project.root}/{path}"
        if entry.kind == stat.S_IFLNK:
            os.symlink(os.fsdecode(entry.content), full)
        elif entry.kind == stat.S_IFDIR:
            os.makedirs(full, exist_ok=True)
        elif entry.is_file:
            write_atomically(full, entry.content, mode=stat.S_IMODE(entry.mode))
            os.chmod(full, stat.S_IMODE(entry.mode))
    for path, entry in sorted(after.items(), reverse=True):  # last, since a folder may be read-only
        if entry.kind == stat.S_IFDIR and entry != FOLDER:
            os.chmod(f"{project.root}/{path}", stat.S_IMODE(entry.mode))


def remove_drafts(folder: str) -> None:
    """Delete what a kill in the middle of `write_atomically` left."""
    with suppress(OSError):
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):
            os.unlink(os.path.join(folder, name))


def is_same(one: Entry, other: Entry) -> bool:
    return one == other or one.kind == other.kind == stat.S_IFDIR


def _status(full: str) -> os.stat_result | None:
    try:
        return os.lstat(full)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _entry(project: Project, path: str, mode: int) -> Entry:
    if stat.S_ISDIR(mode):
        return Entry(mode)
    if stat.S_ISLNK(mode):
        return Entry(mode, os.fsencode(os.readlink(f"{project.root}/{path}")))
    if not stat.S_ISREG(mode):
        raise Refused(f"{path} is a pipe, a socket or a device, which could not be put back. Leave it out.")
    with open(f"{project.root}/{path}", "rb", buffering=0) as file:
        return Entry(mode, file.read())
