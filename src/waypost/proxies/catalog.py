"""The tools that each server offered when it last ran, so that listing them starts nothing."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from hashlib import sha256
from typing import Any

from waypost.base.files import MEGABYTE, remove, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.proxies.entry import Entry

LARGEST = 8 * MEGABYTE
Tools = list[dict[str, Any]]


def known_tools(project: Project, entry: Entry) -> Tools | None:
    return object_at(_path(project, entry), tools=list).get("tools")


def keep_tools(project: Project, entry: Entry, tools: Tools) -> None:
    with suppress(OSError):  # where a sandbox forbids it, the next listing starts the server again
        write_atomically(_path(project, entry), json.dumps({"tools": tools}).encode())


def forget_tools(project: Project, entry: Entry) -> None:
    remove(_path(project, entry))


def _path(project: Project, entry: Entry) -> str:
    """Private, since descriptions go to the model, and so must not be something that git can bring."""
    return os.path.join(project.private, "proxies-1", f"{sha256(entry.trusted_as.encode()).hexdigest()[:32]}.json")
