"""Opens a SQLite store's file, and brings its schema up to date."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ._store import schema

MIGRATIONS = ["version-1.sql", "version-2.sql", "version-3.sql"]
OLDEST_SQLITE = (3, 38)  # The migrations use `->>`.
PATIENCE_SECONDS = 15.0
PAUSE_SECONDS = 0.002


class PatientConnection(sqlite3.Connection):
    """Waits for a lock in short, even pauses. SQLite's own grow, which starves those who have waited longest."""

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if str(error) != "database is locked" or time.monotonic() > deadline:
                    raise
            time.sleep(PAUSE_SECONDS)


def connect(path: str) -> PatientConnection:
    """If the file or its folder is new, it is made for its owner alone."""
    for folder in reversed(Path(path).parents):
        if not folder.is_dir():
            folder.mkdir(0o700, exist_ok=True)
    # Only a new file is opened here: closing an old one would drop this process's locks on it.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    return PatientConnection(path, timeout=0, isolation_level=None, check_same_thread=False)


def open_store(path: str) -> PatientConnection:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise sqlite3.NotSupportedError(f"it needs SQLite 3.38 or later, and Python has {sqlite3.sqlite_version}")
    connection = connect(path)
    try:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        if _migrations_due(connection):
            _migrate(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _migrations_due(connection: PatientConnection) -> list[str]:
    [version], latest = connection.execute("PRAGMA user_version").fetchone(), len(MIGRATIONS)
    if not 0 <= version <= latest:
        raise sqlite3.DatabaseError(f"its schema is version {version}, and this release reads up to version {latest}")
    return MIGRATIONS[version:]


def _migrate(connection: PatientConnection) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("BEGIN IMMEDIATE")
    for migration in _migrations_due(connection):  # Another process may have been here first.
        for statement in _statements(schema(migration)):  # `executescript` would commit first, and so unlock.
            connection.execute(statement)
    connection.execute("COMMIT")


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
