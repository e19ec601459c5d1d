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


def versions_seen(project: Project, base: str) -> dict[str, list[str]]:
    """By path. Once more has been pushed, git knows the history, and these are forgotten."""
    path = _drawer(project).items().get(own_id(project), "")
    kept = as_object(tail(path, LARGEST_PATCH).decode(errors="replace"))
    return as_object(kept.get("versions")) if kept.get("base") == base else {}


def note_versions(project: Project, patch: Patch) -> None:
    versions = versions_seen(project, patch.base)
    for file in patch.files:
        known = [*versions.get(file.path, []), *file.earlier, file.result]
        versions[file.path] = list(dict.fromkeys(known))[-_MOST_VERSIONS:]
    _drawer(project).put(own_id(project), json.dumps({"base": patch.base, "versions": versions}).encode())


def _drawer(project: Project) -> Drawer:
    return Drawer(project, "handoffs-1")
