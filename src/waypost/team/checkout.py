"""How other machines tell this checkout from the rest."""

from __future__ import annotations

import os
from hashlib import sha256

from waypost.base.drawer import Drawer
from waypost.base.project import Project


def checkout_id(project: Project) -> str:
    """Random, so it gives away no host or path. The name of a file, so that two first callers end up agreeing."""
    drawer = Drawer(project, "clone-id")
    if not drawer.items():
        drawer.put(os.urandom(16).hex(), b"")
    return sha256(ascii((min(drawer.items()), project.worktree)).encode()).hexdigest()[:16]
