"""The files that no patch may touch. Both the sender and the receiver ask."""

from __future__ import annotations

from collections.abc import Collection

from waypost.base.git import git
from waypost.base.project import FOLDER, Project
from waypost.code.sources import SECRET, is_secret
from waypost.code.visible import hidden_among
from waypost.guard.protected import granting_authority

PLAIN_MODES = ("100644", "100755")
NOT_PLAIN = "a link or a submodule"


def closed_among(project: Project, paths: Collection[str]) -> dict[str, str]:
    """Each with the reason."""
    names = "".join(f"./{path}\0" for path in paths)
    ignored = git(project, "check-ignore", "--no-index", "-z", "--stdin", stdin=names).split("\0")[:-1]
    fields = git(project, "check-attr", "-z", "--stdin", "filter", stdin=names).split("\0")[:-1]
    filtered = [
        path for path, name in zip(fields[::3], fields[2::3], strict=True) if name not in ("unspecified", "unset")
    ]
    reasons = {
        "kept by a git filter, such as LFS": filtered,
        "ignored": [*ignored, *hidden_among(project, list(paths))],
        "controls git, a client or Waypost": granting_authority(project, list(paths)),
        "Waypost's own": [path for path in paths if path.lower().split("/")[0] == FOLDER],
        SECRET: list(filter(is_secret, paths)),
    }
    return {path.removeprefix("./"): reason for reason, found in reasons.items() for path in found}
