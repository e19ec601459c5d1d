"""The list of commands."""

from __future__ import annotations

from waypost.operations.table import AREAS, families, load

DOORS = {
    "watch": "Keep the code index and status.md up to date, and answer .waypost/in/, until stopped.",
    "mcp": "Serve the Model Context Protocol on standard input and output, or on loopback: mcp --http [--port N]",
    "hook": "Take one event from a coding client: hook CLIENT EVENT < payload.json",
}
_ALONE = {"review": "Go through the proposals at a terminal, or: "}
_EVERYDAY = (
    "init", "agents", "resume", "checkpoint", "done", "search", "refs", "check",
    "patch", "loop", "mine", "docs", "remember", "recall", "review",
)  # fmt: skip


def overview(family: str = "") -> str:
    """The commands by area, with a line for each everyday one. Or the commands of one family."""
    if family in DOORS:
        return f"usage: waypost {family}\n\n{DOORS[family]}"
    lines = [f"usage: waypost {family or '[-C FOLDER] COMMAND'} [ARGUMENTS] [--json]"]
    for area, names in AREAS.items():
        if family:
            commands = {name: load(name).summary for name in names if name.split()[0] == family}
        else:
            commands = _grouped([name for name in names if name.split()[0] in _EVERYDAY])
            commands["..."] = ", ".join(each for each in families(list(names)) if each not in _EVERYDAY)
        lines += ["", area, *_listed(commands)] if commands else []
    lines += [] if family else ["", "Services", *_listed(DOORS)]
    return "\n".join([*lines, "", "`waypost COMMAND --help` has the arguments and an example."])


def _grouped(names: list[str]) -> dict[str, str]:
    return {
        name: _ALONE.get(name, "") + ", ".join(rest) or load(name).summary for name, rest in families(names).items()
    }


def _listed(commands: dict[str, str]) -> list[str]:
    width = max(14, *map(len, commands))
    return [f"  {name:<{width}}  {summary}" for name, summary in commands.items()]
