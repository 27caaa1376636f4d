"""The SQLite store."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager

from .._errors import ToolgateError
from ._sqlite_file import PATIENCE_SECONDS, PatientConnection, connect, open_store
from ._sqlite_tables import SqliteTables
from ._store import Store, Tables, faults_of

__all__ = ["SqliteStore"]


class SqliteStore(Store):
    """A store in one file, which any number of processes on a machine may share, in any host."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """If the file or its folder is new, it is made for its owner alone. An earlier release's is upgraded."""
        if "://" in str(path):
            raise ToolgateError("bad_argument", "SqliteStore takes a file's path, such as `state.db`, and not a URL.")
        self._path = os.path.abspath(path)  # It is then never taken for `:memory:` or a URI.
        self._files = [self._path + suffix for suffix in ("", "-wal", "-shm", "-journal", "-turn")]
        self._connection: PatientConnection | None = None
        self._in_use = threading.Lock()
        self._is_closed = False
        with _forking:
            _stores.add(self)
        with self._tables():
            pass

    def close(self) -> None:
        with self._in_use:
            self._is_closed = True
            self._disconnect()

    @contextmanager
    def _tables(self, takes_long: bool = False) -> Iterator[Tables]:
        with self._faults():
            if not self._in_use.acquire(timeout=PATIENCE_SECONDS):
                raise sqlite3.OperationalError("database is locked")
            try:
                if self._is_closed:
                    raise sqlite3.ProgrammingError("it is closed")
                self._connection = self._connection or open_store(self._path)
                yield SqliteTables(self._connection)
                self._connection.rollback()
            except BaseException:
                self._disconnect()  # That rolls back, in whatever state it was left.
                raise
            finally:
                self._in_use.release()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """The turn is the lock on an empty database beside the store, which ends if its process does."""
        with self._faults(), closing(connect(self._path + "-turn")) as turn:
            turn.execute("PRAGMA journal_mode = OFF")
            turn.execute("BEGIN IMMEDIATE")
            yield

    def _faults(self) -> AbstractContextManager[None]:
        return faults_of(f"The store {self._path}", sqlite3.Error)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


# A child does not inherit its parent's locks on a file, but SQLite would think that it had, even on a connection
# of the child's own. That can corrupt the file. So no connection is open during a fork.
_stores: weakref.WeakSet[SqliteStore] = weakref.WeakSet()
_forking = threading.Lock()
_paused = ExitStack()


def _pause_stores() -> None:
    _forking.acquire()
    for store in _stores:
        _paused.enter_context(store._in_use)
        store._disconnect()


def _resume_stores() -> None:
    _paused.close()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_pause_stores, after_in_parent=_resume_stores, after_in_child=_resume_stores)
