"""Reading one loop's YAML strictly, with the line of everything in it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

import yaml

from waypost.base.errors import Refused, unknown
from waypost.base.files import read_text
from waypost.base.result import Result

Place = tuple[str | int, ...]
_MOST_VALUES, _DEEPEST = 5_000, 20


class Fault(Result):
    path: str
    line: int
    message: str

    def render(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"

    def has_findings(self) -> bool:
        return True


def schema_text() -> str:
    return read_text(os.path.join(os.path.dirname(__file__), "loop.schema.json"), "the schema")


class LoopFile:
    def __init__(self, path: str, text: str, *, is_known_good: bool) -> None:
        self.path = path
        self.faults: list[Fault] = []
        self.fields: dict[str, Any] = {}
        """Only what has the right shape, so that the rest can still be checked."""
        self._lines: dict[Place, int] = {}
        self._loader = yaml.SafeLoader("")
        try:
            node = yaml.compose(text, yaml.SafeLoader)
            fields = self._value(node, ()) if node else None
        except (yaml.YAMLError, ValueError, RecursionError, Refused) as error:
            line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error).split("\n")[0]
            self.faults.append(Fault(path, line, f"{getattr(error, 'problem', cause)}. Fix the YAML."))
            return
        bad = [] if is_known_good else list(self._against_schema(fields))
        if isinstance(fields, dict):
            self.fields = _without(fields, (), set(bad))

    def fault(self, place: Place, message: str) -> None:
        line = next((self._lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in self._lines), 1)
        self.faults.append(Fault(self.path, line, message))

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > _MOST_VALUES or len(place) > _DEEPEST:
            raise Refused(f"it has over {_MOST_VALUES:,} values or {_DEEPEST} levels")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(each, (*place, at)) for at, each in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            # `run: true` names the program, and `name: 404` is no number.
            is_text = place[-1:] in (("run",), ("name",), ("description",)) and node.value
            return node.value if is_text else self._loader.construct_object(node)
        fields = {}
        for key_node, value in node.value:
            key = key_node.value.lower().replace("-", "_") if isinstance(key_node.value, str) else "?"
            if key in fields:
                self.faults.append(Fault(self.path, key_node.start_mark.line + 1, f"'{key}' is there twice. Keep one."))
                continue
            self._lines[(*place, key)] = key_node.start_mark.line + 1
            fields[key] = self._value(value, (*place, key))
        return fields

    def _against_schema(self, fields: object) -> Iterator[Place]:
        from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

        for error in Draft202012Validator(json.loads(schema_text())).iter_errors(fields):
            place: Place = tuple(error.absolute_path)
            if error.validator == "additionalProperties":
                known = error.schema["properties"]
                for key in (each for each in error.instance if each not in known):
                    self.fault((*place, key), str(unknown("key", key, known)))
            elif error.validator in ("required", "dependentRequired"):
                self.fault(place, f"{error.message}.")
                yield place
            else:
                key = next((each for each in reversed(place) if isinstance(each, str)), "")
                what = "the file" if not key else f"each of '{key}'" if isinstance(place[-1], int) else f"'{key}'"
                wanted = error.schema["description"]
                self.fault(place, f"{what} must be {wanted[0].lower()}{wanted[1:]}.")
                yield place


def _without(value: Any, place: Place, bad: set[Place]) -> Any:
    """A bad item of a list becomes None, so that the others keep their places."""
    if isinstance(value, dict):
        return {key: _without(each, (*place, key), bad) for key, each in value.items() if (*place, key) not in bad}
    if isinstance(value, list):
        return [None if (*place, at) in bad else _without(each, (*place, at), bad) for at, each in enumerate(value)]
    return value
