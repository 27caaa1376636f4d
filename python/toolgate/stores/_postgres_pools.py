"""Lends connections to PostgreSQL: live ones, of this process, on which a silent server cannot hang the caller."""

import os
import re
import socket
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow, tuple_row
from psycopg_pool import ConnectionPool, PoolTimeout

from .._errors import ToolgateError

Connection = psycopg.Connection[Any]

CONNECT_SECONDS = 10
QUERY_SECONDS = 30.0  # Longer than the schema lets an event wait for its session's lock.
MAX_CONNECTIONS = 4

# The other hosts read this parameter, and libpq would refuse it.
QUERY_TIMEOUT = re.compile(r"(?<=[?&\s])query_timeout=([^&\s]*)&?")


class Pool(ABC):
    patience = QUERY_SECONDS
    """How many seconds the server may take over a transaction."""
    size: int

    @contextmanager
    def lend(self) -> Iterator[Connection]:
        """A connection that begins no transaction by itself. One that is left open is rolled back."""
        pool = self._of_this_process()
        while _has_hung_up(connection := pool.getconn()):
            connection.close()
            pool.putconn(connection)
        autocommit = connection.autocommit
        try:
            connection.autocommit = True
            yield connection
        finally:
            if connection.info.transaction_status == TransactionStatus.IDLE:
                connection.autocommit = autocommit
            else:
                connection.close()  # That rolls back, in whatever state it was left, and waits for nothing.
            pool.putconn(connection)

    def lend_first(self) -> AbstractContextManager[Connection]:
        """The same, where nothing is known to work yet."""
        return self.lend()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _of_this_process(self) -> ConnectionPool[Any]: ...


class OwnPool(Pool):
    size = MAX_CONNECTIONS

    def __init__(self, url: str) -> None:
        if found := QUERY_TIMEOUT.search(url):
            if not found[1].isdecimal() or int(found[1]) == 0:
                raise ToolgateError("bad_argument", "`query_timeout` has to be a number of milliseconds, above 0.")
            url, self.patience = url.replace(found[0], ""), int(found[1]) / 1000
        try:
            given = conninfo_to_dict(url)
            seconds = int(given.get("connect_timeout") or 0)
        except (psycopg.Error, ValueError):
            # Its message may quote the password.
            raise ToolgateError("bad_argument", "The connection string of PostgreSQL cannot be read.") from None
        self._connect_seconds = seconds if seconds > 0 else CONNECT_SECONDS
        self._settings: dict[str, Any] = {**given, "connect_timeout": self._connect_seconds, "client_encoding": "utf8"}
        # After a fork, the parent's pool is left alone. Its connections are still in use, and its threads are gone.
        self._by_process: dict[int, ConnectionPool[Any]] = {}
        self._seems_down = False
        weakref.finalize(self, _close_own, self._by_process)  # Left open, its threads would hold up the exit.

    @contextmanager
    def lend(self) -> Iterator[Connection]:
        """While the server is down, only the first event waits out the pool's time-out."""
        if self._seems_down:
            with self.lend_first():
                self._seems_down = False
        try:
            with super().lend() as connection:
                yield connection
        except PoolTimeout:
            self._seems_down = True
            raise

    def lend_first(self) -> AbstractContextManager[Connection]:
        """A pool would hide a wrong password or address behind its time-out."""
        return closing(psycopg.connect(autocommit=True, **self._settings))

    def close(self) -> None:
        _close_own(self._by_process)

    def _of_this_process(self) -> ConnectionPool[Any]:
        pool = self._by_process.get(os.getpid()) or self._by_process.setdefault(os.getpid(), self._make())
        pool.open()
        return pool

    def _make(self) -> ConnectionPool[Any]:
        return ConnectionPool(
            kwargs=self._settings,
            name="toolgate",
            open=False,
            min_size=0,
            max_size=self.size,
            timeout=self._connect_seconds,
            # Its pauses between attempts double, so after a long outage it would be slow to notice the end.
            reconnect_timeout=self._connect_seconds,
        )


class CallersPool(Pool):
    def __init__(self, pool: ConnectionPool[Any]) -> None:
        self._pool, self.size = pool, pool.max_size
        self._process = None if pool.closed else os.getpid()

    def close(self) -> None:
        pass

    def _of_this_process(self) -> ConnectionPool[Any]:
        if not self._pool.closed:
            self._process = self._process or os.getpid()
        if self._process not in (None, os.getpid()):
            raise psycopg.InterfaceError(
                "its pool was opened before this process was forked. Open it afterwards, or give the store a URL"
            )
        return self._pool


def cursor_of(connection: Connection) -> psycopg.Cursor[TupleRow]:
    """A caller's pool may have other kinds of cursors and rows."""
    return psycopg.Cursor(connection, row_factory=tuple_row)


@contextmanager
def answers_within(seconds: float, connection: Connection) -> Iterator[None]:
    """Cuts the connection if the block takes longer. libpq has no such limit, and a frozen server enforces none."""
    is_late = threading.Event()
    with socket.socket(fileno=socket.dup(connection.fileno())) as line:

        def cut() -> None:
            is_late.set()
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(seconds, cut)
        timer.start()
        try:
            yield
        except psycopg.OperationalError as error:
            if is_late.is_set():
                raise TimeoutError(f"the server did not answer within {seconds:g} seconds") from error
            raise
        finally:
            timer.cancel()
            timer.join()


def _close_own(by_process: dict[int, ConnectionPool[Any]]) -> None:
    if pool := by_process.get(os.getpid()):
        pool.close()


def _has_hung_up(connection: Connection) -> bool:
    """Whether the server ended an idle connection, as in a restart. It takes no round trip, which could hang."""
    try:
        connection.pgconn.consume_input()  # This may read the server's last words, and the next then meets the end.
        connection.pgconn.consume_input()
    except psycopg.OperationalError:
        return True
    return False
