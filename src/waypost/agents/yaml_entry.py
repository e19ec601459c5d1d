"""One entry under a top-level key of a YAML file, added and removed by span so that comments and layout stay."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

from waypost.agents.parts import Part
from waypost.base.errors import Refused


class YamlEntry(Part):
    key: str
    name: str
    """Empty for an item of a list."""
    value: Any

    @property
    def identity(self) -> object:
        return self.key, self.name or self.value

    def added_to(self, text: str) -> str:
        newline, holder = "\r\n" if "\r\n" in text else "\n", self._holder(text)
        if holder and self._ours(holder):
            return text
        entry = f"{self.name}: " * bool(self.name) + json.dumps(self.value, ensure_ascii=False)
        line = "- " * (not self.name) + entry
        if holder is None:
            added = text + newline * (text[-1:] not in ("", "\n")) + f"{self.key}:{newline}  {line}{newline}"
        else:
            start, end = holder.start_mark.index, holder.end_mark.index
            if isinstance(holder, yaml.CollectionNode) and holder.flow_style:
                added = text[: start + 1] + entry + ", " * bool(holder.value) + text[start + 1 :]
            elif isinstance(holder, yaml.CollectionNode):
                added = text[:start] + line + newline + " " * holder.start_mark.column + text[start:]
            elif holder.tag.endswith(":null"):
                rest = re.compile(r"[^\r\n]*").match(text, end)
                assert rest
                added = text[:start] + rest[0] + f"{newline}  {line}" + text[rest.end() :]
            else:
                added = f"{text[:start]}[{entry}, {text[start:end]}]{text[end:]}"
        if not ((holder := self._holder(added)) and self._ours(holder)):
            raise Refused(f"'{self.key}' has a form that Waypost cannot add to")
        return added

    def removed_from(self, text: str) -> str:
        holder = self._holder(text)
        if not (holder and (span := self._ours(holder))):
            return text
        start, end = span
        if getattr(holder, "flow_style", False):
            return text[:start] + re.sub(r"\A\s*,[ \t]*", "", text[end:])
        line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
        before = text[:line_start]
        if len(holder.value) == 1:
            before = re.sub(rf"(?m)^{self.key}:[ \t]*\r?\n\Z", "", before)
        return before + text[line_end:]

    def _holder(self, text: str) -> yaml.Node | None:
        try:
            root = yaml.compose(text, yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise Refused(
                f"line {getattr(getattr(error, 'problem_mark', None), 'line', 0) + 1} is not valid YAML"
            ) from None
        if root and not isinstance(root, yaml.MappingNode):
            raise Refused("it is not a mapping")
        return next((value for key, value in (root.value if root else ()) if key.value == self.key), None)

    def _ours(self, holder: yaml.Node) -> tuple[int, int] | None:
        pairs: list[tuple[yaml.Node, yaml.Node]] = []
        if isinstance(holder, yaml.MappingNode if self.name else yaml.SequenceNode):
            pairs = holder.value if self.name else [(each, each) for each in holder.value]
        found = (
            (key.start_mark.index, _end_of(value)) for key, value in pairs if key.value == (self.name or self.value)
        )
        return next(found, None)


def _end_of(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)
