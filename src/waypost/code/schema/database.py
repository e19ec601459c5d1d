"""A database as it stands after some changes. Like most databases, it takes names in any letter case."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import count

from waypost.base.record import Record
from waypost.code.schema import changes as c
from waypost.code.schema.tables import Column, ForeignKey, Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

Step = tuple[str, c.Change]
"""A change, after the path of its file."""
Doubt = tuple[str, int, str]
"""A path, a line, and what was not understood there."""

_MOST_COLUMNS = 4096
"""MySQL's limit, which is the highest. Copies of copies could otherwise fill the memory."""


class _Key(Record):
    columns: list[str]
    target: str
    target_columns: list[str]
    constraint: str
    first_columns: list[str]
    """A database that names a key does so once, and the name outlasts renames."""
    number: int
    is_dropped: bool = False


class _Table(Record):
    name: str
    path: str
    line: int
    columns: dict[str, tuple[int, Column]] = {}
    """Each with its position."""
    keys: list[_Key] = []
    primary_constraint: str = ""
    awaited: list[str] = []
    """The columns that its primary key named before they were added."""
    paths: dict[str, None] = {}
    """The files that made or changed it."""

    def ordered(self) -> list[Column]:
        return [column for _, column in sorted(self.columns.values())]

    def live_keys(self) -> list[_Key]:
        return [key for key in self.keys if not key.is_dropped]

    def spelt(self, names: list[str]) -> list[str]:
        return [self.columns[name.lower()][1].name if name.lower() in self.columns else name for name in names]


class Database:
    def __init__(self, steps: Iterable[Step]) -> None:
        self.tables: dict[str, _Table] = {}
        self.created: set[str] = set()
        """Every name that a table has had."""
        self.missing: dict[str, Doubt] = {}
        """The tables that were changed without being there."""
        self.doubts: list[Doubt] = []
        self._pointing_at: dict[str, list[_Key]] = defaultdict(list)
        self._positions = count()
        for path, change in steps:
            self._apply(path, change)

    def shown(self, label: str) -> list[Table]:
        """In order of name."""
        tables = {
            name: Table(table.name, table.path, table.line, label, table.ordered(), self._foreign_keys(table))
            for name, table in sorted(self.tables.items())
        }
        for key in (key for table in tables.values() for key in table.foreign_keys):
            if target := tables.get(key.target.lower()):
                target.referenced_by.append(key)
        return list(tables.values())

    def _foreign_keys(self, table: _Table) -> list[ForeignKey]:
        found = {}
        for key in table.live_keys():
            shown = ForeignKey(table.name, table.spelt(key.columns), key.target, key.target_columns)
            if target := self.tables.get(key.target.lower()):
                primary = [column.name for column in target.ordered() if column.primary_key]
                shown.target, shown.target_columns = target.name, target.spelt(key.target_columns) or primary
            if target or key.target.lower() not in self.created:
                found[repr(shown)] = shown
        return list(found.values())

    def _apply(self, path: str, change: c.Change) -> None:
        name = change.table.lower()
        if isinstance(change, c.Unclear):
            self.doubts.append((path, change.line, change.what))
        elif change.has_computed_name():
            self.doubts.append((path, change.line, "a computed name"))
        elif isinstance(change, c.CreateTable):
            if not (change.unless_present and name in self.tables):
                self._put(_Table(change.table, path, change.line, paths={path: None}))
                for each in change.body:
                    self._apply(path, each)
        elif isinstance(change, c.DropTable):
            # Without a cascade, keys wait for the table to come back: SQLite alters one by dropping it for a copy.
            self.tables.pop(name, None)
            _drop(self._pointing_at.pop(name, []) if change.cascade else [])
        elif table := self.tables.get(name):
            table.paths[path] = None
            self._change_table(table, change)
            self._change_columns(table, change)
            self._change_keys(table, change, path)
        else:
            self.missing.setdefault(name, (path, change.line, "a change to a table that is not defined"))

    def _put(self, table: _Table) -> None:
        self.tables[table.name.lower()] = table
        self.created.add(table.name.lower())

    def _change_table(self, table: _Table, change: c.Change) -> None:
        match change:
            case c.RenameTable(new=new):
                del self.tables[table.name.lower()]
                for key in self._pointing_at.pop(table.name.lower(), []):
                    key.target = new
                    self._pointing_at[new.lower()].append(key)
                table.name = new
                self._put(table)
            case c.CopyColumns(original=original) if original.lower() in self.tables:
                for column in self.tables[original.lower()].ordered()[: _MOST_COLUMNS - len(table.columns)]:
                    self._add(table, Column(**vars(column)))
            case c.CopyColumns(original=original):
                self.doubts.append((table.path, change.line, f"a copy of {original}, which is not defined"))

    def _add(self, table: _Table, column: Column) -> None:
        table.columns.setdefault(column.name.lower(), (next(self._positions), column))

    def _change_columns(self, table: _Table, change: c.Change) -> None:
        """A change to a column that is not there is passed over, since migrations often guard theirs with an `if`."""
        match change:
            case c.AddColumn(column=name, primary=primary):
                primary |= name.lower() in table.awaited
                self._add(table, Column(name, change.type, change.nullable and not primary, primary))
            case c.AlterColumn(column=name) if entry := table.columns.get(name.lower()):
                column = entry[1]
                column.type = change.type or column.type
                if change.nullable is not None:
                    column.nullable = change.nullable and not column.primary_key
            case c.RenameColumn(column=name, new=new) if entry := table.columns.pop(name.lower(), None):
                entry[1].name = new
                table.columns[new.lower()] = entry
                for names, _ in self._uses(table, name):
                    names[:] = [new if each.lower() == name.lower() else each for each in names]
            case c.DropColumn(column=name) if table.columns.pop(name.lower(), None):
                _drop(key for _, key in self._uses(table, name))

    def _uses(self, table: _Table, column: str) -> list[tuple[list[str], _Key]]:
        """The keys that start or end at a column, each after its list of names that holds the column."""
        ends = [(key.columns, key) for key in table.keys]
        ends += [(key.target_columns, key) for key in self._pointing_at[table.name.lower()]]
        return [(names, key) for names, key in ends if column.lower() in _lower(names)]

    def _change_keys(self, table: _Table, change: c.Change, path: str) -> None:
        match change:
            case c.SetPrimaryKey():
                _set_primary_key(table, change.columns, change.constraint)
            case c.AddForeignKey(columns=columns, constraint=constraint):
                ends = list(columns), change.target, list(change.target_columns)
                key = _Key(*ends, constraint.lower(), _lower(columns), len(table.keys) + 1)
                table.keys.append(key)
                self._pointing_at[key.target.lower()].append(key)
            case c.DropForeignKey(constraint=constraint) if constraint:
                named = _named(table, constraint.lower(), is_foreign=True)
                if not named and any(not key.constraint for key in table.live_keys()):
                    self.doubts.append((path, change.line, f"which key is {constraint}"))
                _drop(named)
            case c.DropForeignKey(columns=columns) if columns:
                _drop(key for key in table.keys if _lower(key.columns) == _lower(columns))
            case c.DropForeignKey(target=target):
                _drop([key for key in table.live_keys() if key.target.lower() == target.lower()][:1])
            case c.DropConstraint(constraint=constraint):
                name = constraint.lower()
                if name == table.primary_constraint or (not table.primary_constraint and name.endswith("_pkey")):
                    _set_primary_key(table, [], "")
                _drop(_named(table, name))
            case c.RenameConstraint(constraint=constraint, new=new):
                if constraint.lower() == table.primary_constraint:
                    table.primary_constraint = new.lower()
                for key in _named(table, constraint.lower()):
                    key.constraint = new.lower()


def _set_primary_key(table: _Table, names: list[str], constraint: str) -> None:
    table.primary_constraint, wanted = constraint.lower(), set(_lower(names))
    table.awaited = [*wanted.difference(table.columns)]
    for name, (_, column) in table.columns.items():
        column.primary_key = name in wanted
        column.nullable &= not column.primary_key


def _named(table: _Table, constraint: str, *, is_foreign: bool = False) -> list[_Key]:
    """A key that was given no name has one that the database or the tool made from its columns or its number."""
    keys = table.live_keys()
    if exact := [key for key in keys if key.constraint == constraint]:
        return exact
    if not (is_foreign or re.search(r"(^|_)(fk|fkey\d*|ibfk|foreign)(_|$)", constraint)):
        return []
    unnamed = [key for key in keys if not key.constraint]
    fitting = [key for key in unnamed if f"_{'_'.join(key.first_columns)}_" in f"_{constraint}_"]
    fitting.sort(key=lambda key: -len("_".join(key.first_columns)))
    return fitting[:1] or [key for key in unnamed if constraint.endswith(f"_ibfk_{key.number}")]


def _drop(keys: Iterable[_Key]) -> None:
    for key in keys:
        key.is_dropped = True


def _lower(names: list[str]) -> list[str]:
    return [name.lower() for name in names]
