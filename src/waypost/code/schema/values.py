"""What a dry run makes of expressions."""

from __future__ import annotations

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import ChainMap
    from typing import TypeAlias

    from ast_grep_py import SgNode

Value: TypeAlias = "str | int | bool | list[Value] | dict[str, Value] | Name | Call | Closure | None"


class Name(Record):
    """Something from outside the file, such as `models.CASCADE`."""

    dotted: str

    @property
    def last(self) -> str:
        return self.dotted.replace("\\", ".").rpartition(".")[2]


UNKNOWN = Name("?")


class Call(Record):
    """A block's first parameter, and the name after `with ... as`, stand for the call that they belong to."""

    name: str
    line: int
    receiver: Value
    arguments: list[Value]
    keywords: dict[str, Value]
    has_block: bool = False
    followers: dict[str, Call] = {}
    """By name, the calls made on its result."""

    def get(self, position: int, keyword: str = "") -> Value:
        return self.arguments[position] if position < len(self.arguments) else self.keywords.get(keyword)

    def text(self, position: int, keyword: str = "") -> str:
        return text_of(self.get(position, keyword))

    def option(self, keyword: str) -> str:
        return text_of(self.keywords.get(keyword))

    def flag(self, keyword: str) -> bool | None:
        value = self.keywords.get(keyword)
        return value if isinstance(value, bool) else None


class Closure(Record):
    node: SgNode
    scope: ChainMap[str, Value]


class Attribute(Record):
    line: int
    value: Value
    annotation: str = ""


class Class(Record):
    name: str
    line: int
    bases: list[str]
    keywords: dict[str, Value]
    attributes: dict[str, Attribute] = {}
    """A nested class's are there too, as in `Meta.db_table`."""

    def get(self, name: str) -> Value:
        return self.attributes[name].value if name in self.attributes else None


def text_of(value: Value) -> str:
    """Nothing for None, and a computed name for anything else that is not text."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value)
    return "" if value is None else "{?}"


def listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts_of(value: Value) -> list[str]:
    return [text_of(each) for each in listed(value)]


def name_of(value: Value) -> str:
    """Of a class or a function, whether it is called or not."""
    return value.name if isinstance(value, Call) else value.last if isinstance(value, Name) else ""


def sized(name: str, *sizes: Value) -> str:
    """A type such as `decimal(8,2)`."""
    numbers = [str(size) for size in sizes if type(size) is int]
    return f"{name}({','.join(numbers)})" if numbers else name
