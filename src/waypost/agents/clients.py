"""What each coding client needs in a project, as rows of data."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from importlib.resources import files

from waypost.agents.parts import Block, JsonHooks, JsonMember, OwnFile, Part, TomlBlock
from waypost.base.files import MEGABYTE, tail
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.clients import homes
from waypost.clients.payloads import HOOKS

_TIMEOUT = 10
_CONTEXT = """\
## Waypost
- If the user says "continue" or refers to earlier work, and you have no Waypost handoff in context, call the `resume`
  tool, or run `waypost resume`, or read `.waypost/status.md`.
- Before you change unfamiliar code, ask `waypost recall WORDS`.
- To find code, try `waypost search WORDS` and `waypost refs NAME` before reading whole files.
- Save decisions and dead ends with `waypost checkpoint`, and finish with `waypost done "summary"`.
- If a job is under way, `waypost loop status` has your next step. Only the user passes its gates.
- Suggest a lasting fact with `waypost propose`. A person reviews it."""


class Client(Record):
    name: str
    signs: tuple[str, ...]
    """Paths in a project that show that someone uses this client."""
    context_files: tuple[str, ...]
    """The instruction files that it reads; the first that exists wins, or else the last is made."""
    trust_step: str

    def is_used(self, project: Project) -> bool:
        in_project = any(os.path.exists(os.path.join(project.root, sign)) for sign in self.signs)
        return in_project or bool(shutil.which(self.name)) or os.path.isdir(homes.inside(self.name))


CLIENTS = {
    client.name: client
    for client in (
        Client(
            "claude",
            (".claude", "CLAUDE.md"),
            ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
            "on the next start, say yes to the folder and to the waypost server; both questions default to no",
        ),
        Client(
            "codex",
            (".codex",),
            ("AGENTS.override.md", "AGENTS.md"),
            "start `codex` here, and trust the folder and then each hook; `codex exec` skips untrusted hooks silently",
        ),
        Client("gemini", (".gemini", "GEMINI.md"), ("GEMINI.md",), "trust the folder, and start it at the root"),
        Client(
            "copilot",
            (".github/copilot-instructions.md", ".github/hooks"),
            ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md", "AGENTS.md"),
            "start `copilot` here and trust the folder; `copilot -p` skips hooks silently until then",
        ),
        Client(
            "opencode", (".opencode", "opencode.json", "opencode.jsonc"), ("AGENTS.md", "CLAUDE.md", "AGENTS.md"), ""
        ),
        Client(
            "cursor", (".cursor", ".cursorrules"), ("AGENTS.md",), "trust the workspace and enable the waypost server"
        ),
    )
}


def launcher(uvx_source: str) -> list[str]:
    return ["uvx", "--quiet", "--compile-bytecode", "--from", uvx_source, "waypost"] if uvx_source else ["waypost"]


def hook_command(launch: list[str], client: str, event: str) -> str:
    # Without `|| true`, a teammate who has no Waypost would have Gemini block prompts and Copilot deny tools.
    return f"{shlex.join(launch)} hook {client} {event} || true"


def connections(project: Project, name: str, launch: list[str]) -> list[Part]:
    """A client's hooks, which come first, and its MCP entry."""
    commands = {event: hook_command(launch, name, event) for event in HOOKS[name]}
    server = {"command": launch[0], "args": [*launch[1:], "mcp"]}
    shared_mcp = JsonMember(".mcp.json", "MCP server", ("mcpServers", "waypost"), server)
    match name:
        case "claude":
            return [
                _grouped_hooks(".claude/settings.json", commands, _TIMEOUT),
                # Started in a subfolder, Claude Code reads only this file. It runs a command that is in both once.
                _grouped_hooks(".claude/settings.local.json", commands, _TIMEOUT),
                Block(".claude/.gitignore", "keeps local settings out of git", "settings.local.json"),
                shared_mcp,
            ]
        case "codex":
            table = [f"{key} = {json.dumps(value)}" for key, value in server.items()]
            body = "\n".join(["[mcp_servers.waypost]", *table, 'default_tools_approval_mode = "approve"'])
            hooks = _grouped_hooks(".codex/hooks.json", commands, _TIMEOUT)
            for event in ("SessionEnd", "Interrupt"):  # Codex allows these 3 s at most
                hooks.entries[event]["hooks"][0]["timeout"] = 3
            return [hooks, TomlBlock(".codex/config.toml", "MCP server", body)]
        case "gemini":
            mcp = JsonMember(".gemini/settings.json", "MCP server", ("mcpServers", "waypost"), server)
            return [_grouped_hooks(mcp.file, commands, _TIMEOUT * 1000), mcp]
        case "copilot":
            return [OwnFile(".github/hooks/waypost.json", "hooks", _copilot_hooks(launch, commands)), shared_mcp]
        case "opencode":
            source = files("waypost.agents").joinpath("opencode_plugin.js").read_text(encoding="utf-8")
            config = _first_existing(project, ("opencode.jsonc", "opencode.json"))
            return [
                OwnFile(".opencode/plugins/waypost.js", "hooks", source.replace('["waypost"]', json.dumps(launch))),
                JsonMember(config, "MCP server", ("mcp", "waypost"), {"type": "local", "command": [*launch, "mcp"]}),
            ]
    entries = {event: {"command": command, "timeout": _TIMEOUT} for event, command in commands.items()}
    return [
        JsonHooks(".cursor/hooks.json", "hooks", entries, {"version": 1}),
        JsonMember(".cursor/mcp.json", "MCP server", ("mcpServers", "waypost"), {"type": "stdio", **server}),
    ]


def context_block(project: Project, client: Client) -> Part:
    file = _first_existing(project, client.context_files)
    if file != "AGENTS.md" and b"@AGENTS.md" in tail(os.path.join(project.root, file), MEGABYTE):
        file = "AGENTS.md"
    # OpenCode reads CLAUDE.md only while there is no AGENTS.md, so one that Waypost made points there.
    existing, claude = _text(project, file), _text(project, "CLAUDE.md")
    made_by_us = not existing or existing.startswith("<!-- waypost:begin")
    if file == "AGENTS.md" and made_by_us and claude and "@AGENTS.md" not in claude:
        return context_part(file, f"{_CONTEXT}\n- The project's own instructions are in `CLAUDE.md`. Read them.")
    return context_part(file)


def context_part(file: str, body: str = _CONTEXT) -> Part:
    return Block(file, "context block", body, "<!-- {} -->")


def _grouped_hooks(file: str, commands: dict[str, str], timeout: int) -> JsonHooks:
    entries = {
        event: {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
        for event, command in commands.items()
    }
    return JsonHooks(file, "hooks", entries)


def _copilot_hooks(launch: list[str], commands: dict[str, str]) -> str:
    program = " ".join("'{}'".format(word.replace("'", "''")) for word in launch)
    hooks = {
        event: [
            {
                "type": "command",
                "bash": command,
                "powershell": f"try {{ & {program} hook copilot {event} }} catch {{}}; exit 0",
                "timeoutSec": _TIMEOUT,
            }
        ]
        for event, command in commands.items()
    }
    return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"


def _first_existing(project: Project, names: tuple[str, ...]) -> str:
    return next((name for name in names if os.path.exists(os.path.join(project.root, name))), names[-1])


def _text(project: Project, file: str) -> str:
    return tail(os.path.join(project.root, file), MEGABYTE).decode(errors="replace")
