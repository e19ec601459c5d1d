"""Tables as an answer."""

from __future__ import annotations

from waypost.base.budget import one_line
from waypost.base.record import Record
from waypost.base.result import Result

_LONGEST_NAME = 130
_LONGEST_TYPE = 48


class Column(Record):
    name: str
    type: str
    """As its source spells it."""
    nullable: bool
    primary_key: bool

    def render(self) -> str:
        mark = " pk" if self.primary_key else "?" if self.nullable else ""
        return f"{_shown(self.name)} {one_line(self.type, _LONGEST_TYPE)}".rstrip() + mark


class ForeignKey(Record):
    table: str
    columns: list[str]
    target: str
    target_columns: list[str]
    """Empty if they are the primary key of a table that the project does not define."""

    def start(self) -> str:
        return _reference(self.table, self.columns)

    def end(self) -> str:
        return _reference(self.target, self.target_columns)


class Table(Result):
    name: str
    path: str
    line: int
    database: str
    """The tool and the place that describe it. Tables of one database share it."""
    columns: list[Column]
    foreign_keys: list[ForeignKey]
    referenced_by: list[ForeignKey] = []

    def render(self) -> str:
        arrows: dict[str, str] = {}
        for key in self.foreign_keys:
            start = ", ".join(map(_shown, key.columns))
            arrows[start] = f"{arrows.get(start, '')} -> {key.end()}"
        parts = [column.render() + arrows.pop(_shown(column.name), "") for column in self.columns]
        parts += [f"({start}){arrow}" for start, arrow in arrows.items()]
        return f"{_shown(self.name)}  {self.path}:{self.line}\n  {', '.join(parts) or '(no columns are known)'}"


def _reference(table: str, columns: list[str]) -> str:
    names = ", ".join(map(_shown, columns))
    return _shown(table) + (f"({names})" if len(columns) > 1 else f".{names}" if columns else "")


def _shown(name: str) -> str:
    """Quoted, if it could be taken for more than a name."""
    is_plain = name.replace("_", "a").replace(".", "a").isalnum()
    return name if is_plain and len(name) <= _LONGEST_NAME else repr(one_line(name, _LONGEST_NAME))
