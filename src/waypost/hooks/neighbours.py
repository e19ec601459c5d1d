"""Telling an agent that another in its swarm is changing the same file."""

from __future__ import annotations

from waypost.base.budget import one_line
from waypost.base.project import Project
from waypost.hooks.markers import Markers
from waypost.swarm.overlap import others_changing

_MOST_TOLD = 5


def warning_about(project: Project, paths: list[str], markers: Markers) -> str:
    """Once for each file and member."""
    found = others_changing(project, paths, lambda other, path: markers.has(f"told swarm {other.name} {path}"))
    lines = [
        f"Waypost: {one_line(path, 200)} is also being changed by {other.name}."
        for path, others in list(found.items())[:_MOST_TOLD]
        for other in others
        if markers.claim(f"told swarm {other.name} {path}")
    ]
    return "\n".join([*lines, "Keep your change small, or tell the user. See `waypost swarm status`."]) * bool(lines)
