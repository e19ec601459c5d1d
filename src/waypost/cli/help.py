"""What the command line says when it is asked for help, or is given no command that exists."""

from __future__ import annotations

import shutil
from itertools import takewhile

from waypost.base.errors import Refused, unknown
from waypost.cli.services import AREAS, COMMANDS, load_command
from waypost.operations.command_line import WIDEST_HELP, help_for, wrapped
from waypost.operations.table import families

_FAMILIES = families(list(COMMANDS))
_EVERYDAY = {
    "init": "Connect this project's coding agents",
    "doctor": "Check that their hooks are installed, trusted and firing",
    "resume": "Show the unfinished task, as the last agent left it",
    "checkpoint": "Save what the files do not show, for whoever continues",
    "done": "Mark the task finished",
    "remember": "Keep a claim in git, and notice when the code makes it false",
    "recall": "Find what the team knows about a topic or a file",
    "review": "Accept or reject what agents and miners have proposed",
    "mine": "Propose memories from rule files, commits, reviews and chats",
    "search": "Find code by name, keywords, a question or an error message",
    "refs": "List where a name is defined, imported, called and used",
    "check": "Check the staged change: guardrails, secrets, memories in doubt",
    "patch": "Change text at an anchor or a symbol, so that it can be undone",
    "loop": "Take a job from spec to release, through gates that you pass",
    "docs": "Show a library's real API, at the version that you use",
    "ticket": "Read and update tickets in Jira, GitHub, Linear and others",
    "sync": "Exchange memories, pages and proposals with the team server",
    "ui": "Open the dashboard",
}
_OPENING = """\
usage: waypost [-C FOLDER] COMMAND [ARGUMENTS] [--json]

Handoff, checked memory, code search and guardrails for AI coding agents.
Start with `waypost demo`, then `waypost init` in a repository.
"""
_CLOSING = "`waypost COMMAND --help` has the arguments and an example."


def explain(words: list[str]) -> str:
    if words and words[0].startswith("-") and words[0] not in ("-h", "--help", "--json"):
        raise unknown("option", words[0], ["--help", "--json", "--version"], rest="Options go after the command.")
    names = [word for word in takewhile(lambda word: not word.startswith("-"), words) if word != "help"]
    if not names:
        return _overview()
    first, both = names[0], " ".join(names[:2])
    members = [f"{first} {second}" for second in _FAMILIES.get(first, [])]
    if both in members:
        return help_for(both, load_command(both), _width())
    if first in COMMANDS:
        own = help_for(first, load_command(first), _width())
        return "\n".join([own, "", "related commands:", *_summaries(members)]) if members else own
    if not members:
        raise _unknown_command(first)
    if names[1:]:
        raise unknown("command", both, members)
    return "\n".join([f"usage: waypost {first} COMMAND [ARGUMENTS] [--json]", "", *_summaries(members), "", _CLOSING])


def _unknown_command(word: str) -> Refused:
    if ending_so := [repr(name) for name in COMMANDS if name.endswith(f" {word.lower()}")]:
        choices = " or ".join(filter(None, [", ".join(ending_so[:-1]), ending_so[-1]]))
        return Refused(f"unknown command {word!r}. Did you mean {choices}?")
    return unknown("command", word, {*COMMANDS, *_FAMILIES}, rest="`waypost --help` lists them.")


def _overview() -> str:
    """The commands by area, with a line for each everyday one. Those set the order."""
    areas = {area: families(list(names)) for area, names in AREAS.items()}
    lines = [_OPENING]
    for area in dict.fromkeys(area for name in _EVERYDAY for area in areas if name in areas[area]):
        everyday = {name: summary for name, summary in _EVERYDAY.items() if name in areas[area]}
        rest = ", ".join(name for name in areas[area] if name not in everyday)
        lines += [area, *_listed(everyday | {"...": rest}, 12)]
    return "\n".join([*lines, "", _CLOSING])


def _summaries(names: list[str]) -> list[str]:
    return _listed({name: load_command(name).summary for name in names}, max(map(len, names)) + 2)


def _listed(commands: dict[str, str], column: int) -> list[str]:
    return [wrapped(summary, _width(), f"  {name:<{column}}") for name, summary in commands.items()]


def _width() -> int:
    return max(60, min(shutil.get_terminal_size((WIDEST_HELP, 0)).columns, WIDEST_HELP))
