"""The list of commands."""

from __future__ import annotations

from waypost.operations.table import AREAS, load

DOORS = {
    "watch": "Keep the code index and status.md up to date, until stopped.",
    "mcp": "Serve the Model Context Protocol on standard input and output.",
    "hook": "Take one event from a coding client: hook CLIENT EVENT < payload.json",
}


def overview(family: str = "") -> str:
    """Every command by area, or those that start with one word."""
    areas = {area: {name: load(name).summary for name in names} for area, names in AREAS.items()}
    lines = [f"usage: waypost {family or 'COMMAND'} [ARGUMENTS] [--json]"]
    for area, commands in (areas | {"Services": DOORS}).items():
        listed = [f"  {name:<16}{summary}" for name, summary in commands.items() if family in ("", name.split()[0])]
        lines += ["", area, *listed] if listed else []
    return "\n".join([*lines, "", "`waypost COMMAND --help` has the arguments and an example."])
