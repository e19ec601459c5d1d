"""Changes to a database, in one form for every tool."""

from __future__ import annotations

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMPUTED = "{"
"""A name holds this if only running the code would tell it."""


class Fact(Record):
    """A record that can be kept in the index."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _FACTS[cls.__name__] = cls


_FACTS: dict[str, type[Fact]] = {}


def packed(value: object) -> Any:
    """As plain data, in which a tuple stands for a fact."""
    if isinstance(value, Fact):
        return type(value).__name__, packed(vars(value))
    if isinstance(value, dict):
        return {key: packed(each) for key, each in value.items()}
    return [packed(each) for each in value] if isinstance(value, list) else value


def unpacked(value: Any) -> Any:
    if isinstance(value, tuple):
        return _FACTS[value[0]](**unpacked(value[1]))
    if isinstance(value, dict):
        return {key: unpacked(each) for key, each in value.items()}
    return [unpacked(each) for each in value] if isinstance(value, list) else value


class Change(Fact):
    line: int
    table: str

    def on(self, table: str) -> Change:
        """The same change to another table."""
        values: dict[str, Any] = {**vars(self), "table": table}
        return type(self)(**values)

    def has_computed_name(self) -> bool:
        names = (value for key, value in vars(self).items() if key not in ("type", "body", "constraint", "what"))
        return any(COMPUTED in str(name) for name in names)


class CreateTable(Change):
    body: list[Change] = []
    unless_present: bool = False


class CopyColumns(Change):
    original: str


class RenameTable(Change):
    new: str


class DropTable(Change):
    cascade: bool = False


class AddColumn(Change):
    column: str
    type: str
    nullable: bool = True
    primary: bool = False


class AlterColumn(Change):
    """What is None stays as it was."""

    column: str
    type: str | None = None
    nullable: bool | None = None


class RenameColumn(Change):
    column: str
    new: str


class DropColumn(Change):
    column: str


class SetPrimaryKey(Change):
    columns: list[str]
    constraint: str = ""


class AddForeignKey(Change):
    columns: list[str]
    target: str
    target_columns: list[str] = []
    """By default, the target's primary key."""
    constraint: str = ""


class DropForeignKey(Change):
    """The key is picked by whichever of these is given."""

    constraint: str = ""
    columns: list[str] = []
    target: str = ""


class DropConstraint(Change):
    """A key, a check or anything else that has a name."""

    constraint: str


class RenameConstraint(Change):
    constraint: str
    new: str


class Unclear(Change):
    what: str


def unclear(line: int, what: str) -> Unclear:
    return Unclear(line, "", what)


def qualified(schema: str, table: str) -> str:
    return table if schema.lower() in ("", "public", "dbo", "main") else f"{schema}.{table}"
