"""Opening SQLite databases that many short processes share."""

from __future__ import annotations

import os
import time

import apsw

from waypost.base.errors import Refused
from waypost.base.files import remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

DAMAGED = (apsw.CorruptError, apsw.NotADBError)
UNWRITABLE = (apsw.BusyError, apsw.ReadOnlyError, apsw.CantOpenError, apsw.FullError, apsw.IOError, OSError)
_LONGEST_LOG = 1 << 20


def connect(path: str, migrations: Sequence[str], *, patience: float) -> apsw.Connection:
    """Open a database at the newest format, waiting `patience` seconds for other writers."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    db = apsw.Connection(path)
    db.transaction_mode = "IMMEDIATE"
    db.set_busy_timeout(int(patience * 1000))
    # Closing would otherwise fsync in every process, and delete the files that a read-only opener needs.
    db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
    db.execute("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
    if _format_of(db, path, migrations) < len(migrations):
        _switch_to_wal(db, patience)
        migrate(db, path, migrations)
    elif os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal") > _LONGEST_LOG and not db.readonly("main"):
        empty_log(db, patience=patience)
    return db


def empty_log(db: apsw.Connection, *, patience: float) -> None:
    """Each first opener reads the whole log, so it is kept short. If others are busy, a later call does it."""
    db.set_busy_timeout(0)
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    db.set_busy_timeout(int(patience * 1000))


def let_go(path: str) -> None:
    """Before a damaged database is moved or deleted, which Windows refuses while a connection has it open."""
    for connection in apsw.connections() if os.name == "nt" else ():
        if os.path.normcase(connection.filename) == os.path.normcase(path):
            connection.close(True)


def discard(path: str) -> None:
    """Delete a damaged database that can be filled again."""
    let_go(path)
    for suffix in ("", "-wal", "-shm"):
        remove(path + suffix)


def scratch_copy(path: str, migrations: Sequence[str]) -> apsw.Connection:
    """A database to work on in memory when the real one cannot be written."""
    copy = apsw.Connection(":memory:")
    if os.path.exists(path):
        source = apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)
        with copy.backup("main", source, "main") as backup:
            backup.step()
        source.close()
    migrate(copy, path, migrations)
    return copy


def migrate(db: apsw.Connection, path: str, migrations: Sequence[str]) -> None:
    with db:
        for migration in migrations[_format_of(db, path, migrations) :]:
            db.execute(migration)
        db.pragma("user_version", len(migrations))


def rows(db: apsw.Connection, query: str, *values: Any) -> list[Any]:
    return db.execute(query, values).fetchall()


def value(db: apsw.Connection, query: str, *values: Any) -> Any:
    """The first column of the first row, or None."""
    found = rows(db, query, *values)
    return found[0][0] if found else None


def _format_of(db: apsw.Connection, path: str, migrations: Sequence[str]) -> int:
    version: int = db.pragma("user_version")
    if version > len(migrations):
        raise Refused(f"{path} has format {version}, from a newer Waypost. Upgrade Waypost to use it.")
    return version


def _switch_to_wal(db: apsw.Connection, patience: float) -> None:
    # Switching to WAL ignores busy_timeout, so two first opens would race without this loop.
    deadline = time.monotonic() + patience
    while True:
        try:
            db.pragma("journal_mode", "wal")
        except apsw.BusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.005)
        else:
            return
