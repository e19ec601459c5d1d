"""The kinds of thing that Waypost adds to a client's files. Each can add itself to a text, and take itself out."""

from __future__ import annotations

import os
import re
import tomllib
from typing import Any

from waypost.agents import jsonc
from waypost.base.errors import Refused
from waypost.base.jsonlines import as_object, dig
from waypost.base.record import Record

_HOOK_COMMAND = re.compile(r"\bwaypost hook [a-z]+ [A-Za-z._]+")


class Part(Record):
    file: str
    purpose: str

    @property
    def identity(self) -> object:
        """Equal for two clients' parts that are one and the same thing in a file."""
        return type(self)

    def added_to(self, text: str) -> str:
        """A missing file is an empty text."""
        raise NotImplementedError

    def removed_from(self, text: str) -> str:
        """An empty result means that the file has no reason to exist."""
        raise NotImplementedError

    def is_in(self, text: str) -> bool:
        return self.removed_from(text) != text


class OwnFile(Part):
    content: str

    def added_to(self, text: str) -> str:
        if text.strip() and not self.is_in(text):
            raise Refused("it exists, and Waypost did not write it")
        return text if text.replace("\r\n", "\n") == self.content else self.content

    def removed_from(self, text: str) -> str:
        return "" if _HOOK_COMMAND.search(text) or "waypost init" in text else text


class Block(Part):
    """Lines between two marker comments."""

    body: str
    comment: str = "# {}"
    name: str = "waypost"

    def added_to(self, text: str) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        lines = [
            self.comment.format(f"{self.name}:begin"),
            *self.body.split("\n"),
            self.comment.format(f"{self.name}:end"),
        ]
        if span := self._span(text):
            return text[: span[0]] + newline.join(lines) + text[span[1] :]
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return text + gap + newline.join(lines) + newline

    def removed_from(self, text: str) -> str:
        span = self._span(text)
        if not span:
            return text
        before, after = text[: span[0]], text[span[1] :].removeprefix("\r").removeprefix("\n")
        return re.sub(r"(?<=\n)\r?\n\Z", "", before) + after

    def _span(self, text: str) -> tuple[int, int] | None:
        begin, end = (self.comment.format(f"{self.name}:{edge}") for edge in ("begin", "end"))
        if begin not in text and end not in text:
            return None
        if text.count(begin) != 1 or text.count(end) != 1 or text.index(end) < text.index(begin):
            raise Refused(f"its {self.name}:begin and {self.name}:end markers do not pair up")
        return text.index(begin), text.index(end) + len(end)


class TomlBlock(Block):
    def added_to(self, text: str) -> str:
        added = super().added_to(text)
        for each, fault in ((text, "is not valid TOML"), (added, "has its own waypost entry, or mcp_servers inline")):
            try:
                tomllib.loads(each.removeprefix("\ufeff"))
            except (tomllib.TOMLDecodeError, RecursionError):
                raise Refused(f"it {fault}") from None
        return added


class JsonMember(Part):
    path: tuple[str, ...]
    value: dict[str, Any]

    @property
    def identity(self) -> object:
        return self.path

    def added_to(self, text: str) -> str:
        text = jsonc.or_started(text, {})
        if not self._starts_as_ours(self._entry_in(text)):
            return text
        # Key by key, so that what the user added to the entry, such as `env`, stays.
        for key, value in self.value.items():
            text = jsonc.set_member(text, (*self.path, key), value)
        return text

    def removed_from(self, text: str) -> str:
        """An entry with anything of the user's in it stays."""
        entry = self._entry_in(text)
        if not entry or entry.keys() - self.value.keys() or not self._starts_as_ours(entry):
            return text
        return _or_nothing(text, jsonc.remove_where(text, self.path[:-1], lambda key, _: key == self.path[-1]))

    def is_in(self, text: str) -> bool:
        return bool(self._entry_in(text))

    def _entry_in(self, text: str) -> dict[str, Any]:
        return {} if jsonc.is_blank(text) else as_object(dig(jsonc.loads(text), *self.path))

    def _starts_as_ours(self, entry: dict[str, Any]) -> bool:
        """And not as the user chose, such as through `uv run`."""
        command = entry.get("command") or "waypost"
        program = str(command[0] if isinstance(command, list) else command)
        is_in_full = os.path.isabs(self.file)
        return (os.path.basename(program) if is_in_full else program) in ("waypost", "uvx")


class JsonHooks(Part):
    entries: dict[str, dict[str, Any]]
    """The entry for each event's list."""
    header: dict[str, Any] = {}
    at: tuple[str, ...] = ("hooks",)

    def added_to(self, text: str) -> str:
        text = jsonc.or_started(text, self.header)
        for event, entry in self.entries.items():
            text = self._with_only(text, event, entry)
        return text

    def _with_only(self, text: str, event: str, entry: dict[str, Any]) -> str:
        text = jsonc.append(text, (*self.at, event), entry)
        return jsonc.remove_where(text, (*self.at, event), lambda _, old: old != entry and _is_ours(old))

    def removed_from(self, text: str) -> str:
        removed = text
        for event in () if jsonc.is_blank(text) else self.entries:
            removed = jsonc.remove_where(removed, (*self.at, event), lambda _, entry: _is_ours(entry))
        return (
            ""
            if removed != text and self.header and jsonc.loads(removed) == self.header
            else _or_nothing(text, removed)
        )


def _is_ours(entry: object) -> bool:
    """A group in which the user also put a hook of their own is theirs."""
    if isinstance(entry, dict) and isinstance(group := entry.get("hooks"), list):
        return bool(group) and all(map(_is_ours, group))
    return isinstance(entry, dict) and _HOOK_COMMAND.search(str(entry.get("command"))) is not None


def _or_nothing(text: str, removed: str) -> str:
    return "" if removed != text and removed.strip() == "{}" else removed
