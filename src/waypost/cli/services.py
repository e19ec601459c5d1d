"""The commands that only the command line has, most of which serve until they are stopped.

They are declared as operations are.
"""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations import table
from waypost.operations.spec import Operation

_OWN_AREAS = {
    "Set-up": {"completion": "completion.completion"},
    "Team": {
        "login": "login.login",
        "share start": "sharing.start",
        "server": "serving.server",
        "server admin": "serving.admin",
        "server projects": "serving.projects",
    },
    "Services": {
        "ui": "dashboard.ui",
        "watch": "watch.watch",
        "mcp": "protocols.mcp",
        "lsp": "editor.lsp",
        "hook": "protocols.hook",
    },
}
SERVICES = {name: place for area in _OWN_AREAS.values() for name, place in area.items()}
AREAS = {title: table.AREAS.get(title, {}) | _OWN_AREAS.get(title, {}) for title in table.AREAS | _OWN_AREAS}
COMMANDS = table.NAMES | SERVICES


class Stopped(Result):
    def render(self) -> str:
        return ""


def load_command(name: str) -> Operation:
    return table.declared_at(f"waypost.cli.{SERVICES[name]}") if name in SERVICES else table.load(name)
