"""Which clients a project has connected. Several share all their files, so the files alone cannot tell."""

from __future__ import annotations

import os

from waypost.agents.clients import CLIENTS, Client
from waypost.base.files import MEGABYTE, remove, tail, write_in_project
from waypost.base.project import FOLDER, Project
from waypost.base.result import Listing, Result

_PATH = f"{FOLDER}/agents.txt"
_BASES = {"real": "tested", "docs": "its docs", "reports": "its docs and others' reports"}


class ClientLine(Result):
    name: str
    title: str
    connected: bool
    detected: bool
    gets: list[str]
    basis: str

    def render(self) -> str:
        state = "connected" if self.connected else "detected" * self.detected
        return f"{self.name:<16}{state:<11}{', '.join(self.gets)}"


def connected(project: Project) -> list[str]:
    """Also those whose hooks are there without a line in the list."""
    listed = _text(project, _PATH).lower().split()
    return [
        name
        for name, client in CLIENTS.items()
        if name in listed
        or any(mark in _text(project, file) for file in client.hooks.get("files", ()) for mark in _marks(name))
    ]


def save(project: Project, names: list[str]) -> None:
    """A name that a newer Waypost wrote stays."""
    kept = sorted({*names, *(each for each in _text(project, _PATH).lower().split() if each not in CLIENTS)})
    if not kept:
        remove(project.confine(_PATH))
    elif kept != _text(project, _PATH).split():
        write_in_project(project, _PATH, "".join(f"{name}\n" for name in kept))


def listing(project: Project) -> Listing:
    here = connected(project)
    return Listing(
        [
            ClientLine(name, each.title, name in here, each.is_used(project), gets(each), _BASES[each.basis])
            for name, each in CLIENTS.items()
        ]
    )


def gets(client: Client) -> list[str]:
    parts = {
        "hooks": client.hooks,
        "MCP": client.mcp,
        "MCP with --user": client.user_mcp and not client.mcp,
        "rules": client.rules,
        "skills": client.skills,
        "memory provider": client.provider,
    }
    return [name for name, has in parts.items() if has]


def table() -> str:
    """docs/supported.md"""
    rows = []
    for each in CLIENTS.values():
        hooks = each.hooks.get("files", [])
        rules = each.own_rules[:1] or each.rules[-1:]
        mcp = each.mcp[-1:] or [each.user_mcp]
        files = [hooks[:1] if each.hooks.get("style") == "grouped" else hooks[-1:], mcp, rules, [each.skills]]
        cells = [f"`{_shown(found[0])}`" if any(found) else "" for found in files]
        rows.append(f"| {each.title} | `{each.name}` | {' | '.join(cells)} | {_BASES[each.basis]} |")
    return "\n".join([_INTRODUCTION, *rows, ""])


def _shown(path: str) -> str:
    return path.partition(":-")[2].replace("}", "") or path


def _marks(name: str) -> tuple[str, str]:
    return f"waypost hook {name} ", f'"hook", "{name}"'


def _text(project: Project, file: str) -> str:
    return tail(os.path.join(project.root, file), 4 * MEGABYTE).decode("utf-8-sig", errors="replace")


_INTRODUCTION = """\
# Supported clients

What [`agents add NAME`](clients.md) writes. A path that starts with `~` or `APP`, the system's folder for settings,
needs `--user`. The rules go into the file that the client already reads, and the one shown is made only if
there is none. "Tested" means against the real client; the others were not run.

| Client | Name | Hooks | MCP entry | Rules | Skills | Basis |
|---|---|---|---|---|---|---|"""
