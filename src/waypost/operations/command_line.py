"""An operation's parameters as command line arguments."""

from __future__ import annotations

import argparse

from waypost.base.errors import Refused, unknown
from waypost.operations.spec import ANYONE, Operation, Parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, NoReturn

WIDEST_HELP = 100
_SHORT = {"ignore_case": ["-i"], "fixed": ["-F"]}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refused(f"{message}. See `{self.prog} --help`.")


def asks_for_help(words: list[str]) -> bool:
    return not {"-h", "--help"}.isdisjoint(words[: words.index("--") if "--" in words else None])


def help_for(name: str, operation: Operation, width: int = WIDEST_HELP) -> str:
    parser = _parser(name, operation, width)
    parser.description = wrapped(
        operation.description + " Only a person may run it." * (operation.callers != ANYONE), width
    )
    parser.epilog = f"example: {operation.example}"
    return parser.format_help().rstrip()


def wrapped(text: str, width: int, first: str = "") -> str:
    """Lines that start under the end of `first`. What stands in backticks stays whole, so that it can be copied."""
    import textwrap

    joined = "`".join(part.replace(" ", "\0") if at % 2 else part for at, part in enumerate(text.split("`")))
    wrapper = textwrap.TextWrapper(width, first, " " * len(first), break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(joined).replace("\0", " ")


def _parser(name: str, operation: Operation, width: int = WIDEST_HELP) -> argparse.ArgumentParser:
    parser = _Parser(
        f"waypost {name}",
        add_help=False,
        allow_abbrev=False,
        # Given a width, argparse does not import shutil to measure the terminal.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=width, max_help_position=28),
    )
    add_arguments(parser, operation.parameters)
    return parser


def add_arguments(parser: argparse.ArgumentParser, parameters: list[Parameter]) -> list[argparse.Action]:
    actions = [_add(parser, parameter) for parameter in parameters]
    if any(parameter.name == "dry_run" for parameter in parameters):
        parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return actions


def parse(name: str, operation: Operation, words: list[str], read: Callable[[str], str]) -> dict[str, Any]:
    """`read` gives the text of a file that an argument names, or of standard input for `-`."""
    parser = _parser(name, operation)
    # Older argparse drops a second `--` too, as in `proxy add a -- npm exec -- b`. No argument can hold a NUL.
    words = ["\0" if word == "--" and at > words.index("--") else word for at, word in enumerate(words)]
    # Intermixed parsing lets options stand between words, but mishandles `--`.
    known, extra = parser.parse_known_args(words) if "--" in words else parser.parse_known_intermixed_args(words)
    if extra:
        raise _unexpected(_with_dashes(extra), name, operation, vars(known))
    arguments = vars(known)
    for parameter in operation.parameters:
        value = arguments[parameter.key] = _with_dashes(arguments[parameter.key])
        if parameter.annotation == "Words":
            arguments[parameter.key] = " ".join(value or ())
        elif (value == "-" and parameter.annotation == "Text") or (
            value is not None and parameter.annotation == "FileText"
        ):
            arguments[parameter.key] = read(value)
    return arguments


def spelt(name: str, operation: Operation, arguments: dict[str, Any]) -> str:
    """The command that would make this call."""
    import shlex

    positional, options = list[str](), list[str]()
    for parameter in operation.parameters:
        given, flag = arguments.get(parameter.key) or [], _flag(parameter.key)
        for value in given if isinstance(given, list) else [given]:
            if parameter.positional:
                positional.append(str(value))
            else:
                options += [flag] if value is True else [flag, str(value)]
    if any(word.startswith("-") for word in positional):
        return shlex.join(["waypost", *name.split(), *options, "--", *positional])
    return shlex.join(["waypost", *name.split(), *positional, *options])


def _unexpected(extra: list[str], name: str, operation: Operation, keys: Iterable[str]) -> Refused:
    positional = {parameter.key for parameter in operation.parameters if parameter.positional}
    if option := next((word for word in extra if word.startswith("-")), None):
        return unknown("option", option.partition("=")[0], [_flag(key) for key in keys if key not in positional])
    return Refused(f"{extra[0][:80]!r} is one argument too many. See `waypost {name} --help`.")


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _with_dashes(value: Any) -> Any:
    return [_with_dashes(each) for each in value] if isinstance(value, list) else "--" if value == "\0" else value


def _add(parser: argparse.ArgumentParser, parameter: Parameter) -> argparse.Action:
    options: dict[str, Any] = {"help": parameter.help}
    if parameter.annotation == "Text":
        options |= {"metavar": "TEXT", "help": f"{parameter.help}, or - for standard input"}
    elif parameter.annotation == "FileText":
        options |= {"metavar": "FILE"}
    if parameter.positional:
        options["metavar"] = parameter.key.upper()
        if parameter.annotation == "Words" or parameter.type is list:
            options["nargs"] = "+" if parameter.required else "*"
        elif not parameter.required:
            options["nargs"] = "?"
        return parser.add_argument(parameter.key, **options)
    if parameter.type is bool:
        options["action"] = "store_true"
    elif parameter.type is list:
        options |= {"action": "append", "help": f"{parameter.help} (may be repeated)"}
    elif parameter.type in (int, float):
        default = f" (default {parameter.default:g})" if parameter.default else ""
        options |= {"type": parameter.type, "metavar": "N", "help": parameter.help + default}
    return parser.add_argument(*_SHORT.get(parameter.key, ()), _flag(parameter.key), **options)
