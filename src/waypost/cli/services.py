"""Commands that serve until they are stopped. They are declared as operations are, but no other door has them."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import Operation
from waypost.operations.table import declared_at, load

SERVICES: dict[str, str] = {
    "login": "login.login",
    "share start": "sharing.start",
    "server": "serving.server",
    "server admin": "serving.admin",
    "server projects": "serving.projects",
}


class Stopped(Result):
    def render(self) -> str:
        return ""


def load_command(name: str) -> Operation:
    return declared_at(f"waypost.cli.{SERVICES[name]}") if name in SERVICES else load(name)
