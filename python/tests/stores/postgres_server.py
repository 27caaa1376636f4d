"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

NOBODY = 65534


def find_programs():
    """The folder of PostgreSQL's programs, if they are installed."""
    places = [*map(Path, os.get_exec_path()), *Path("/usr/lib/postgresql").glob("*/bin")]
    return next(((place / "initdb").resolve().parent for place in places if (place / "initdb").exists()), None)


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


class PostgresServer:
    def __init__(self, programs):
        self.programs, self._data = programs, Path(tempfile.mkdtemp(prefix="toolgate-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = {"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}
        if self._user:
            os.chown(self._data, NOBODY, NOBODY)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._run("initdb", "-U", "toolgate", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()

    def url(self, database="postgres"):
        return f"postgres://toolgate@127.0.0.1:{self._port}/{database}"

    def empty_database(self):
        sql(self.url(), "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC")
        return self.url()

    def start(self):
        settings = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", self._data / "server.log", "-o", settings)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        if (self._data / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._data)

    def _run(self, program, *args):
        command = [self.programs / program, "-D", self._data, *args]
        subprocess.run(command, cwd=self._data, check=True, stdout=subprocess.DEVNULL, **self._user)
