"""The files of Waypost's own repository that are made from the clients' rows: `python -m waypost.agents.generated`."""

from __future__ import annotations

import json
from pathlib import Path

from waypost import __version__
from waypost.agents.connections import CONTEXT, grouped_entries
from waypost.agents.roster import table

_ABOUT = {
    "name": "waypost",
    "version": __version__,
    "description": "Handoff, checked memory, code search and guardrails for AI coding agents",
}
_SERVERS = {"mcpServers": {"waypost": {"command": "waypost", "args": ["mcp"]}}}
_SKILL = (
    "---\nname: waypost\ndescription: Use when the user says continue, or before you change unfamiliar code.\n---\n"
)


def generated_files() -> dict[str, str]:
    """Claude Code and Gemini CLI both look for `hooks/hooks.json`, and Gemini only at a repository's root."""
    author = {"author": {"name": "Waypost"}, "license": "Apache-2.0"}
    on_codex = {"mcpServers": "./.mcp.json", "hooks": "./hooks.json", "skills": "./skills/"}
    in_codex_catalogue = {
        "source": {"source": "local", "path": "./plugins/codex"},
        "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
        "category": "Productivity",
    }
    package = {"registryType": "pypi", "identifier": "waypost", "version": __version__, "transport": {"type": "stdio"}}
    manifests: dict[str, object] = {
        ".claude-plugin/marketplace.json": {
            "name": "waypost",
            "description": _ABOUT["description"],
            "owner": author["author"],
            "plugins": [{"name": "waypost", "source": "./plugins/claude"}],
        },
        "plugins/claude/.claude-plugin/plugin.json": {**_ABOUT, **author},
        "plugins/claude/.mcp.json": _SERVERS,
        "plugins/claude/hooks/hooks.json": _hooks("claude"),
        ".agents/plugins/marketplace.json": {"name": "waypost", "plugins": [{"name": "waypost", **in_codex_catalogue}]},
        "plugins/codex/.codex-plugin/plugin.json": {**_ABOUT, **author, **on_codex},
        "plugins/codex/.mcp.json": _SERVERS,
        "plugins/codex/hooks.json": _hooks("codex"),
        "gemini-extension.json": {**_ABOUT, **_SERVERS, "contextFileName": "plugins/gemini/context.md"},
        "hooks/hooks.json": _hooks("gemini"),
        "server.json": {
            "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
            **_ABOUT,
            "name": "com.example/waypost",
            "packages": [{**package, "packageArguments": [{"type": "positional", "value": "mcp"}]}],
        },
    }
    texts = {f"plugins/{client}/skills/waypost/SKILL.md": f"{_SKILL}{CONTEXT}\n" for client in ("claude", "codex")}
    texts |= {"plugins/gemini/context.md": f"{CONTEXT}\n", "docs/supported.md": table()}
    return {path: json.dumps(each, indent=2) + "\n" for path, each in manifests.items()} | texts


def _hooks(client: str) -> object:
    return {"hooks": {event: [entry] for event, entry in grouped_entries(client, ["waypost"], "--plugin").items()}}


if __name__ == "__main__":
    for name, text in generated_files().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
