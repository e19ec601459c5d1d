"""Whether each client has been told to trust this project, read from the client's own settings."""

from __future__ import annotations

import os
import re
import tomllib
from typing import Any

from waypost.agents import jsonc
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, read_text
from waypost.base.jsonlines import as_object, dig
from waypost.base.project import Project
from waypost.clients import homes
from waypost.clients.payloads import HOOKS


def missing_trust(project: Project, client: str) -> str | None:
    """What is not trusted yet: empty if nothing, None if the client keeps that where it cannot be read."""
    match client:
        case "claude":
            folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
            projects = as_object(_settings(os.path.join(folder, ".claude.json")).get("projects"))
            return _folder(project, [path for path, entry in projects.items() if dig(entry, "hasTrustDialogAccepted")])
        case "codex":
            return _codex(project)
        case "gemini":
            verdicts = _settings(homes.inside(client, "trustedFolders.json"))
            parents = [os.path.dirname(path) for path, verdict in verdicts.items() if verdict == "TRUST_PARENT"]
            return _folder(project, parents + [path for path, verdict in verdicts.items() if verdict == "TRUST_FOLDER"])
        case "copilot":
            return _folder(
                project, list(map(str, _settings(homes.inside(client, "config.json")).get("trustedFolders", [])))
            )
    return "" if client == "opencode" else None


def _codex(project: Project) -> str:
    settings = _settings(homes.inside("codex", "config.toml"))
    projects = as_object(settings.get("projects"))
    trusted = [path for path, entry in projects.items() if dig(entry, "trust_level") == "trusted"]
    states = [key for key, state in as_object(dig(settings, "hooks", "state")).items() if dig(state, "trusted_hash")]
    file = os.path.join(project.root, ".codex", "hooks.json")
    untrusted = [
        event
        for event in HOOKS["codex"]
        if not any(key.startswith(f"{file}:{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:") for key in states)
    ]
    return _folder(project, trusted) or (f"the hooks {', '.join(untrusted)}" if untrusted else "")


def _folder(project: Project, trusted: list[str]) -> str:
    inside = os.path.join(project.root, "")
    return "" if any(inside.startswith(os.path.join(os.path.realpath(path), "")) for path in trusted) else "the folder"


def _settings(path: str) -> dict[str, Any]:
    try:
        text = read_text(path, path, 64 * MEGABYTE)
        return tomllib.loads(text) if path.endswith(".toml") else as_object(text) or as_object(jsonc.loads(text))
    except (Refused, tomllib.TOMLDecodeError):
        return {}
