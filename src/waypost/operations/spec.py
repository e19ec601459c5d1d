"""Declaring an operation. Its signature and docstring are the only description that any door has."""

from __future__ import annotations

import os

from waypost.base import config
from waypost.base.caller import Caller
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.result import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Words = str
"""Text that the command line takes as several words."""
Text = str
"""Text that the command line reads from standard input when given `-`."""
FileText = str
"""A file's content. The command line takes its path, or `-`; no other door can name a file to read."""

ANYONE = "anyone"
PERSON = "person"
PRESENT = "present"
"""A person who is there to decide, and no script."""

ONLY_LOOKING = "this was started with --read-only, so it changes nothing."

_LONGEST_ARGUMENT = 64 << 20
_TYPES: dict[str, type] = {"int": int, "float": float, "bool": bool, "Sequence[str]": list}
_TYPE_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list of texts"}


class Call(Record):
    """Who asks, and from where."""

    caller: Caller
    cwd: str
    progress: Callable[[int, int], None] | None = None
    """Told how much of some long work is done, and of how much."""
    found: Project | None = None
    only_looks: bool = False
    wants_json: bool = False
    """For a service, which prints as it goes."""

    @property
    def project(self) -> Project:
        project = self.found = self.found or Project.find(self.cwd)
        if project is None:
            raise Refused(
                "this folder is not in a git repository or a Waypost project. Run `waypost init` at its root."
            )
        return project

    def project_or_here(self) -> Project:
        return Project.find(self.cwd) or Project(os.path.realpath(self.cwd))


class Parameter(Record):
    name: str
    annotation: str
    positional: bool
    required: bool
    default: Any
    help: str

    @property
    def key(self) -> str:
        return self.name.rstrip("_")

    @property
    def type(self) -> type:
        return _TYPES.get(self.annotation, str)

    def checked(self, value: Any) -> Any:
        """Models often send one text for a list, or a number as text; both have only one reading."""
        if self.type is list and isinstance(value, str):
            value = [value]
        if self.type is int and isinstance(value, str) and value.isdecimal() and len(value) < 19:
            value = int(value)
        if self.type is float and type(value) is int:
            value = float(value)
        texts = value if isinstance(value, list) else [value] if isinstance(value, str) else []
        if type(value) is not self.type or not all(isinstance(text, str) for text in texts):
            raise Refused(f"'{self.key}' must be {_TYPE_NAMES[self.type]}.")
        if sum(map(len, texts)) > _LONGEST_ARGUMENT:
            raise Refused(f"'{self.key}' is over {_LONGEST_ARGUMENT >> 20} MB. Send less at a time.")
        storable = [text.encode(errors="replace").decode().replace("\0", " ") for text in texts]
        return storable if self.type is list else storable[0] if storable else value


class Operation:
    def __init__(
        self,
        function: Callable[..., Result],
        callers: str,
        read_only: bool,
        writes_with: tuple[str, ...],
        checks_config: bool,
        reaches_out: bool,
    ) -> None:
        self._function = function
        self._checks_config = checks_config
        self.callers = callers
        self.read_only = read_only
        self._writes_with = writes_with
        """Without any of these arguments, it only reads."""
        self.reaches_out = reaches_out
        """It goes past the repository's own files: to the network, the home folder, or what sets up a client."""
        paragraphs = [part.strip() for part in (function.__doc__ or "").split("\n\n")]
        notes = next((part.split("\n")[1:] for part in paragraphs if part.startswith("Args:")), [])
        self.summary = paragraphs[0]
        prose = [part for part in paragraphs if not part.startswith(("Args:", "Example:"))]
        self.description = " ".join(" ".join(prose).split())
        self.example = paragraphs[-1].removeprefix("Example:").strip()
        self.parameters = _parameters(function, dict(line.strip().split(": ", 1) for line in notes))

    def why_closed_to(self, call: Call) -> str:
        if self.callers != ANYONE and not call.caller.is_person:
            return "only a person may do this. Ask the user to run it at a terminal."
        if self.callers == PRESENT and not call.caller.presence:
            return "a script cannot pass a human gate. Run this at a terminal."
        return ""

    def run(self, call: Call, arguments: dict[str, Any]) -> Result:
        """The one place where authority and arguments are checked, for every door."""
        if why := self.why_closed_to(call):
            raise Refused(why)
        may_write = not arguments.keys().isdisjoint(self._writes_with) if self._writes_with else not self.read_only
        if call.only_looks and may_write:
            raise Refused(ONLY_LOOKING)
        known = {parameter.key: parameter for parameter in self.parameters}
        for key in arguments.keys() - known.keys():
            raise unknown("argument", key, known)
        given = {known[key].name: known[key].checked(value) for key, value in arguments.items() if value is not None}
        for parameter in self.parameters:
            if parameter.required and parameter.name not in given:
                raise Refused(f"'{parameter.key}' is missing. Example: {self.example}")
        if self._checks_config:
            config.load(call.project)
        try:
            return self._function(call, **given)
        except OSError as error:
            raise Refused(f"{error.filename or 'a file'}: {error.strerror}. Fix that, then try again.") from error
        except Exception as error:
            if type(error).__module__ == "apsw":  # by name, since importing it would slow every command
                from waypost.operations.mending import mended

                if mended(call.project, error):
                    return self._function(call, **given)
            raise


def operation(
    *,
    callers: str,
    read_only: bool = False,
    writes_with: tuple[str, ...] = (),
    checks_config: bool = True,
    reaches_out: bool = False,
) -> Callable[[Callable[..., Result]], Operation]:
    return lambda function: Operation(function, callers, read_only, writes_with, checks_config, reaches_out)


def _parameters(function: Callable[..., Result], notes: dict[str, str]) -> list[Parameter]:
    # Read from the code object, since importing `inspect` would double the time of a command.
    code = function.__code__
    positional = code.co_varnames[1 : code.co_argcount]
    named = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    return [
        Parameter(
            name,
            function.__annotations__[name].removesuffix(" | None"),
            name in positional,
            name not in defaults,
            defaults.get(name),
            notes[name],
        )
        for name in (*positional, *named)
    ]
