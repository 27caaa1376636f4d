"""The PostgreSQL store, which needs the extra `postgres`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from .._errors import ToolgateError
from ._store import Store, Tables, faults_of, schema

try:
    import psycopg
    from psycopg_pool import ConnectionPool
except ImportError as error:
    raise ImportError("PostgresStore needs psycopg. Install toolgate with its extra `postgres`.") from error

from ._postgres_pools import CallersPool, OwnPool, Pool, answers_within, cursor_of
from ._postgres_tables import BEGIN, PostgresTables

__all__ = ["PostgresStore"]

LONG_WORK_FACTOR = 20
SCHEMA_VERSION = 3

# It holds until the transaction or its connection ends, however long a tool runs. JavaScript takes the same lock.
TAKE_TURN = f"""{BEGIN};
    SET LOCAL idle_in_transaction_session_timeout = 0;
    SET LOCAL lock_timeout = '20s';
    SELECT pg_advisory_xact_lock(hashtextextended('toolgate turn ' || 'toolgate_sessions'::regclass::oid, 0))"""


class PostgresStore(Store):
    """A store that processes on many machines may share, in any host. The database keeps the time."""

    def __init__(self, database: str | ConnectionPool[Any]) -> None:
        """Takes a connection string, or a pool that stays the caller's. It connects when it is first used."""
        self._pool: Pool
        if isinstance(database, ConnectionPool):
            self._pool = CallersPool(database)
        elif isinstance(database, str) and database:
            self._pool = OwnPool(database)
        else:
            raise ToolgateError("bad_argument", "PostgresStore needs a connection string, or a `ConnectionPool`.")
        self._has_schema = self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._pool.close()

    @contextmanager
    def _tables(self, takes_long: bool = False) -> Iterator[Tables]:
        patience = self._pool.patience * (LONG_WORK_FACTOR if takes_long else 1)
        with self._connection() as connection, answers_within(patience, connection):
            yield PostgresTables(cursor_of(connection))
            connection.rollback()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if self._pool.size == 1:
            message = "A queued call with facts needs two connections, one to hold its turn. Raise the pool's size."
            raise ToolgateError("store", message)
        with self._connection() as connection:
            with answers_within(self._pool.patience, connection):
                cursor_of(connection).execute(TAKE_TURN, prepare=False)
            yield
            # What the block did is done. If the connection broke, the lock went with it.
            with suppress(psycopg.Error, TimeoutError), answers_within(self._pool.patience, connection):
                connection.rollback()

    @contextmanager
    def _connection(self) -> Iterator[psycopg.Connection[Any]]:
        with faults_of("PostgreSQL", psycopg.Error):
            if self._is_closed:
                raise psycopg.InterfaceError("the store is closed")
            if not self._has_schema:
                with self._pool.lend_first() as connection:
                    self._bring_up_to_date(connection)
                self._has_schema = True
            with self._pool.lend() as connection:
                yield connection

    def _bring_up_to_date(self, connection: psycopg.Connection[Any]) -> None:
        """The schema's own file finds the store, checks its version, and makes or upgrades it."""
        patience = self._pool.patience
        with answers_within(patience, connection):
            version = PostgresTables(cursor_of(connection)).version()
        if version is not None and version < SCHEMA_VERSION:  # An upgrade rewrites the whole log.
            patience *= LONG_WORK_FACTOR
        with answers_within(patience, connection):
            cursor_of(connection).execute(schema("postgres.sql"), prepare=False)
