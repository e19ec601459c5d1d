"""The schema of a project, as the `schema` command gives it."""

from __future__ import annotations

import re
from collections import defaultdict

from waypost.base.budget import counted, first_few, one_line, paged
from waypost.base.errors import Refused
from waypost.base.result import Listing
from waypost.code.schema import alembic, django, laravel, prisma, rails, sql, sqlalchemy_models
from waypost.code.schema.merging import Merged, merged
from waypost.code.schema.mermaid import diagram
from waypost.code.schema.scan import Description, Scan
from waypost.code.schema.tables import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from waypost.code.index.store import Index
    from waypost.code.paths import PathFilter

_SOURCES = (django, alembic, rails, laravel, sql, prisma, sqlalchemy_models)
_TELLING_PATH = r"migrat|models\b|versions/|\.(sql|prisma|rb)$"
_MOST_NAMED = 3
_MOST_KINDS_OF_DOUBT = 6


class Schema(Listing):
    results: Sequence[Table]

    def render(self) -> str:
        lines, database = [] if self.results else ["No tables found."], ""
        for table in self.results:
            lines += [f"# {table.database}"] if table.database != database else []
            lines += self._lines(table)
            database = table.database
        return "\n".join(lines + self._notes())

    def _lines(self, table: Table) -> list[str]:
        return [table.render()]

    def _notes(self) -> list[str]:
        more = [f"({self.omitted} more; name one, or raise --limit to see them)"] if self.omitted else []
        return more + [f"warning: {warning}" for warning in self.warnings]


class OneTable(Schema):
    def _lines(self, table: Table) -> list[str]:
        starts = ", ".join(key.start() for key in table.referenced_by)
        return [table.render(), *([f"  referenced by {starts}"] if starts else [])]


class Diagram(Schema):
    mermaid: str = ""

    def render(self) -> str:
        return "\n".join([self.mermaid, *(f"%% {note.replace('%%', '%')}" for note in self._notes())])


def schema(index: Index, name: str, paths: PathFilter, limit: int, *, as_mermaid: bool) -> Schema:
    scan = Scan(index, paths)
    descriptions = descriptions_in(scan)
    if scan.passed_over and not paths and not any(each.database.tables for each in descriptions):
        scan = Scan(index, paths, with_sidelines=True)
        descriptions = descriptions_in(scan)
    databases = merged(descriptions, scan.projects)
    tables = [table for each in databases for table in covered_tables(each.main, paths)]
    if name:
        tables = _called(name, tables)
    shown, omitted = paged(tables, 0, limit)
    found = shown, omitted, [one_line(each, 600) for each in _warnings(scan, databases)]
    if as_mermaid:
        return Diagram(*found, diagram(shown, with_incoming=bool(name)))
    return (OneTable if name else Schema)(*found)


def descriptions_in(scan: Scan) -> list[Description]:
    """A series of migrations is always applied whole, even if the paths cover only a part of it."""
    found = (each for source in _SOURCES for each in source.descriptions(scan))
    return [each for each in found if any(map(scan.paths.covers, {path for path, _ in each.steps}))]


def covered_tables(description: Description, paths: PathFilter) -> list[Table]:
    made = description.database.tables
    tables = description.database.shown(description.label)
    return [table for table in tables if any(map(paths.covers, made[table.name.lower()].paths))]


def _called(name: str, tables: list[Table]) -> list[Table]:
    """The tables of that name, or else those whose names hold it."""
    wanted = name.strip().lower()
    found = [table for table in tables if table.name.lower() == wanted]
    found = found or [table for table in tables if wanted.replace("_", "") in table.name.lower().replace("_", "")]
    if not found:
        from difflib import get_close_matches

        close = get_close_matches(wanted[:200], {one_line(table.name.lower(), 200) for table in tables}, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "`waypost schema` lists those that there are."
        raise Refused(f"unknown table {name[:80]!r}. {advice}")
    return found


def _warnings(scan: Scan, databases: list[Merged]) -> Iterator[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for database in (each.main.database for each in databases):
        for path, line, what in dict.fromkeys([*database.doubts, *database.missing.values()]):
            places[one_line(what, 100)] += [f"{path}:{line}"] if scan.paths.covers(path) else []
    doubts = sorted(((what, found) for what, found in places.items() if found), key=lambda each: -len(each[1]))
    for what, found in doubts[:_MOST_KINDS_OF_DOUBT]:
        yield f"not understood: {what} ({_some(found)})"
    if rest := [place for _, found in doubts[_MOST_KINDS_OF_DOUBT:] for place in found]:
        yield f"not understood: {counted(len(rest), 'other thing')} ({_some(rest)})"
    for each in databases:
        for other in each.others:
            if extras := each.extras(other):
                yield f"{counted(len(extras), 'more table')} only in the {other.label} ({_some(extras)}); see --path"
    closed = [f"{path}: {why}" for path, why in scan.index.catalog.skipped() if path.lower().endswith(".sql")]
    if closed := [each for each in closed if scan.wants(each.rpartition(": ")[0])]:
        yield f"{counted(len(closed), 'SQL file')} not read ({_some(closed)})"
    # A test that only imports SQLAlchemy is not worth a word.
    if not scan.paths and (others := [path for path in scan.passed_over if re.search(_TELLING_PATH, path)]):
        yield f"{counted(len(others), 'file')} in tests, examples, docs or vendored code not read; see --path"


def _some(names: Collection[str]) -> str:
    return first_few(names, _MOST_NAMED)
