"""The tools that the server lists, derived from the operations table."""

from __future__ import annotations

import json
from typing import Any

from waypost.base.errors import Refused, unknown
from waypost.base.jsonlines import as_object
from waypost.operations.spec import ANYONE, Call, Operation
from waypost.operations.table import NAMES, families, load

LISTED = ("resume", "checkpoint", "recall", "propose", "check", "search", "symbols", "refs", "docs get")
"""Each listed tool costs context in every request, so the rest are reached through `run`."""

_BY_TOOL = {name.split()[0]: name for name in LISTED}
_IN_LOOP = ("loop start", "loop status", "loop advance", "loop cancel")
_ONLY_THROUGH_RUN = ("share", "patch", "shared")
"""Arguments that leave the machine, which a user who allowed a listed tool for good has not agreed to."""
_JSON_TYPES: dict[type, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    list: {"type": "array", "items": {"type": "string"}},
}


def definitions() -> list[dict[str, Any]]:
    listed = [definition(tool, load(name)) for tool, name in _BY_TOOL.items()]
    rest = [name for name in _open_to_agents() if name not in (*LISTED, *_IN_LOOP)]
    others = ", ".join(
        ", ".join([first] * (first in rest) + [f"{first} {'|'.join(members)}"] * bool(members))
        for first, members in families(rest).items()
    )
    properties = {
        "operation": {"type": "string", "description": "leave it out to list them all"},
        "arguments": {"type": "object", "description": "the operation's arguments"},
        "describe": {"type": "boolean", "description": "show the operation's arguments without running it"},
    }
    schema = {"type": "object", "properties": properties}
    return [
        *listed,
        _loop_tool(),
        _tool("run", f"Describe or run another Waypost operation: {others}.", schema, read_only=False),
    ]


def definition(tool: str, operation: Operation) -> dict[str, Any]:
    return _tool(tool, operation.description, _schema(operation, _ONLY_THROUGH_RUN), operation.read_only)


def answer(call: Call, tool: str, arguments: dict[str, Any]) -> str:
    """Text only: given a structured result too, some clients would show the model just that, and others both."""
    if tool in _BY_TOOL:
        for key in filter(arguments.get, _ONLY_THROUGH_RUN):
            raise Refused(f"'{key}' reaches other machines. Give it through `run`, with the operation '{tool}'.")
        return load(_BY_TOOL[tool]).run(call, arguments).render()
    if tool == "loop":
        rest = {key: value for key, value in arguments.items() if key != "action"}
        return load(f"loop {_spelt(arguments.get('action')) or 'status'}").run(call, rest).render()
    if tool != "run":
        raise unknown("tool", tool, [*_BY_TOOL, "loop", "run"])
    for key in arguments.keys() - {"operation", "arguments", "describe"}:
        raise Refused(f"`run` has no argument {key[:40]!r}. Put the operation's own arguments inside `arguments`.")
    name = _spelt(arguments.get("operation"))
    if not name:
        return "\n".join(f"{name}: {operation.summary}" for name, operation in _open_to_agents().items())
    operation = load(name)
    if arguments.get("describe"):
        return f"{operation.description}\n{json.dumps(_schema(operation))}"
    given = arguments.get("arguments")
    if given and given != "{}" and not as_object(given):
        raise Refused("'arguments' must be an object.")
    return operation.run(call, as_object(given)).render()


def may_reach_a_gate(tool: str, arguments: dict[str, Any]) -> bool:
    """Looking at the status asks nobody, unless it was to wait for the validators."""
    action = _spelt(arguments.get("action"))
    return tool == "loop" and (action == "advance" or (action in ("", "status") and bool(arguments.get("wait"))))


def _spelt(name: object) -> str:
    return " ".join(str(name or "").lower().replace("_", " ").split())


def _loop_tool() -> dict[str, Any]:
    action = {"type": "string", "enum": [name.removeprefix("loop ") for name in _IN_LOOP]}
    start, status = (_schema(load(name))["properties"] for name in _IN_LOOP[:2])
    properties = {"action": action, "name": start["name"], "title": start["title"], "wait": status["wait"]}
    description = (
        "Take a job through spec, plan, dev, validate and release; the same as `waypost loop ACTION`. "
        "Each reply names the next step. At a gate, `advance` asks the user if this client can."
    )
    return _tool("loop", description, {"type": "object", "properties": properties, "required": ["action"]}, False)


def _open_to_agents() -> dict[str, Operation]:
    return {name: load(name) for name in NAMES if load(name).callers == ANYONE}


def _schema(operation: Operation, without: tuple[str, ...] = ()) -> dict[str, Any]:
    parameters = [each for each in operation.parameters if each.key not in without]
    properties = {each.key: _JSON_TYPES[each.type] | {"description": each.help} for each in parameters}
    required = [each.key for each in parameters if each.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _tool(name: str, description: str, schema: dict[str, Any], read_only: bool) -> dict[str, Any]:
    hints = {"readOnlyHint": read_only, "destructiveHint": False, "openWorldHint": False}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}
