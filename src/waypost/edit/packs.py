"""The stored form of an edit or a snapshot: a line of JSON that describes it, then its files, compressed."""

from __future__ import annotations

import json
import zlib
from io import BytesIO
from typing import Any

from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.jsonlines import objects_in
from waypost.base.project import Project
from waypost.edit.entries import Entries, Entry

_FORMAT = 1


def drawer_of(project: Project, name: str) -> Drawer:
    """Each worktree has its own."""
    return Drawer(project, f"{name}/worktree-{project.worktree}" if project.worktree else f"{name}/main")


def packed(label: dict[str, Any], *trees: Entries) -> bytes:
    listing = [[(path, entry.mode, len(entry.content)) for path, entry in tree.items()] for tree in trees]
    contents = (entry.content for tree in trees for entry in tree.values())
    body = zlib.compress(b"".join([json.dumps(listing).encode(), b"\n", *contents]), level=1)
    return json.dumps({"format": _FORMAT, **label}).encode() + b"\n" + body


def label_of(pack: str) -> dict[str, Any]:
    with open(pack, "rb") as file:
        label = next(objects_in([file.readline()]), {})
    version = label.pop("format", None)
    if isinstance(version, int) and version > _FORMAT:
        raise Refused(f"{pack} has format {version}, from a newer Waypost. Upgrade Waypost to use it.")
    if version != _FORMAT or not isinstance(label.get("time"), int | float):
        raise _damaged(pack)
    return label


def trees_of(pack: str) -> list[Entries]:
    label_of(pack)
    with open(pack, "rb") as file:
        file.readline()
        try:
            body = BytesIO(zlib.decompress(file.read()))
        except zlib.error:
            raise _damaged(pack) from None
    return [{path: Entry(mode, body.read(size)) for path, mode, size in tree} for tree in json.loads(body.readline())]


def _damaged(pack: str) -> Refused:
    return Refused(f"{pack} is damaged. Delete it, then try again.")
