"""The settings in `.waypost/config.toml`."""

from __future__ import annotations

import json
import os

from waypost import __version__
from waypost.base.errors import Refused, unknown
from waypost.base.files import read_text, write_atomically
from waypost.base.jsonlines import as_object, object_at
from waypost.base.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATH = ".waypost/config.toml"
FORMAT = 1

DEFAULTS: dict[str, Any] = {
    "format": FORMAT,
    "journal.retention_days": 30,
    "agents.uvx": "",
    "context.auto": False,
    "context.budget": 4000,
    "verify.timeout_seconds": 30,
    "embeddings.provider": "local",
    "embeddings.model": "",
    "embeddings.url": "",
    "model.provider": "",
    "model.name": "",
    "model.url": "",
    "model.daily_tokens": 200_000,
    "stack.languages": [],
    "stack.frameworks": [],
    "stack.databases": [],
    "commands.test": "",
    "commands.lint": "",
    "commands.build": "",
    "commands.dev": "",
    "app.port": 0,
    "workflow.base": "",
    "workflow.require_plan": False,
    "team.url": "",
    "team.project": "",
    "tickets.tracker": "",
    "tickets.url": "",
    "tickets.project": "",
    "tickets.pattern": "",
    "branch.rule": "off",
    "branch.format": "{type}/{id}-{title}",
    "branch.types": ["feature", "fix", "hotfix", "chore", "docs", "refactor", "test"],
    "branch.exempt": ["main", "master", "develop", "release", "gh-pages", "dependabot", "renovate", "swarm"],
}
_CHOICES = {"branch.rule": ("off", "warn", "block")}
_STATED: dict[str, dict[str, Any]] = {}
"""By the file's text, for a server that checks it on every call."""
_TYPE_NAMES = {bool: "true or false", int: "a whole number, 0 or more", str: "text in quotes", list: "a list of texts"}


def load(project: Project) -> dict[str, Any]:
    """Every setting by its dotted key, with defaults filled in."""
    text = _text(project)
    if not text:
        return dict(DEFAULTS)
    if text not in _STATED:
        _STATED[text] = _remembered(project, text)
    return DEFAULTS | _STATED[text]


def _remembered(project: Project, text: str) -> dict[str, Any]:
    """Importing the TOML parser costs as much as the rest of a call, so its last answer is kept."""
    try:
        memo = os.path.join(project.cache, "config.json")
        known = object_at(memo, stated=dict)
        if known.get("text") != text or known.get("version") != __version__:
            known = {"text": text, "version": __version__, "stated": parse(text)}
            write_atomically(memo, json.dumps(known).encode())
    except OSError:  # a read-only checkout, or a full disk
        return parse(text)
    return as_object(known["stated"])


def parse(text: str) -> dict[str, Any]:
    import tomllib

    try:
        stated = _flatten(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise Refused(f"{PATH}: {error}. Fix the TOML.") from None
    if isinstance(stated.get("format"), int) and stated["format"] > FORMAT:
        raise Refused(f"{PATH} has format {stated['format']}, from a newer Waypost. Upgrade Waypost to use it.")
    for key, value in stated.items():
        try:
            check(key, value)
        except Refused as error:
            name = key.rpartition(".")[2]
            line = next((at for at, line in enumerate(text.lower().split("\n"), 1) if name in line.split("=")[0]), 1)
            raise Refused(f"{PATH}:{line}: {error}") from None
    return stated


def check(key: str, value: object) -> None:
    if key not in DEFAULTS:
        raise unknown("key", key, DEFAULTS)
    expected = type(DEFAULTS[key])
    mixed = isinstance(value, list) and not all(isinstance(item, str) for item in value)
    if type(value) is not expected or mixed or (isinstance(value, int) and value < 0):
        raise Refused(f"{key} must be {_TYPE_NAMES[expected]}.")
    if key in _CHOICES and str(value).lower() not in _CHOICES[key]:
        raise unknown(key, str(value), _CHOICES[key])


def updated_text(project: Project, changes: dict[str, Any]) -> str:
    """The file with these settings changed, and its comments and layout kept."""
    import tomlkit

    load(project)
    document = tomlkit.parse(_text(project) or f"format = {FORMAT}\n")
    for key, value in changes.items():
        check(key, value)
        table: Any = document
        *tables, name = key.split(".")
        for title in tables:
            table = table.setdefault(_as_spelt(table, title), tomlkit.table())
        table[_as_spelt(table, name)] = value
    return tomlkit.dumps(document)


def save(project: Project, changes: dict[str, Any]) -> None:
    from waypost.base.rewriting import rewrite
    from waypost.base.turns import turn

    with turn(project, "change of settings"):
        rewrite(project, PATH, updated_text(project, changes))


def _as_spelt(table: dict[str, Any], name: str) -> str:
    return next((key for key in table if key.lower() == name), name)


def _text(project: Project) -> str:
    path = project.confine(PATH)
    return read_text(path, PATH) if os.path.exists(path) else ""


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        name = prefix + key.lower()
        flat |= _flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat
