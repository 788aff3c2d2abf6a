"""Connections to SQLite or PostgreSQL, with their failures as our errors."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from app.errors import StorageFull
from gainwood.errors import GainwoodError, Unavailable

IN_MEMORY = "memory"
_MIGRATION_LOCK = 0x6761696E  # any number, so long as all replicas use the same
_POSTGRES_DISK_FULL = "53100"
_SQLITE_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
# A server that has stopped answering must become an error in seconds, not in TCP's quarter of an hour.
_POSTGRES_TIMEOUTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}


class Database:
    def __init__(self, url: str) -> None:
        self.is_durable = url != IN_MEMORY
        self._engine = _engine(url)
        # In memory there is one connection, which threads take in turn.
        self._turn: AbstractContextManager[Any] = nullcontext() if self.is_durable else threading.RLock()

    def migrate(self) -> None:
        """Under a lock, so that replicas which start together migrate once."""
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self.writing() as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                detail = "The database was written by a later release, or by another program. Upgrade, or use another."
                raise Unavailable("unknown_schema", detail) from error

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._turn, self._engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError:
            raise
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            raise _translated(error) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction, which is on disk when the block ends."""
        with self.reading() as connection, connection.begin():
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self._engine.dispose()


def _engine(text: str) -> sa.Engine:
    if text == IN_MEMORY:
        engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool, connect_args={"check_same_thread": False})
    elif (url := sa.make_url(text)).get_backend_name() == "sqlite":
        engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": 15})
    else:
        timeouts = {name: value for name, value in _POSTGRES_TIMEOUTS.items() if name not in url.query}
        url = url.set(drivername="postgresql+psycopg")
        return sa.create_engine(url, hide_parameters=True, pool_pre_ping=True, pool_timeout=10, connect_args=timeouts)
    sa.event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The default journal keeps the database one file, which is whole after every commit and needs no space to read.
    connection.isolation_level = None
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _translated(error: Exception) -> GainwoodError:
    cause = getattr(error, "orig", None)
    if (
        getattr(cause, "sqlite_errorcode", None) in _SQLITE_FULL
        or getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
    ):
        detail = "The database's disk is full or failing, so nothing was stored. Free some space, and try again."
        return StorageFull("storage_full", detail)
    return Unavailable("database_unavailable", "The database can't be reached. Try again shortly.")
