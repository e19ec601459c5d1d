"""Telling which descriptions are of one database, and which of them to believe."""

from __future__ import annotations

from collections import defaultdict

from waypost.base.record import Record
from waypost.code.schema import changes as c
from waypost.code.schema.scan import DUMP, MIGRATIONS, MODELS, Description, enclosing, nearness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from waypost.code.schema.database import Step

_TRUST = (MIGRATIONS, MODELS, DUMP)
_SAME_HISTORY = 0.8
_BOOKKEEPING = {"schema_migrations", "ar_internal_metadata", "migrations", "alembic_version", "django_migrations"}


class Merged(Record):
    main: Description
    others: list[Description] = []

    def extras(self, other: Description) -> list[str]:
        """The tables that only the other has."""
        known = self.main.database.created | _BOOKKEEPING
        return [name for name in other.database.tables if name not in known]

    def take_in(self, other: Description) -> None:
        """Old migrations are often deleted, and then those that are left are applied on top of a dump or the models."""
        self.others.append(other)
        own, extras = self.main.database, set(self.extras(other))
        targets = {key.target.lower() for table in own.tables.values() for key in table.live_keys()}
        is_partial = len(extras) > len(own.tables) or not extras.isdisjoint(targets | own.missing.keys())
        if is_partial and other.kind != MIGRATIONS:
            steps = _as_steps(other, extras) + self.main.steps
            self.main = Description(self.main.tool, self.main.kind, self.main.home, steps)


def merged(descriptions: list[Description], projects: Collection[str]) -> list[Merged]:
    """The largest database comes first."""
    found: list[Merged] = []
    holding: dict[str, set[int]] = defaultdict(set)
    for each in sorted(descriptions, key=lambda each: (_TRUST.index(each.kind), -len(each.names), each.home)):
        sharing = (found[at] for at in sorted({at for name in each.names for at in holding[name]}))
        alike = [one for one in sharing if _are_alike(one.main, each) and _are_near(one.main, each, projects)]
        if alike:
            max(alike, key=lambda one: nearness(one.main.home, each.home)).take_in(each)
        else:
            for name in each.names:
                holding[name].add(len(found))
            found.append(Merged(each))
    return sorted(found, key=lambda one: -len(one.main.database.tables))


def _are_near(first: Description, second: Description, projects: Collection[str]) -> bool:
    """Two services side by side have a database each, however alike."""
    outer, inner = sorted(f"{enclosing(projects, each.home)}/".lstrip("/") for each in (first, second))
    return inner.startswith(outer)


def _are_alike(first: Description, second: Description) -> bool:
    """Two series of migrations are one database only if they are nearly the same, as when each dialect has its own."""
    names = first.names, second.names
    shared = len(names[0] & names[1])
    if second.kind == MIGRATIONS:
        return shared >= _SAME_HISTORY * max(map(len, names))
    return 2 * shared >= min(map(len, names))


def _as_steps(description: Description, names: set[str]) -> list[Step]:
    steps: list[Step] = []
    for table in description.database.shown(""):
        if table.name.lower() in names:
            at = table.line, table.name
            body: list[c.Change] = [c.AddColumn(*at, *vars(column).values()) for column in table.columns]
            body += [c.AddForeignKey(*at, key.columns, key.target, key.target_columns) for key in table.foreign_keys]
            steps.append((table.path, c.CreateTable(*at, body)))
    return steps
