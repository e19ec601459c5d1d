"""The commands that a person has allowed to run in a project, on this machine. The exact text is what is trusted."""

from __future__ import annotations

import os
from hashlib import sha256

from waypost.base.files import remove, write_atomically
from waypost.base.project import Project, user_state


def is_trusted(project: Project, command: str) -> bool:
    return os.path.exists(_path(project, command))


def trust(project: Project, command: str) -> None:
    write_atomically(_path(project, command), f"{project.private}\n{command}\n".encode(errors="replace"))


def distrust(project: Project, command: str) -> None:
    remove(_path(project, command))


def _path(project: Project, command: str) -> str:
    """Outside the project, so that nothing which git brings can vouch for itself."""
    return os.path.join(user_state(), "trusted-1", sha256(ascii((project.private, command)).encode()).hexdigest())
