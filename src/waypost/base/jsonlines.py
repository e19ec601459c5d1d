"""Reading JSON that another program wrote, and may still be writing."""

from __future__ import annotations

import json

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
