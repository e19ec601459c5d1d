"""Tying imported claims to code, where today's code is still the code that they were about."""

from __future__ import annotations

import os
from collections.abc import Callable

from waypost.base import git
from waypost.base.project import Project
from waypost.importing.piece import Piece
from waypost.memory.intake import anchor
from waypost.memory.judge import last_confirmed
from waypost.memory.library import Library

Progress = Callable[[int, int], None] | None
_BATCH = 500
_CHANGED = "Its code changed after it was last checked, so it has no anchor until `waypost memory confirm`."


def anchor_pieces(library: Library, pieces: list[Piece], progress: Progress) -> None:
    """A proposal is always anchored, since the person who approves it looks at today's code."""
    claims = [(each, each.claim) for each in pieces if each.claim and not each.claim.refuted and not each.is_doubted]
    for start in range(0, len(claims), _BATCH):
        anchor(library, [claim for _, claim in claims[start : start + _BATCH]])
        if progress:
            progress(min(start + _BATCH, len(claims)), len(claims))
    accepted = [(each, claim) for each, claim in claims if each.what == "memory" and claim.anchors]
    if not accepted:
        return
    paths = {one["path"] for _, claim in accepted for one in claim.anchors}
    changed = _last_changes(library.project, paths, min(last_confirmed(claim) for _, claim in accepted))
    for piece, claim in accepted:
        if any(changed.get(one["path"], 0) > last_confirmed(claim) for one in claim.anchors):
            claim.anchors = []
            piece.notes.append(_CHANGED)


def _last_changes(project: Project, paths: set[str], since: float) -> dict[str, int]:
    """A checkout resets a file's own time, so that counts only for what is not committed."""
    changed: dict[str, int] = {}
    moment = 0
    log = git.git(project, "log", f"--max-age={int(since)}", "--format=/%ct", "--name-only", "--no-renames", "-z")
    for entry in (each.lstrip("\n") for each in log.split("\0")):
        if entry.startswith("/"):
            moment = int(entry[1:])
        else:
            changed[entry] = max(changed.get(entry, 0), moment)
    uncommitted = paths & git.ask_uncommitted(project)().keys() if project.git_dir else paths
    return changed | {path: int(os.path.getmtime(os.path.join(project.root, path))) for path in uncommitted}
