"""The list of servers in `.waypost/proxies.toml`."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any

from waypost.base.errors import Refused, unknown
from waypost.base.files import read_text
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.rewriting import rewrite
from waypost.proxies import PATH
from waypost.proxies.entry import Entry, checked

FORMAT = 1


class Stored(Record):
    entries: dict[str, Entry] = {}
    problems: dict[str, str] = {}
    """By the server's name, or by "" for the whole file. A broken entry leaves the others working."""

    def named(self, name: str) -> Entry:
        if name in self.entries:
            return self.entries[name]
        problem = self.problems.get(name) or self.problems.get("")
        raise Refused(problem) if problem else unknown("server", name, self.entries)


def read(project: Project) -> Stored:
    try:
        return _parse(text) if (text := _text(project)) else Stored()
    except Refused as error:
        return Stored(problems={"": str(error)})


def servers_to_trust(project: Project) -> dict[str, list[str]]:
    return {entry.trusted_as: [PATH] for entry in read(project).entries.values()}


def save(project: Project, name: str, settings: dict[str, Any] | None) -> None:
    """Set these keys of a server, or with None remove it. Comments, layout and line endings are kept."""
    from waypost.base.turns import turn

    with turn(project, "change of settings"):
        rewrite(project, PATH, _updated(_text(project), name, settings))


def _updated(text: str, name: str, settings: dict[str, Any] | None) -> str:
    import tomlkit

    _parse(text)
    document = tomlkit.parse(text if text.strip() else f"format = {FORMAT}\n")
    servers = document.setdefault(_as_spelt(document, "servers"), tomlkit.table(is_super_table=True))
    if settings is None:
        servers.pop(_as_spelt(servers, name), None)
    else:
        is_inline = isinstance(servers, tomlkit.items.InlineTable)
        table = servers.setdefault(_as_spelt(servers, name), tomlkit.inline_table() if is_inline else tomlkit.table())
        for key, value in settings.items():
            if isinstance(value, dict):
                value, pairs = tomlkit.inline_table(), value
                value.update(pairs)
            table[_as_spelt(table, key)] = value
    return tomlkit.dumps(document).rstrip("\n") + "\n"


def _text(project: Project) -> str:
    return read_text(project.confine(PATH), PATH) if os.path.exists(os.path.join(project.root, PATH)) else ""


@lru_cache(maxsize=1)  # a server reads the file for every call
def _parse(text: str) -> Stored:
    import tomllib

    try:
        document = _lowered(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise Refused(f"{PATH}: {error}. Fix the TOML.") from None
    version, servers = document.pop("format", FORMAT), document.pop("servers", {})
    if isinstance(version, int) and version > FORMAT:
        raise Refused(f"{PATH} has format {version}, from a newer Waypost. Upgrade Waypost to use it.")
    for key in document:
        raise Refused(f"{PATH}: {unknown('key', key, ['format', 'servers'])}")
    if version != FORMAT or not isinstance(servers, dict) or not all(type(each) is dict for each in servers.values()):
        raise Refused(f"{PATH}: write `format = {FORMAT}`, then a table [servers.NAME] for each server.")
    stored = Stored()
    for name, stated in _lowered(servers).items():
        try:
            stored.entries[name] = checked(name, _lowered(stated))
        except Refused as error:
            stored.problems[name] = f"{PATH}, server {name[:40]!r}: {error}"
    return stored


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise Refused(f"{PATH}: two names differ only in letter case. Remove one.")
    return lowered


def _as_spelt(table: dict[str, Any], name: str) -> str:
    return next((key for key in table if key.lower() == name), name)
