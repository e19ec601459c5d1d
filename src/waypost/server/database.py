"""Opening the server's database, on SQLite or PostgreSQL, at the newest schema."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.dialects import postgresql, sqlite

from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.project import user_state

CONNECTIONS = 10
"""For each replica."""
_PATIENCE = 20
_MIGRATION_LOCK = int.from_bytes(b"waypost")


class Database:
    def __init__(self, url: str = "") -> None:
        """Without a URL, it is a SQLite file in the user's state folder."""
        address = _address(url)
        self.name = address.render_as_string(hide_password=True).partition("?")[0]
        self.file = address.database or "" if address.get_backend_name() == "sqlite" else ""
        """Empty on PostgreSQL."""
        try:
            self._engine = _sqlite_engine(address) if self.file else _postgres_engine(address)
            self._migrate()
        except sa.exc.DBAPIError as error:
            raise Refused(f"{self.name} cannot be used: {one_line(str(error.orig), 200)}") from None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Each statement sees what was committed before it began."""
        with self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction, which is on the disk when the block ends."""
        with self._engine.connect() as connection:
            # SQLite does not wait for a reader that turns writer, so the lock is taken first.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.file else "BEGIN ISOLATION LEVEL READ COMMITTED")
            yield connection
            connection.exec_driver_sql("COMMIT")

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        settings = Config()
        settings.set_main_option("script_location", "waypost.server:migrations")
        known = {script.revision for script in ScriptDirectory.from_config(settings).walk_revisions()}
        with self.writing() as connection:
            if not self.file:  # of replicas that start together, one migrates and the rest then find it done
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            if set(MigrationContext.configure(connection).get_current_heads()) - known:
                raise Refused(f"{self.name} has a schema from a newer Waypost. Upgrade Waypost to use it.")
            settings.attributes["connection"] = connection
            command.upgrade(settings, "heads")


def upsert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows, each in place of any that has its primary key."""
    if rows:
        insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
        changes = {name: insert.excluded[name] for name in rows[0]}
        connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)


def _address(url: str) -> sa.URL:
    if not url:
        return sa.URL.create("sqlite", database=os.path.join(user_state(), "server", "team.db"))
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = sa.URL.create("unknown")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.drivername != "sqlite" or address.database in (None, "", ":memory:"):
        raise Refused("the database URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")
    return address.set(database=os.path.abspath(address.database or ""))


def _engine(address: sa.URL, **options: Any) -> sa.Engine:
    pool = {"pool_size": CONNECTIONS, "max_overflow": 0, "pool_timeout": _PATIENCE}
    # Transactions are begun by hand, which spares a read two round trips. Errors must not quote what users stored.
    return sa.create_engine(address, isolation_level="AUTOCOMMIT", hide_parameters=True, **pool, **options)


def _postgres_engine(address: sa.URL) -> sa.Engine:
    try:
        return _engine(address, pool_pre_ping=True, connect_args={"connect_timeout": 10, "client_encoding": "utf8"})
    except ImportError:
        raise Refused("PostgreSQL needs its driver. Run `pip install 'waypost[postgres]'`.") from None


def _sqlite_engine(address: sa.URL) -> sa.Engine:
    file = address.database or ""
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    with suppress(FileExistsError):
        os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o600))
    engine = _engine(address, connect_args={"timeout": _PATIENCE})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        with suppress(sqlite3.OperationalError):  # the switch never waits for a lock, so a later connection makes it
            connection.executescript("PRAGMA journal_mode = WAL")

    return engine
