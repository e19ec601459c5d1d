"""Saving a file that people also edit, in the way that their editor saved it."""

from __future__ import annotations

from waypost.base.files import MEGABYTE, tail, write_in_project
from waypost.base.project import Project

_BOM = "\ufeff"


def rewrite(project: Project, path: str, text: str) -> None:
    """The text is as `read_text` gives it. The file keeps its BOM and its line endings."""
    before = tail(project.confine(path), 4 * MEGABYTE)
    text = text.replace("\r\n", "\n").replace("\n", "\r\n") if b"\r\n" in before else text
    write_in_project(project, path, _BOM * before.startswith(_BOM.encode()) + text)
