"""Reading JSON that another process wrote, and may still be writing."""

from __future__ import annotations

import json

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


def objects_in(lines: Iterable[bytes | str]) -> Iterator[dict[str, Any]]:
    """The object on each line. A half-written line is skipped."""
    for line in lines:
        try:
            parsed = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(parsed, dict):
            yield parsed


def object_at(path: str, *, newest: int = 0, **shape: type | tuple[type, ...]) -> dict[str, Any]:
    """The object that Waypost stored in a file. Empty if that is missing, torn, or lacks a key of the given type.

    With `newest`, a later format than that is refused.
    """
    found = next(objects_in([tail(path, 64 * MEGABYTE)]), {})
    if newest and isinstance(version := found.get("format"), int) and version > newest:
        raise Refused(f"{path} has format {version}, from a newer Waypost. Upgrade Waypost to use it.")
    return found if all(isinstance(found.get(key), kind) for key, kind in shape.items()) else {}


def as_object(value: object) -> dict[str, Any]:
    """An object, also when it arrives as JSON inside a string. Empty for anything else."""
    if isinstance(value, str):
        return next(objects_in([value]), {})
    return value if isinstance(value, dict) else {}


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def first(source: dict[str, Any], *keys: str) -> Any:
    """The value of the first key that has one."""
    return next((source[key] for key in keys if source.get(key) is not None), None)


def text_at(source: dict[str, Any], *keys: str) -> str:
    return next((source[key] for key in keys if isinstance(source.get(key), str)), "")
