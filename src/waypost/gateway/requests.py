"""What a request's file asks for."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from waypost.base.errors import Refused, unknown
from waypost.base.record import Record
from waypost.operations.table import NAMES

_MOST_STEPS = 50
_BY_SPACED_NAME = {name.replace("-", " "): name for name in NAMES}
_KEYS = ("command", "arguments", "batch", "chain", "background")
_EXAMPLE = '{"command": "search", "arguments": {"query": "total"}}'


class Step(Record):
    command: str
    given: list[str] | dict[str, Any]
    """The words after the command, or its arguments by name."""


class Request(Record):
    steps: list[Step]
    is_a_chain: bool = False
    is_background: bool = False


def request_in(name: str, text: str) -> Request:
    """An empty file asks for what its name says."""
    text = re.sub(r"(?m)^```\w*$", "", text).strip() or name
    if text[0] in "{[":
        try:
            request = _from_json(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise Refused(f"it is not valid JSON ({str(error)[:100]}).") from None
    else:
        lines = [line for line in text.removesuffix(" &").split("\n") if line.strip() and line.lstrip()[0] != "#"]
        request = Request([_step(each) for each in lines[: _MOST_STEPS + 1]], is_background=text.endswith(" &"))
    if not 0 < len(request.steps) <= _MOST_STEPS:
        raise Refused(f"a request holds from 1 to {_MOST_STEPS} commands.")
    return request


def _from_json(stated: Any) -> Request:
    stated = _with_known_keys({"batch": stated} if isinstance(stated, list) else stated)
    forms = [key for key in ("command", "batch", "chain") if key in stated]
    if len(forms) != 1 or not isinstance(stated.get("background", False), bool):
        raise Refused(f'give one of "command", "batch" and "chain", and true or false for "background": {_EXAMPLE}')
    steps = [stated] if forms == ["command"] else stated[forms[0]]
    if not isinstance(steps, list):
        raise Refused(f'"{forms[0]}" must be a list.')
    return Request(
        [_step(each) for each in steps[: _MOST_STEPS + 1]], "chain" in stated, stated.get("background", False)
    )


def _with_known_keys(stated: dict[str, Any]) -> dict[str, Any]:
    """`operation` is the MCP tool's word for a command."""
    lowered = {key.lower().replace("operation", "command"): value for key, value in stated.items()}
    for key in lowered.keys() - set(_KEYS):
        raise Refused(f'{unknown("key", key, _KEYS)} A command\'s own go inside "arguments": {_EXAMPLE}')
    return lowered


def _step(stated: Any) -> Step:
    stated = _with_known_keys(stated) if isinstance(stated, dict) else {"command": stated}
    line, arguments = stated.get("command"), stated.get("arguments") or {}
    if not isinstance(line, str) or not isinstance(arguments, dict):
        raise Refused(f"each command is a line, or an object such as {_EXAMPLE}")
    command, words = _command_in(_words_of(line))
    if words and arguments:
        raise Refused(f'give the arguments of `{command[:40]}` either in its line or in "arguments".')
    return Step(command, arguments or words)


def _words_of(line: str) -> list[str]:
    try:
        return shlex.split(line.strip().removeprefix("waypost "))
    except ValueError:
        raise Refused(
            f"{line.strip()[:60]!r} has an unclosed quote. Put text with a ' between double quotes."
        ) from None


def _command_in(words: list[str]) -> tuple[str, list[str]]:
    """A file is rarely named with a space, so `loop-status` does for `loop status`."""
    for count in (2, 1):
        if name := _BY_SPACED_NAME.get(re.sub("[-_]", " ", " ".join(words[:count]).lower())):
            return name, words[count:]
    return "".join(words[:1]).lower(), words[1:]
