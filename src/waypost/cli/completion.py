"""`waypost completion`."""

from __future__ import annotations

import argparse
from typing import Any

from waypost.base.errors import unknown
from waypost.base.result import Result
from waypost.cli.services import COMMANDS, load_command
from waypost.operations.command_line import add_arguments
from waypost.operations.spec import ANYONE, Call, operation
from waypost.operations.table import families


class Script(Result):
    script: str

    def render(self) -> str:
        return self.script


@operation(callers=ANYONE, read_only=True, checks_config=False)
def completion(call: Call, shell: str) -> Result:
    """Print the script that completes Waypost's commands and options.

    Load it with `eval "$(waypost completion bash)"`, or save it where your shell keeps completions.

    Args:
        shell: bash, zsh, fish, tcsh or powershell

    Example: waypost completion zsh
    """
    import shtab

    if shell.lower() not in shtab.SUPPORTED_SHELLS:
        raise unknown("shell", shell, shtab.SUPPORTED_SHELLS)
    root = argparse.ArgumentParser("waypost")
    first_words = root.add_subparsers()
    for first, members in families(list(COMMANDS)).items():
        parser = _add(first_words, first, with_positionals=not members) if first in COMMANDS else None
        if members:
            second_words = (parser or first_words.add_parser(first, help=", ".join(members))).add_subparsers()
            for member in members:
                _add(second_words, f"{first} {member}", with_positionals=True)
    return Script(shtab.complete(root, shell.lower()))


def _add(words: Any, name: str, *, with_positionals: bool) -> Any:
    import shtab

    command = load_command(name)
    parser = words.add_parser(name.split()[-1], help=command.summary)
    parameters = [each for each in command.parameters if with_positionals or not each.positional]
    for parameter, action in zip(parameters, add_arguments(parser, parameters), strict=True):
        if parameter.key in ("file", "path", "source", "destination") or parameter.annotation == "FileText":
            vars(action)["complete"] = shtab.FILE
    return parser
