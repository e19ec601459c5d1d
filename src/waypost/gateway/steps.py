"""Running one command of a request."""

from __future__ import annotations

import json
import re
from typing import Any

from waypost.base.errors import Refused, unknown
from waypost.base.record import plain
from waypost.gateway import answers
from waypost.gateway.requests import Step
from waypost.operations.command_line import asks_for_help, help_for, parse
from waypost.operations.spec import ANYONE, Call, Operation
from waypost.operations.table import NAMES, load

Outcome = dict[str, Any]
"""`command`, `ok` and `text`, and the `result` if it is ok."""

_REFERENCE = re.compile(r"\$prev\b((?:\.\w+)*)")
_OWN = """\
result NAME: Fetch the answer of an earlier request.
A request is a file with a command on each line. `COMMAND --help` has its arguments."""


def outcome_of(call: Call, step: Step, previous: Outcome | None) -> Outcome:
    """With a `previous` outcome, `$prev` stands for it."""
    try:
        text, result = _run(call, step.command, _filled(step.given, previous) if previous else step.given)
    except Refused as error:
        return {"command": step.command, "ok": False, "text": f"Refused: {error}"}
    return {"command": step.command, "ok": True, "text": text, "result": result}


def _run(call: Call, command: str, given: list[str] | dict[str, Any]) -> tuple[str, Any]:
    if command == "help":
        listed = [f"{name}: {load(name).summary}" for name in NAMES if _is_open(load(name))]
        return "\n".join([*listed, _OWN]), None
    if command == "result":
        name = answers.name_of(" ".join(given) if isinstance(given, list) else str(given.get("name", "")))
        if not (answer := answers.stored(call.project, name)):
            raise Refused(f"no request was named {name[:60]!r}. Give its file's name.")
        return answer.text, plain(answer)
    if command not in NAMES:
        raise Refused(re.sub("Choose from.*", "`help` lists them.", str(unknown("command", command, NAMES))))
    operation = load(command)
    if operation.callers == ANYONE and operation.reaches_out:
        raise Refused(f"`{command}` goes beyond the repository's files, so a file cannot ask for it. Ask the user.")
    if isinstance(given, list):
        if asks_for_help(given):
            return help_for(command, operation), None
        given = parse(command, operation, given, _no_file)
        given = {key: value for key, value in given.items() if key not in ("json", "yes")}
    result = operation.run(call, given)
    return result.render(), plain(result)


def _is_open(operation: Operation) -> bool:
    return operation.callers == ANYONE and not operation.reaches_out


def _no_file(name: str) -> str:
    raise Refused(f"a request cannot name an input such as {name[:60]!r}. Give the text itself, in JSON.")


def _filled(value: Any, previous: Outcome, depth: int = 0) -> Any:
    """A line is split first, so what comes in stays one word."""
    if isinstance(value, str):
        return _REFERENCE.sub(lambda found: _looked_up(previous, found[1]), value)
    if isinstance(value, list) and depth < 2:
        return [_filled(each, previous, depth + 1) for each in value]
    if isinstance(value, dict) and not depth:
        return {key: _filled(each, previous, depth + 1) for key, each in value.items()}
    return value


def _looked_up(previous: Outcome, path: str) -> str:
    value = previous["result"] if path else previous["text"]
    for key in path.split(".")[1:]:
        parts = {str(at): each for at, each in enumerate(value)} if isinstance(value, list) else value
        if not isinstance(parts, dict) or key not in parts:
            there = ", ".join([*parts][:20]) if isinstance(parts, dict) else ""
            raise Refused(f"$prev{path[:80]} is not in the result before: it has {there or 'nothing'} at {key[:40]!r}.")
        value = parts[key]
    return value if isinstance(value, str) else json.dumps(value)
