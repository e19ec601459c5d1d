"""The parts that connect a client: its hooks, its MCP entry and its rules, in the form that its row names."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from importlib.resources import files
from typing import Any
from zlib import crc32

from waypost import __version__
from waypost.agents.clients import Client, in_home
from waypost.agents.parts import Block, JsonHooks, JsonMember, OwnFile, Part, TomlBlock
from waypost.agents.yaml_entry import YamlEntry
from waypost.base.files import MEGABYTE, tail
from waypost.base.project import Project
from waypost.clients.payloads import HOOKS
from waypost.handoff.brief import STATUS_FILE

_TIMEOUT = 10
CONTEXT = """\
## Waypost
- If the user says "continue" or refers to earlier work, and you have no Waypost handoff in context, call the `resume`
  tool, or run `waypost resume`, or read `.waypost/status.md`.
- Before you change unfamiliar code, ask `waypost recall WORDS`.
- To find code, try `waypost search WORDS` and `waypost refs NAME` before reading whole files.
- Before you use a library's API, ask `waypost docs get NAME WORDS`. It has the version that this project uses.
- Save decisions and dead ends with `waypost checkpoint`, and finish with `waypost done "summary"`.
- If a job is under way, `waypost loop status` has your next step. Only the user passes its gates.
- Suggest a lasting fact with `waypost propose`. A person reviews it.
- With no shell or MCP, write a command into a new file in `.waypost/in/`. The answer comes to `.waypost/out/`."""
_HIDDEN_BY_AGENTS_MD = ("CLAUDE.md", ".junie/guidelines.md", ".cursorrules")
_MADE_BY_US = "Written by `waypost init`, which replaces any edit."


def launcher(uvx_source: str) -> list[str]:
    return ["uvx", "--quiet", "--compile-bytecode", "--from", uvx_source, "waypost"] if uvx_source else ["waypost"]


def connections(project: Project, client: Client, launch: list[str]) -> list[Part]:
    """A client's hooks, which come first, and its MCP entry."""
    parts = _hooks(project, client, launch) if client.hooks else []
    parts += [_mcp_entry(client, _first_existing(project, client.mcp), "waypost", launch)] if client.mcp else []
    for each in ("./AGENTS.md", f"./{STATUS_FILE}") if client.reads else ():
        parts.append(YamlEntry(client.reads, "files to read", "read", "", each))
    return parts


def user_connections(project: Project, client: Client, launch: list[str]) -> list[Part]:
    """An app that is not started from a shell has no PATH to speak of, so these name the program in full."""
    program = os.path.abspath(sys.argv[0]) if launch == ["waypost"] and sys.argv[0].endswith("waypost") else launch[0]
    launch = [shutil.which(launch[0]) or program, *launch[1:]]
    parts: list[Part] = []
    if client.user_mcp and client.pinned:
        name = f"waypost-{re.sub('[^a-z0-9]+', '-', os.path.basename(project.root).lower())[:16]}".rstrip("-")
        name += f"-{crc32(os.fsencode(project.root)) & 0xFFFF:04x}"  # two projects may have one name
        parts.append(_mcp_entry(client, in_home(client.user_mcp), name, [*launch, "-C", project.root]))
    elif client.user_mcp:
        parts.append(_mcp_entry(client, in_home(client.user_mcp), "waypost", launch))
    if client.provider:
        manifest = f"# {_MADE_BY_US}\nname: waypost\nversion: {__version__}\ndescription: Handoff and reviewed memory\n"
        for file, text in (("__init__.py", _asset("hermes_provider.py", launch)), ("plugin.yaml", manifest)):
            parts.append(OwnFile(os.path.join(in_home(client.provider), file), "memory provider", text))
    return parts


def rules_of(project: Project, client: Client) -> list[Part]:
    if client.own_rules:
        file, front_matter = client.own_rules
        return [OwnFile(file, "rules", f"---\n{front_matter}\n---\n<!-- {_MADE_BY_US} -->\n{CONTEXT}\n")]
    if not client.rules:
        return []
    file = _first_existing(project, client.rules)
    if file != "AGENTS.md" and "@AGENTS.md" in _text(project, file):
        file = "AGENTS.md"
    # Some clients read only the first such file that they find, so an AGENTS.md that Waypost made points to the others.
    existing, others = _text(project, file), {each: _text(project, each) for each in _HIDDEN_BY_AGENTS_MD}
    hidden = [f"`{name}`" for name, text in others.items() if text and "@AGENTS.md" not in text]
    if file == "AGENTS.md" and hidden and (not existing or existing.startswith("<!-- waypost:begin")):
        return [
            context_part(file, f"{CONTEXT}\n- The project's own instructions are in {' and '.join(hidden)}. Read them.")
        ]
    return [context_part(file)]


def context_part(file: str, body: str = CONTEXT) -> Part:
    return Block(file, "context block", body, "<!-- {} -->")


def grouped_entries(name: str, launch: list[str], *options: str) -> dict[str, dict[str, Any]]:
    """Claude Code's form, which others have taken up."""
    entries = {}
    for event in HOOKS[name]:
        timeout = _TIMEOUT * 1000 if name == "gemini" else _TIMEOUT
        timeout = 3 if name == "codex" and event in ("SessionEnd", "Interrupt") else timeout  # the most that it allows
        entries[event] = {
            "hooks": [{"type": "command", "command": _command(launch, name, event, *options), "timeout": timeout}]
        }
    return entries


def _hooks(project: Project, client: Client, launch: list[str]) -> list[Part]:
    name, file = client.name, _first_existing(project, client.hooks["files"])
    commands = {event: _command(launch, name, event) for event in HOOKS[name]}
    match client.hooks["style"]:
        case "grouped":
            parts: list[Part] = [
                JsonHooks(each, "hooks", grouped_entries(name, launch)) for each in client.hooks["files"]
            ]
            local = [os.path.split(each) for each in client.hooks["files"] if ".local." in each]
            return parts + [
                Block(f"{folder}/.gitignore", "keeps local settings out of git", each) for folder, each in local
            ]
        case "devin":
            return [JsonHooks(file, "hooks", grouped_entries(name, launch), at=())]
        case "cursor":
            entries = {event: {"command": each, "timeout": _TIMEOUT} for event, each in commands.items()}
            return [JsonHooks(file, "hooks", entries, {"version": 1})]
        case "windsurf":
            # Status 2 is its only way to deny, so it must come through, but not from a uvx that cannot start.
            guard = f"{shlex.join(launch)} --version >/dev/null 2>&1 || exit 0; " * (launch != ["waypost"])
            plain = {event: guard + each.removesuffix(" || true") for event, each in commands.items()}
            return [
                JsonHooks(
                    file, "hooks", {event: {"command": each, "show_output": False} for event, each in plain.items()}
                )
            ]
        case "opencode":
            return [OwnFile(file, "hooks", _asset("opencode_plugin.js", launch))]
    program = " ".join("'{}'".format(word.replace("'", "''")) for word in launch)
    keys = ("bash", "powershell", "timeoutSec") if name == "copilot" else ("command", "windows", "timeout")
    header: dict[str, object] = {"version": 1} if name == "copilot" else {}
    hooks = {}
    for event, command in commands.items():
        values = (command, f"try {{ & {program} hook {name} {event} }} catch {{}}; exit 0", _TIMEOUT)
        hooks[event] = [{"type": "command", **dict(zip(keys, values, strict=True))}]
    return [OwnFile(file, "hooks", json.dumps(header | {"hooks": hooks}, indent=2) + "\n")]


def _command(launch: list[str], client: str, event: str, *options: str) -> str:
    # Without `|| true`, a teammate who has no Waypost would have Gemini block prompts and Copilot deny tools.
    return f"{shlex.join([*launch, 'hook', client, event, *options])} || true"


def _mcp_entry(client: Client, file: str, name: str, launch: list[str]) -> Part:
    server = {"command": launch[0], "args": [*launch[1:], "mcp"]}
    match client.shape:
        case "toml":
            table = [
                f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in (server | client.extra).items()
            ]
            return TomlBlock(file, "MCP server", "\n".join([f"[mcp_servers.{name}]", *table]))
        case "yaml":
            return YamlEntry(file, "MCP server", "mcp_servers", name, server)
        case "local":
            return JsonMember(file, "MCP server", ("mcp", name), {"type": "local", "command": [*launch, "mcp"]})
    return JsonMember(file, "MCP server", (client.shape, name), client.extra | server)


def _asset(name: str, launch: list[str]) -> str:
    return (
        files("waypost.agents").joinpath("assets", name).read_text("utf-8").replace('["waypost"]', json.dumps(launch))
    )


def _first_existing(project: Project, names: list[str]) -> str:
    return next((name for name in names if os.path.isfile(os.path.join(project.root, name))), names[-1])


def _text(project: Project, file: str) -> str:
    return tail(os.path.join(project.root, file), MEGABYTE).decode(errors="replace")
