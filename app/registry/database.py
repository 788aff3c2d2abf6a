"""Connections to SQLite or PostgreSQL, with their failures as our errors."""

import logging
import re
import sqlite3
import threading
import time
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
_POSTGRES_PORT = 5432
_POSTGRES_DISK_FULL = "53100"
_SQLITE_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
# A server that has stopped answering must become an error in seconds, not in TCP's quarter of an hour.
_POSTGRES_TIMEOUTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}

# psycopg prepares a statement that it has seen five times, and a pooler then runs it on a connection that lacks it.
_POOLER_SAFE = {"prepare_threshold": None}
_SEVERAL_HOSTS = re.compile(r"(?P<before>[^/]*//(?:[^@]*@)?)(?P<hosts>[^/?@]*,[^/?@]*)(?P<after>/[^@]*|\?.*|)")
_REPEAT_CAUSE_SECONDS = 10


class Database:
    def __init__(self, url: str, seconds: float = 10) -> None:
        """`seconds` is how long it may leave a call unanswered."""
        self.is_durable = url != IN_MEMORY
        self._engine = _engine(url, seconds)
        # In memory there is one connection, which threads take in turn.
        self._turn: AbstractContextManager[Any] = nullcontext() if self.is_durable else threading.RLock()
        self._last_cause = ""
        self._last_logged = 0.0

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
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
            self._log_cause(error)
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

    def _log_cause(self, error: Exception) -> None:
        """Log what the caller isn't told. An outage fails every request alike, so a cause is seldom repeated."""
        cause = _cause_of(error)
        if cause != self._last_cause or time.monotonic() - self._last_logged > _REPEAT_CAUSE_SECONDS:
            self._last_cause = cause
            self._last_logged = time.monotonic()
            logging.getLogger("gainwood").warning("The database failed: %s", cause)


def read_long_text(connection: sa.Connection, column: sa.Column[str], where: sa.ColumnElement[bool]) -> bytes | None:
    """One row's text, as UTF-8. From SQLite it comes as a blob, since a query holds the GIL while it copies a value."""
    driver = connection.connection.driver_connection
    if not isinstance(driver, sqlite3.Connection):
        text = connection.scalar(sa.select(column).where(where))
        return None if text is None else text.encode()
    connection.exec_driver_sql("BEGIN")  # or another row could take this one's number in between
    number = connection.scalar(sa.select(sa.column("rowid")).select_from(column.table).where(where))
    if number is None:
        return None
    with driver.blobopen(column.table.name, column.name, number, readonly=True) as blob:
        return blob.read()


def _cause_of(error: BaseException) -> str:
    """The driver's own words, on one line. They hold no password, and PostgreSQL's detail, with its values, is cut."""
    cause = getattr(error, "orig", None) or error
    words = getattr(getattr(cause, "diag", None), "message_primary", None) or str(cause)
    return f"{type(cause).__name__}: {' '.join(words.split())}"


def _engine(text: str, seconds: float) -> sa.Engine:
    if text == IN_MEMORY:
        engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool, connect_args={"check_same_thread": False})
    elif (url := _parsed(text)).get_backend_name() == "sqlite":
        engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": seconds})
    else:
        timeouts = {name: value for name, value in _POSTGRES_TIMEOUTS.items() if name not in url.query}
        url = url.set(drivername="postgresql+psycopg")
        engine = sa.create_engine(
            url, hide_parameters=True, pool_pre_ping=True, pool_timeout=seconds, connect_args=timeouts | _POOLER_SAFE
        )
        from app.registry.patience import Patience  # its driver is an extra

        Patience(engine, seconds)
        return engine
    sa.event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _parsed(text: str) -> sa.URL:
    """Also takes libpq's list of hosts, `@one:5432,two:5432/name`, which SQLAlchemy wants in the query."""
    try:
        if not (found := _SEVERAL_HOSTS.fullmatch(text)):
            return sa.make_url(text)
        servers = [sa.make_url(f"postgresql://{server}") for server in found["hosts"].split(",")]
        hosts = ",".join(server.host or "" for server in servers)
        ports = ",".join(str(server.port or _POSTGRES_PORT) for server in servers)
        return sa.make_url(found["before"] + found["after"]).update_query_dict({"host": hosts, "port": ports})
    except (ValueError, sa.exc.ArgumentError):
        detail = "database_url can't be read. Write postgresql://user:password@host:port/name, with @ as %40."
        raise Unavailable("database_unavailable", detail) from None  # the parser's words may hold the password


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
