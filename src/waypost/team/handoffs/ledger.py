"""What this checkout has sent and taken in, so that work which comes back replaces its own earlier state."""

from __future__ import annotations

import json
from hashlib import sha256

from waypost.base.drawer import Drawer
from waypost.base.files import tail
from waypost.base.jsonlines import as_object
from waypost.base.project import Project
from waypost.team.checkout import checkout_id
from waypost.team.handoffs.parcel import LARGEST_PATCH, Patch

_MOST_VERSIONS = 20


def own_id(project: Project) -> str:
    """Of the handoff from this checkout and branch."""
    return sha256(ascii((checkout_id(project), project.branch())).encode()).hexdigest()[:8]


def versions_seen(project: Project, task: str, base: str) -> dict[str, list[str]]:
    """By path. They are forgotten with a new task, which supersedes nothing, and once more has been pushed."""
    path = _drawer(project).items().get(own_id(project), "")
    kept = as_object(tail(path, LARGEST_PATCH).decode(errors="replace"))
    return as_object(kept.get("versions")) if (kept.get("task"), kept.get("base")) == (task, base) else {}


def note_versions(project: Project, task: str, patch: Patch) -> None:
    versions = versions_seen(project, task, patch.base)
    for file in patch.files:
        known = [*versions.get(file.path, []), *file.earlier, file.result]
        versions[file.path] = list(dict.fromkeys(known))[-_MOST_VERSIONS:]
    kept = {"task": task, "base": patch.base, "versions": versions}
    _drawer(project).put(own_id(project), json.dumps(kept).encode())


def _drawer(project: Project) -> Drawer:
    return Drawer(project, "handoffs-1")
