"""The command reference, made from the operations: `python -m waypost.cli.reference > docs/commands.md`."""

from waypost.cli.services import AREAS, load_command
from waypost.operations.spec import ANYONE, Parameter

_OPENING = """\
# Commands

<!-- Made by `python -m waypost.cli.reference`. Edit the operations' docstrings, not this file. -->

Every command works from any subfolder and takes `--json`. Lists come as `{"results": [...], "omitted": N}`.
A command that has `--dry-run` shows its changes and asks first when run at a terminal; `--yes` skips that.

| Exit status | Meaning |
|---|---|
| 0 | Done. Hooks always exit with 0. |
| 1 | Findings, such as a problem from `doctor` or a file that `init` had to skip. |
| 2 | Bad input, or refused. One line says what to do. |
| 3 | A bug in Waypost. The message has the log's path. |
"""


def reference() -> str:
    lines = [_OPENING]
    for area, names in AREAS.items():
        lines += [f"## {area}", ""]
        for name in names:
            operation = load_command(name)
            only = " Only a person may run it." if operation.callers != ANYONE else ""
            lines += [f"### {name}", "", operation.description + only, "", "```sh", operation.example, "```", ""]
            lines += [*map(_described, operation.parameters), ""] if operation.parameters else []
    return "\n".join(lines)


def _described(parameter: Parameter) -> str:
    spelt = parameter.key.upper() if parameter.positional else f"--{parameter.key.replace('_', '-')}"
    return f"- `{spelt}`{' (repeatable)' if parameter.type is list else ''}: {parameter.help}"


if __name__ == "__main__":
    print(reference(), end="")
