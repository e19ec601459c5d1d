"""The clients that Waypost knows, from the rows in `clients.toml`, and which of them a project uses."""

from __future__ import annotations

import os
import re
import shutil
import tomllib
from importlib.resources import files
from typing import Any

from platformdirs import user_config_dir

from waypost.base.errors import unknown
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.clients.events import title_of

_ALIASES = {"vs-code": "vscode", "commandcode": "command-code"}


class Client(Record):
    """`clients.toml` says what the fields mean."""

    name: str
    title: str
    signs: list[str] = []
    homes: list[str] = []
    program: str = ""
    rules: list[str] = ["AGENTS.md"]
    own_rules: list[str] = []
    reads: str = ""
    mcp: list[str] = []
    user_mcp: str = ""
    shape: str = "mcpServers"
    extra: dict[str, Any] = {}
    pinned: bool = False
    skills: str = ".agents/skills"
    hooks: dict[str, Any] = {}
    provider: str = ""
    step: str = ""
    basis: str = "docs"

    def is_used(self, project: Project) -> bool:
        places = [*(os.path.join(project.root, sign) for sign in self.signs), *map(in_home, self.homes)]
        return any(map(os.path.exists, places)) or bool(self.program and shutil.which(self.program))


CLIENTS = {
    name: Client(name, **{"title": title_of(name)} | row)
    for name, row in tomllib.loads(files("waypost.agents").joinpath("clients.toml").read_text("utf-8")).items()
}


def is_in_home(path: str) -> bool:
    return path.startswith(("~", "$", "APP/", "CONFIG/"))


def in_home(path: str) -> str:
    settings = user_config_dir(appauthor=False, roaming=True)
    roots = {"APP": settings, "CONFIG": settings if os.name == "nt" else "${XDG_CONFIG_HOME:-~/.config}"}
    first, slash, rest = path.partition("/")
    path = re.sub(
        r"\$\{(\w+):-(.*?)\}",
        lambda found: os.environ.get(found[1]) or found[2],
        roots.get(first, first) + slash + rest,
    )
    return os.path.abspath(os.path.expanduser(path))


def named(given: list[str]) -> list[str]:
    """By their names or their titles, in any letter case."""
    known = (
        {_spelt(client.title): name for name, client in CLIENTS.items()} | {name: name for name in CLIENTS} | _ALIASES
    )
    typed = [_spelt(name) for each in given for name in each.split(",")]
    for name in typed:
        if name not in known:
            raise unknown("agent", name, CLIENTS)
    return list(dict.fromkeys(known[name] for name in typed))


def detected(project: Project) -> list[str]:
    return [name for name, client in CLIENTS.items() if client.is_used(project)]


def _spelt(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").split())
