"""Showing and changing settings."""

from __future__ import annotations

import json
from typing import Any

from waypost.base import config
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.redact import holds_secret
from waypost.base.result import Listing, Result


class Setting(Result):
    key: str
    value: Any

    def render(self) -> str:
        return f"{self.key} = {json.dumps(self.value, ensure_ascii=False)}"


def show_or_set(project: Project, key: str | None, typed: str | None) -> Result:
    if key is None:
        return Listing([Setting(key, value) for key, value in config.load(project).items()])
    key = key.lower()
    if key not in config.DEFAULTS:
        raise unknown("key", key, config.DEFAULTS)
    if typed is not None:
        if key == "format" or holds_secret(typed):
            raise Refused(f"{key} cannot be set to that: the file is committed, and its format is Waypost's to set.")
        config.save(project, {key: _value(key, typed)})
    return Setting(key, config.load(project)[key])


def redetect(project: Project) -> Result:
    """The stack follows the manifests. A command or port that is already set may be the user's own, so it stays."""
    from waypost.agents.stack import detect

    current = config.load(project)
    found, warnings = detect(project)
    changes: dict[str, Any] = {key: [] for key, value in current.items() if key.startswith("stack.") and value}
    for key, value in found.items():
        if key.startswith("stack.") or not current[key]:
            changes[key] = value
        elif current[key] != value:
            warnings.append(f"{key} stays {current[key]!r}; the manifests suggest {value!r}")
    config.save(project, changes)
    return Listing([Setting(key, value) for key, value in config.load(project).items() if key in found], 0, warnings)


def choose_ollama(project: Project, model: str) -> Result:
    from waypost.capture.models import set_up_ollama

    return Listing([Setting(key, value) for key, value in set_up_ollama(project, model).items() if value])


def _value(key: str, typed: str) -> object:
    default = config.DEFAULTS[key]
    if isinstance(default, list):
        return [item.strip() for item in typed.split(",") if item.strip()]
    if isinstance(default, bool):
        return {"true": True, "false": False}.get(typed.lower(), typed)
    return int(typed) if isinstance(default, int) and typed.isdecimal() and len(typed) < 10 else typed
