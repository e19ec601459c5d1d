"""A definition in a file, and what can be told from a file's list of them."""

from __future__ import annotations

from waypost.base.budget import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

CALLABLE = frozenset({"function", "method"})
VALUES = frozenset({"variable", "constant", "macro", "prototype", "property"})
"""Kinds that are mostly one line long, and so get no chunk of their own."""

_LONGEST_SIGNATURE = 200
MOST_SIGNATURE_LINES = 12


class Definition:
    """Lines count from 1. It is not a `Record`, because a large tree has millions."""

    __slots__ = ("depth", "first", "kind", "last", "line", "name", "owner")

    def __init__(self, name: str, kind: str, owner: str, depth: int, first: int, line: int, last: int) -> None:
        self.name = name
        self.kind = kind
        self.owner = owner
        """The dotted names of what holds it."""
        self.depth = depth
        self.first = first
        """Where its comments and decorators begin."""
        self.line = line
        """Where its name stands."""
        self.last = last

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_member(self) -> bool:
        return self.kind == "method" or (bool(self.owner) and self.kind != "function")

    def is_called(self, name: str) -> bool:
        """Whether a name, which may carry some of its owners as in `Cart.total`, means this definition."""
        return f".{self.qualified}".endswith(f".{name}")

    def as_row(self) -> tuple[str, str, str, int, int, int, int]:
        return self.name, self.kind, self.owner, self.depth, self.first, self.line, self.last

    def signature(self, lines: Sequence[str]) -> str:
        """Its header on one line: from the line of its name until the brackets close, without the body."""
        header = lines[self.line - 1]
        before = header[: max(header.find(f"function {self.name}"), 0)]
        if before.count("(") > before.count(")"):  # it is an argument, and the call's bracket closes after its body
            header = header[len(before) :]
        if self.kind not in VALUES or self.kind == "prototype":
            for line in lines[self.line : min(self.last, self.line + MOST_SIGNATURE_LINES)]:
                if header.count("(") <= header.count(")"):
                    break
                header += ("" if header.rstrip().endswith("(") or line.lstrip().startswith(")") else " ") + line.strip()
            body = header.find("{", header.find(self.name))
            while body >= 0 and header.count("(", 0, body) > header.count(")", 0, body):
                body = header.find("{", body + 1, 4 * _LONGEST_SIGNATURE)
            header = header[:body] if body >= 0 else header
        return one_line(header[: 4 * _LONGEST_SIGNATURE], _LONGEST_SIGNATURE).replace(",)", ")").rstrip(":; ")


def owners_by_line(definitions: Sequence[Definition], line_count: int) -> list[Definition | None]:
    """The innermost definition at each line number."""
    owners: list[Definition | None] = [None] * (line_count + 2)
    for each in definitions:  # an outer one comes first, so the inner one paints over it
        owners[each.first : each.last + 1] = [each] * (each.last + 1 - each.first)
    return owners


def dotted(name: str) -> str:
    """A qualified name in any language's spelling, as `Cart.total`."""
    name = name.strip().removesuffix("()").lstrip("$@")
    for separator in ("::", "->", "#", "\\", ".prototype."):
        name = name.replace(separator, ".")
    return name.strip(".")
