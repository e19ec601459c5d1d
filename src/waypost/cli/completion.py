"""`waypost completion`."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable
from typing import Any

from waypost.base.errors import unknown
from waypost.base.result import Result
from waypost.cli.services import COMMANDS, load_command
from waypost.operations.command_line import add_arguments
from waypost.operations.spec import ANYONE, Call, Parameter, operation
from waypost.operations.table import families

_PATHS = ("file", "path", "paths", "source", "destination", "in", "out", "tls_cert", "tls_key")


class Script(Result):
    script: str

    def render(self) -> str:
        return self.script


@operation(callers=ANYONE, read_only=True, checks_config=False)
def completion(call: Call, shell: str) -> Result:
    """Print the script that completes Waypost's commands and options.

    Save it as `~/.local/share/bash-completion/completions/waypost`, as `_waypost` in a folder of zsh's `fpath`, or as
    `~/.config/fish/completions/waypost.fish`. To try it out, run `eval "$(waypost completion bash)"`.

    Args:
        shell: bash, zsh, fish, tcsh or powershell

    Example: waypost completion zsh
    """
    import shtab

    if shell.lower() not in shtab.SUPPORTED_SHELLS:
        raise unknown("shell", shell, shtab.SUPPORTED_SHELLS)
    root = argparse.ArgumentParser("waypost")
    vars(root.add_argument("-C", metavar="FOLDER", help="run as if started there"))["complete"] = shtab.DIRECTORY
    root.add_argument("--version", action="store_true", help="print the version")
    first_words = root.add_subparsers()
    for first, members in families(list(COMMANDS)).items():
        parser = _add(first_words, first, with_positionals=not members) if first in COMMANDS else None
        if members:
            second_words = (parser or first_words.add_parser(first, help=", ".join(members))).add_subparsers()
            for member in members:
                _add(second_words, f"{first} {member}", with_positionals=True)
    # shtab tells zsh that a list of words is one word, and nothing after the second would complete.
    return Script(re.sub(r'(?m)^( *")\(\*\)::?', r"\1*:", shtab.complete(root, shell.lower())))


def _add(words: Any, name: str, *, with_positionals: bool) -> Any:
    command = load_command(name)
    parser = words.add_parser(name.split()[-1], help=command.summary)
    parameters = [each for each in command.parameters if with_positionals or not each.positional]
    for parameter, action in zip(parameters, add_arguments(parser, parameters), strict=True):
        vars(action).update(_values(name, parameter))
    return parser


def _values(command: str, parameter: Parameter) -> dict[str, Any]:
    """The attributes that tell shtab what an argument can be."""
    import shtab

    from waypost.agents.clients import CLIENTS
    from waypost.memory.claim import KINDS, LEVELS
    from waypost.memory.verdict import STATUSES
    from waypost.tickets.trackers import CHOICES

    if parameter.key in _PATHS or parameter.annotation == "FileText":
        return {"complete": shtab.FILE}
    known: dict[str, Iterable[str]] = {
        "--agent": CLIENTS,
        "--kind": KINDS,
        "--level": LEVELS,
        "--status": STATUSES,
        "agents add": CLIENTS,
        "agents remove": CLIENTS,
        "completion": shtab.SUPPORTED_SHELLS,
        "ticket connect": [tracker.name for tracker in CHOICES],
    }
    choices = known.get(command if parameter.positional else f"--{parameter.key}")
    # Without an empty list for free text, zsh shows a description where it could complete an option.
    return {"choices": list(choices)} if choices else {"complete": {"zsh": "()"}}
