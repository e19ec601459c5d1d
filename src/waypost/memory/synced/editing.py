"""Changing a file that is synced, or that is so far only in the overlay."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.files import read_text, write_atomically
from waypost.base.project import FOLDER, Project
from waypost.memory.cache import open_cache
from waypost.memory.cache_rows import SYNCED
from waypost.memory.scope_table import synced_edition
from waypost.memory.synced.item import Item, digest_of
from waypost.memory.synced.overlay import Overlay
from waypost.memory.synced.replica import Held, Replica


@contextmanager
def editing(project: Project, key: str, file: str, *, is_new: bool = False) -> Iterator[str]:
    """Give the file in the tree to change or delete, and tell the next sync that the change was meant."""
    if not synced_edition(project):
        yield file
        return
    if file.startswith(SYNCED):
        covered = Overlay.on(open_cache(project, thorough=False)).covered
        old_copy = next((each for each in covered if covered[each] == key), "")
        file = write_into_tree(project, Replica(project).items([key])[key], old_copy)
    before = None if is_new else _content(project, file)
    yield file
    with suppress(*db.UNWRITABLE):  # in a sandbox; sync then goes by git alone
        replica = Replica(project)
        with replica.db:
            replica.hold(key, Held(before))
            replica.mean(key, digest_of(_content(project, file)))
        replica.announce()


def write_into_tree(project: Project, item: Item, old_copy: str) -> str:
    """In place of the item's own old copy, and of no other file."""
    file = old_copy or f"{FOLDER}/{item.file}"
    if project.relative(file) != file or (not old_copy and os.path.lexists(os.path.join(project.root, file))):
        raise Refused(f"{item.key} cannot be written to {file}, which is a link or holds something else. Move that.")
    write_atomically(os.path.join(project.root, file), (item.content or "").encode(errors="replace"), mode=0o666)
    return file


def _content(project: Project, file: str) -> str | None:
    return read_text(project.confine(file), file) if os.path.exists(project.confine(file)) else None
