"""`proxy add`, `list` and `remove`."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

from waypost.base.budget import first_few
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.redact import printable, secret_in
from waypost.base.result import Listing, Result
from waypost.base.trust import distrust, is_trusted, trust
from waypost.proxies import PATH, SEPARATOR, stored
from waypost.proxies.catalog import forget_tools, known_tools
from waypost.proxies.entry import DEFAULT_TIMEOUT, Entry, checked

_MOST_SHOWN = 8


class Proxied(Result):
    name: str
    target: str
    variables: list[str]
    timeout: int
    trusted: bool
    tools: list[str] | None
    """None until it has run."""
    problem: str = ""

    def render(self) -> str:
        lines = [f"{self.name}: {self.target}", *[f"gets {', '.join(self.variables)}"] * bool(self.variables)]
        if not self.trusted:
            lines.append("not trusted on this machine; see `waypost trust`")
        elif self.problem or self.tools is None:
            lines.append(self.problem or "not started yet")
        else:
            lines.append(f"tools: {printable(first_few(self.tools, _MOST_SHOWN)) or 'none'}")
        return "\n  ".join(lines)

    def has_findings(self) -> bool:
        return bool(self.problem)


class Changed(Result):
    name: str
    change: str
    server: Proxied | None = None
    warnings: list[str] = []

    def render(self) -> str:
        lines = [self.server.render()] if self.server else []
        if self.change == "unchanged":
            lines.append(f"'{self.name}' was already in {PATH}.")
        else:
            lines.append(f"{self.change.title()} '{self.name}'. Commit {PATH}, and restart your coding client.")
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])


def add(
    project: Project,
    name: str,
    server: Sequence[str],
    env: Sequence[str],
    bearer: str,
    headers: Sequence[str],
    timeout: int,
) -> Changed:
    """It is started first, so that a mistyped command is never stored."""
    settings = _target(project, list(server)) | {"env": list(env), "bearer": bearer, "headers": _by_header(headers)}
    settings = {key: value for key, value in (settings | {"timeout": timeout}).items() if value}
    entry, before = checked(name.lower(), settings), stored.read(project)
    if secret := secret_in(" ".join([*server, *entry.variables])):
        raise Refused(f"{PATH} is committed, and this holds a secret ({secret}). Pass it in a variable.")
    old = before.named(entry.name) if {"", entry.name} & {*before.entries, *before.problems} else None
    if old and old.trusted_as != entry.trusted_as:
        raise Refused(f"'{entry.name}' is already another server. Run `waypost proxy remove {entry.name}` first.")
    entry.timeout = timeout or (old.timeout if old else DEFAULT_TIMEOUT)
    was_trusted = is_trusted(project, entry.trusted_as)
    trust(project, entry.trusted_as)
    try:
        _fetch_tools(project, entry)
    except BaseException:
        if not was_trusted:
            distrust(project, entry.trusted_as)
        raise
    if entry != old:
        stored.save(project, entry.name, settings)
    local = [f"{word} may not exist on a teammate's machine." for word in entry.command if os.path.isabs(word)]
    change = "unchanged" if entry == old else "updated" if old else "added"
    return Changed(entry.name, change, _described(project, entry), local)


def listing(project: Project, *, refresh: bool) -> Listing:
    found = stored.read(project)
    if "" in found.problems:
        raise Refused(found.problems[""])
    servers = [
        _described(project, entry, _refresh(project, entry) if refresh else "") for entry in found.entries.values()
    ]
    return Listing(servers, warnings=list(found.problems.values()))


def remove(project: Project, name: str) -> Changed:
    found, name = stored.read(project), name.lower()
    entry = None if name and name in found.problems else found.named(name)
    stored.save(project, name, None)
    if entry:
        distrust(project, entry.trusted_as)
        forget_tools(project, entry)
    return Changed(name, "removed")


def _refresh(project: Project, entry: Entry) -> str:
    try:
        if is_trusted(project, entry.trusted_as):
            _fetch_tools(project, entry)
    except Refused as error:
        return str(error)
    return ""


def _fetch_tools(project: Project, entry: Entry) -> None:
    """The SDK takes most of a second to import, which a mistyped option should not wait for."""
    from waypost.proxies.link import fetch_tools

    fetch_tools(project, entry)


def _described(project: Project, entry: Entry, problem: str = "") -> Proxied:
    trusted = is_trusted(project, entry.trusted_as)
    tools = known_tools(project, entry) if trusted else None
    names = None if tools is None else [entry.name + SEPARATOR + tool["name"] for tool in tools]
    return Proxied(entry.name, entry.target, entry.variables, entry.timeout, trusted, names, problem)


def _target(project: Project, words: list[str]) -> dict[str, Any]:
    if len(words) != 1:
        return {"command": words}
    if re.match(r"\w+://", words[0]):
        return {"url": words[0]}
    line = words[0].replace("\\", "\\\\") if os.sep == "\\" else words[0]
    try:  # the whole command in one pair of quotes
        return {"command": words if os.path.exists(os.path.join(project.root, words[0])) else shlex.split(line)}
    except ValueError:
        raise Refused("the command has an unclosed quote. Give its words after --.") from None


def _by_header(headers: Sequence[str]) -> dict[str, str]:
    if not all("=" in header for header in headers):
        raise Refused("give a header as NAME=VARIABLE, such as X-Api-Key=DOCS_KEY.")
    return dict(header.split("=", 1) for header in headers)
