"""What a person has to trust before a loop's validators may run."""

from __future__ import annotations

from hashlib import sha256

from waypost.base.project import Project
from waypost.base.trust import is_trusted
from waypost.jobs.job import Loop, Validator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

TESTS = "tests-pass"


def to_trust(validator: Validator) -> str:
    """Empty for one that is built in."""
    if validator.file:
        return f"# run {validator.file} with sha256 {sha256(validator.source.encode(errors='replace')).hexdigest()}"
    return validator.command


def users_by_command(loops: Iterable[Loop]) -> dict[str, list[str]]:
    users: dict[str, dict[str, None]] = {}
    for loop in loops:
        for validator in loop.validators:
            users.setdefault(to_trust(validator), {})[f"validator {validator.name}"] = None
    return {command: list(names) for command, names in users.items() if command}


def untrusted(project: Project, loops: Iterable[Loop]) -> list[str]:
    """The validators' names."""
    found = (each for loop in loops for each in loop.validators if to_trust(each))
    return list(dict.fromkeys(each.name for each in found if not is_trusted(project, to_trust(each))))
