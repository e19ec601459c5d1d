"""Editing JSON, with or without comments, while every byte outside the edit stays as it was."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from waypost.base.errors import Refused
from waypost.base.record import Record

_GAP = re.compile(r"(?:[\s\ufeff]+|//[^\n]*|/\*.*?\*/)*+", re.S)
_SCALAR = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\w.+-]+')
_PLAIN = json.JSONDecoder()
_DEEPEST = 100


class _Node(Record):
    start: int
    """Where the value begins."""
    end: int = 0
    value: Any = None
    children: list[_Node] = []
    key: str | None = None
    lead: int = 0
    """Where the entry begins: at its key, if it has one."""


def loads(text: str) -> Any:
    return _parse(text, None).value


def is_blank(text: str) -> bool:
    """It has comments at most."""
    return _skip(text, 0) == len(text)


def or_started(text: str, value: object) -> str:
    """A blank text gets this value, below its comments."""
    if not is_blank(text):
        return text
    newline, unit = _style(text)
    comments = text.rstrip()
    written = f"{json.dumps(value, indent=unit)}\n".replace("\n", newline)
    return comments + newline * bool(comments.lstrip("\ufeff")) + written


def set_member(text: str, path: Sequence[str], value: object) -> str:
    """Give the key at the end of `path` this value, making the objects on the way."""
    node, depth = _walk(text, path)
    if depth < len(path):
        for key in reversed(path[depth + 1 :]):
            value = {key: value}
        return _insert(text, node, path[depth], value)
    return text if node.value == value else text[: node.start] + _render(text, value, node.lead) + text[node.end :]


def append(text: str, path: Sequence[str], item: object) -> str:
    node, depth = _walk(text, path)
    if depth < len(path):
        return set_member(text, path, [item])
    if not isinstance(node.value, list):
        raise Refused(f"'{'.'.join(path)}' is not a list")
    return text if item in node.value else _insert(text, node, None, item)


def remove_where(text: str, path: Sequence[str], doomed: Callable[[str | None, Any], bool]) -> str:
    """Remove the entries of the container at `path` that match, and each container that this leaves empty."""
    while True:
        node, depth = _walk(text, path)
        child = next((child for child in node.children if doomed(child.key, child.value)), None)
        if depth < len(path) or child is None:
            return text
        text = _cut(text, node, child)
        if len(node.children) == 1 and path and not text[node.start + 1 : _walk(text, path)[0].end - 1].strip():
            return remove_where(text, path[:-1], lambda key, _: key == path[-1])


def _walk(text: str, path: Sequence[str]) -> tuple[_Node, int]:
    """The deepest node on the path that exists, and how deep it is."""
    node = _parse(text, path)
    for depth, key in enumerate(path):
        if not isinstance(node.value, dict):
            raise Refused(f"'{'.'.join(path[:depth]) or 'the top level'}' is not an object")
        child = next((child for child in reversed(node.children) if child.key == key), None)
        if child is None:
            return node, depth
        node = child
    return node, len(path)


def _insert(text: str, parent: _Node, key: str | None, value: object) -> str:
    newline, unit = _style(text)
    label = f"{json.dumps(key)}: " if key is not None else ""
    outer = _indent_at(text, parent.start)
    last = parent.children[-1] if parent.children else None
    if last and "\n" not in text[parent.start : parent.end]:
        return f"{text[: last.end]}, {label}{json.dumps(value)}{text[last.end :]}"
    indent = _indent_at(text, last.lead) if last else outer + unit
    entry = newline + indent + label + json.dumps(value, indent=unit).replace("\n", newline + indent)
    # After any comment that trails the last entry, so that the comment stays with it.
    at = parent.start + len(text[parent.start : parent.end - 1].rstrip())
    if last is None:
        return (
            text[:at]
            + entry
            + (text[at:] if "\n" in text[at : parent.end] else newline + outer + text[parent.end - 1 :])
        )
    if text[_skip(text, last.end)] == ",":
        return f"{text[:at]}{entry},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{entry}{text[at:]}"


def _cut(text: str, parent: _Node, child: _Node) -> str:
    start, after = len(text[: child.lead].rstrip()), _skip(text, child.end)
    rest_of_line = text[after + 1 if text[after] == "," else child.end :].partition("\n")[0]
    if rest_of_line.strip() and "\n" in text[start : child.lead]:
        start = child.lead  # the line above may end in a comment, which would swallow what follows
    if text[after] == ",":
        return text[:start] + text[child.end : after] + text[after + 1 :]
    if len(parent.children) == 1:
        inside = text[parent.start + 1 : start] + text[child.end : parent.end - 1]
        return text[: parent.start + 1] + (inside if inside.strip() else "") + text[parent.end - 1 :]
    comma = _skip(text, parent.children[-2].end)
    return text[:comma] + text[comma + 1 : start] + text[child.end :]


def _render(text: str, value: object, at: int) -> str:
    newline, unit = _style(text)
    return json.dumps(value, indent=unit).replace("\n", newline + _indent_at(text, at))


def _style(text: str) -> tuple[str, str]:
    indented = re.search(r'\n([ \t]+)"', text)
    return "\r\n" if "\r\n" in text else "\n", indented[1] if indented else "  "


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _parse(text: str, path: Sequence[str] | None) -> _Node:
    """Only the containers along the path are sure to have their children."""
    node = _value(text, _skip(text, 0), 0, path)
    if _skip(text, node.end) < len(text):
        raise _invalid(text, _skip(text, node.end))
    return node


def _value(text: str, at: int, depth: int, path: Sequence[str] | None) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[at : at + 1])
    if closer is None:
        return _scalar(text, at)
    if depth > _DEEPEST:
        raise Refused(f"it nests more than {_DEEPEST} levels deep")
    if path is None and depth <= 1:  # a failed try counts all the lines above it, so few are made
        with suppress(ValueError, RecursionError):  # many times faster, if there is no comment inside
            value, end = _PLAIN.raw_decode(text, at)
            return _Node(at, end, value, lead=at)
    node, at = _Node(at, lead=at), _skip(text, at + 1)
    while text[at : at + 1] != closer:
        lead, key = at, None
        if closer == "}":
            name = _scalar(text, at)
            colon = _skip(text, name.end)
            if not isinstance(name.value, str) or text[colon : colon + 1] != ":":
                raise _invalid(text, colon)
            key, at = name.value, _skip(text, colon + 1)
        child = _value(text, at, depth + 1, path[1:] if path and path[0] == key else None)
        child.key, child.lead, at = key, lead, _skip(text, child.end)
        node.children.append(child)
        if text[at : at + 1] == ",":
            at = _skip(text, at + 1)
        elif text[at : at + 1] != closer:
            raise _invalid(text, at)
    node.end = at + 1
    node.value = {c.key: c.value for c in node.children} if closer == "}" else [c.value for c in node.children]
    return node


def _scalar(text: str, at: int) -> _Node:
    token = _SCALAR.match(text, at)
    try:
        return _Node(at, token.end() if token else at, json.loads(token[0] if token else ""), lead=at)
    except ValueError:
        raise _invalid(text, at) from None


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _invalid(text: str, at: int) -> Refused:
    line = text.count("\n", 0, at) + 1
    return Refused(f"line {line} is not valid JSON")
