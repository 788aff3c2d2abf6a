"""Giving up on a PostgreSQL that has frozen.

Its machine still acknowledges every packet, so TCP's timeouts never fire, and `statement_timeout` is its own to keep.
"""

import threading
import time
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.abc import PQGen

_REST_SECONDS = 1.0


class Patience:
    """Makes an engine's connections, which break when the server is silent for too long.

    The engine then drops all its others. Until the server answers again, one caller at a time tries to connect, with a
    rest in between, and the others are refused at once rather than each waiting in turn.
    """

    def __init__(self, engine: sa.Engine, seconds: float) -> None:
        self.seconds = seconds
        self._gave_up_at: float | None = None
        self._trying = threading.Lock()
        sa.event.listen(engine, "do_connect", self._connect_unless_frozen)

    def give_up(self) -> None:
        self._gave_up_at = time.monotonic()

    def _connect_unless_frozen(self, dialect: object, record: object, arguments: Any, options: Any) -> "_Connection":
        gave_up_at = self._gave_up_at
        if gave_up_at is None:
            return self._connect(arguments, options)
        if time.monotonic() - gave_up_at < _REST_SECONDS or not self._trying.acquire(blocking=False):
            raise psycopg.OperationalError("the server has stopped answering")
        try:
            return self._connect(arguments, options)
        finally:
            self._trying.release()

    def _connect(self, arguments: Any, options: Any) -> "_Connection":
        try:
            connection = _Connection.connect(*arguments, **options)
        except psycopg.errors.ConnectionTimeout:
            self.give_up()
            raise
        self._gave_up_at = None
        connection.patience = self
        return connection


class _Connection(psycopg.Connection[Any]):
    patience: Patience

    def wait(self, gen: PQGen[Any], *arguments: Any, **options: Any) -> Any:
        """Every exchange with the server passes through here."""
        return super().wait(self._until_silent(gen), *arguments, **options)

    def _until_silent(self, exchange: PQGen[Any]) -> PQGen[Any]:
        """The same exchange, timed from the last sign of life, so that a large tree may take longer to travel."""
        heard_at = time.monotonic()
        try:
            awaited = next(exchange)
            while time.monotonic() - heard_at < self.patience.seconds:
                ready = yield awaited  # several times a second, with nothing if nothing has happened
                awaited = exchange.send(ready)
                if ready:
                    heard_at = time.monotonic()
        except StopIteration as end:
            return end.value
        self.patience.give_up()
        self.pgconn.finish()
        raise psycopg.OperationalError(f"no answer in {self.patience.seconds:g} seconds (database_seconds)")
