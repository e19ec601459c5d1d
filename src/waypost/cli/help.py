"""The list of commands."""

from __future__ import annotations

from waypost.cli.services import AREAS, load_command
from waypost.operations.table import families

_EVERYDAY = (
    "init", "agents", "resume", "checkpoint", "done", "search", "refs", "check", "patch",
    "loop", "mine", "docs", "remember", "recall", "review", "ticket", "login", "sync", "ui",
)  # fmt: skip
_CLOSING = "`waypost COMMAND --help` has the arguments and an example."


def overview() -> str:
    """The commands by area, with a line for each everyday one."""
    lines = ["usage: waypost [-C FOLDER] COMMAND [ARGUMENTS] [--json]", ""]
    for area, names in AREAS.items():
        found = families(list(names))
        rest = ", ".join(name for name in found if name not in _EVERYDAY)
        everyday = {name: ", ".join(found[name]) or load_command(name).summary for name in found if name in _EVERYDAY}
        if "review" in everyday:
            everyday["review"] = f"Go through the proposals at a terminal, or: {everyday['review']}"
        lines += [area, *_listed(everyday | ({"...": rest} if rest else {}), 12)]
    return "\n".join([*lines, "", _CLOSING])


def family_help(names: list[str]) -> str:
    summaries = {name: load_command(name).summary for name in names}
    usage = f"usage: waypost {names[0].split()[0]} COMMAND [ARGUMENTS] [--json]"
    return "\n".join([usage, "", *_listed(summaries, max(map(len, names)) + 2), "", _CLOSING])


def _listed(commands: dict[str, str], width: int) -> list[str]:
    return [f"  {name:<{width}}{summary}" for name, summary in commands.items()]
