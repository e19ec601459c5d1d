"""Reading another program's SQLite database from a copy. Even a read-only open writes to its `-shm` file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from tempfile import TemporaryDirectory

import apsw

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.files import version_of
from waypost.importing.store import Store

Row = dict[str, str]
"""NULL, and a column that an older version lacks, read as empty."""
_TRIES = 5


def tables_of(store: Store, path: str, names: Iterable[str]) -> dict[str, list[Row]]:
    """Those of the tables that exist, with what is still only in the log."""
    for _ in range(_TRIES):
        with TemporaryDirectory() as folder:
            before, copy = _versions(store, path), os.path.join(folder, "copy.db")
            try:
                for suffix in before.keys() - {"-shm"}:
                    shutil.copyfile(store.locate(path + suffix), copy + suffix)
            except FileNotFoundError:
                continue  # its program has just closed it, and removed the log
            if _versions(store, path) == before:
                return _read(copy, names)
    raise Refused("it keeps changing. Stop the program that writes to it, then import again.")


def _versions(store: Store, path: str) -> dict[str, int]:
    suffixes = ("", "-wal", "-journal", "-shm")
    present = (each for each in suffixes if os.path.lexists(os.path.join(store.project.root, path + each)))
    return {each: version_of(os.stat(store.locate(path + each))) for each in present}


def _read(path: str, names: Iterable[str]) -> dict[str, list[Row]]:
    copy = apsw.Connection(path)
    try:
        present = {name for (name,) in db.rows(copy, "SELECT name FROM sqlite_schema WHERE type = 'table'")}
        return {name: _rows(copy, name) for name in names if name in present}
    except (apsw.Error, UnicodeDecodeError) as error:
        raise Refused(f"it is damaged, or is no SQLite database ({error}). Restore it from a backup.") from None
    finally:
        copy.close()


def _rows(copy: apsw.Connection, table: str) -> list[Row]:
    columns = [name for (name,) in db.rows(copy, "SELECT name FROM pragma_table_info(?)", table)]
    return [
        {column: "" if value is None else str(value) for column, value in zip(columns, row, strict=False)}
        for row in copy.execute(f"SELECT * FROM {table}")
    ]
