"""SQL files: which are migrations, in what order, and which half of each goes up."""

from __future__ import annotations

import posixpath
import re

from waypost.code.schema import changes as c
from waypost.code.schema.ordering import natural
from waypost.code.schema.scan import DUMP, MIGRATIONS, Description, Scan, grouped, steps_of
from waypost.code.schema.sql_statements import sql_changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.source_file import SourceFile

_UNDOES = r"(?i)(^|/)(U\d[\d._]*__[^/]*|((down|undo|rollbacks?|revert|downgrade)/)[^/]+)$|\.(undo|down)\.[^/]*$"
_ENDS_IN_UNDO = r"(?i)(^|[/._-])(down|undo|rollback|downgrade)\.sql$"
_VERSIONED = r"(?i)[vb]?\d|R__"
# The marks of goose, sql-migrate, dbmate, Play, MyBatis and tern.
_HALVES = (
    r"(?im)^(?:--|#)[- \t]*+(?:(?:\+goose |\+migrate |migrate:|!)(?:(up)|down)s?\b|// ?@undo|create above / drop below)"
)


def descriptions(scan: Scan) -> Iterator[Description]:
    files = [file for file in scan.like("*.[sS][qQ][lL]") if not _undoes(file.path)]
    changes = scan.read(files, _changes)
    for home, paths in grouped(filter(_is_versioned, changes), _home).items():
        yield Description("SQL", MIGRATIONS, home, steps_of(changes, sorted(paths, key=_version)))
    for folder, paths in grouped((path for path in changes if not _is_versioned(path)), posixpath.dirname).items():
        yield from _unordered(folder, {path: changes[path] for path in paths})


def _unordered(folder: str, changes: dict[str, list[c.Change]]) -> Iterator[Description]:
    """Files that define different tables are parts of one schema. One that repeats a table is a schema by itself."""
    parts: list[str] = []
    seen: set[str] = set()
    created = {
        path: {change.table.lower() for change in found if isinstance(change, c.CreateTable)}
        for path, found in changes.items()
    }
    for path in sorted(filter(created.get, changes), key=lambda path: -len(created[path])):
        if seen.isdisjoint(created[path]):
            parts.append(path)
            seen |= created[path]
        else:
            yield Description("SQL", DUMP, path, steps_of(changes, [path]))
    # A script that only drops or renames may never have run, but keys are often kept in a file of their own.
    others = steps_of(changes, (path for path in changes if not created[path]))
    additions = [step for step in others if isinstance(step[1], c.AddForeignKey | c.SetPrimaryKey | c.AddColumn)]
    if parts:
        yield Description("SQL", DUMP, folder if parts[1:] else parts[0], steps_of(changes, parts) + additions)


def _changes(source: SourceFile) -> list[c.Change]:
    pieces, start, goes_up = [], 0, True
    for mark in re.finditer(_HALVES, source.text + "\n-- migrate:down"):
        piece = source.text[start : mark.start()]
        pieces.append(piece if goes_up else "\n" * piece.count("\n"))
        start, goes_up = mark.start(), bool(mark[1])
    return list(sql_changes("".join(pieces)))


def _undoes(path: str) -> bool:
    """Flyway's `V3__scale_down.sql` goes up, whatever its last word."""
    is_flyway = re.match(r"V\d[\d._]*__", posixpath.basename(path))
    return not is_flyway and bool(re.search(_UNDOES, path) or re.search(_ENDS_IN_UNDO, path))


def _is_versioned(path: str) -> bool:
    *_, folder, name = f"/{path}".split("/")
    return any(re.match(_VERSIONED, part) for part in (folder, name)) or folder.lower() in ("migrations", "migration")


def _home(path: str) -> str:
    """Prisma and Diesel give each migration a folder, and others give one to each year or release."""
    folder = posixpath.dirname(path)
    while re.match(_VERSIONED, posixpath.basename(folder)):
        folder = posixpath.dirname(folder)
    return folder


def _version(path: str) -> tuple[bool, list[tuple[int, str]]]:
    """Flyway goes by the version in a file's name alone, and runs its repeatable migrations last."""
    name = posixpath.basename(path)
    flyway = re.match(r"[VB](\d[\d._]*?)__", name)
    return name.startswith("R__"), natural(flyway[1] if flyway else path.removeprefix(_home(path)))
