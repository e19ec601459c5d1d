"""The tools whose stores can be imported. It is light, since `init` looks for them too."""

from __future__ import annotations

import os

from waypost.base.errors import Refused, unknown
from waypost.base.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

TOOLS = ("dmag", "lex", "aidimag", "dmx")
"""Each keeps its store at the root, in a folder of its name with a dot in front."""


def tools_in(project: Project) -> list[str]:
    return [tool for tool in TOOLS if os.path.isdir(os.path.join(project.root, f".{tool}"))]


def tools_named(project: Project, names: Sequence[str], cwd: str) -> list[str]:
    """Each name is a tool's, or the path of its folder. With none, all that are here."""
    present, chosen = tools_in(project), set()
    for name in names:
        folder, last = os.path.split(os.path.normpath(name))
        tool = "".join(filter(str.isalnum, last.lower()))
        if tool not in TOOLS:
            raise unknown("source", name, TOOLS)
        if folder and project.relative(folder, cwd) != ".":
            raise Refused(
                f"{name} is not at this project's root. Run `waypost import` in its project, or move it here."
            )
        if tool not in present:
            raise Refused(
                f"there is no .{tool}/ at this project's root. `waypost import --dry-run` shows what is here."
            )
        chosen.add(tool)
    return [tool for tool in present if tool in chosen or not names]


def pointer_to_import(project: Project) -> list[str]:
    folders = ", ".join(f".{tool}/" for tool in tools_in(project))
    return [f"`waypost import` brings in what is stored in {folders}."] * bool(folders)
