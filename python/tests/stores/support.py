"""What the tests of the stores share."""

import multiprocessing
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from stores.postgres_server import sql
from toolgate import DeniedError, load_policy
from toolgate.stores.postgres import PostgresStore
from toolgate.stores.sqlite import SqliteStore

CHECKOUT = Path(__file__).resolve().parents[3]
TOOLS = """
tools: {search: {risk: low}, refund: {risk: high}}
"""
POLICY = load_policy(TOOLS)


def lacks(what):
    if os.getenv("CI"):
        pytest.fail(what)
    pytest.skip(what)


def is_postgres(location):
    return location.startswith("postgres:")


def connect(location):
    return PostgresStore(location) if is_postgres(location) else SqliteStore(location)


def execute(location, statement):
    """Runs a statement behind the store's back."""
    if is_postgres(location):
        return sql(location, statement)
    with closing(sqlite3.connect(location, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


@contextmanager
def locked(store, id):
    """Holds a session's lock, as a worker does in the middle of an event."""
    with store._tables() as tables:
        tables.open(id)
        yield


def call(id, tool, /, **args):
    return {"event": "call", "id": id, "tool": tool, "args": args}


def approval(request, **fields):
    return {"event": "resolve", "request": request, "approve": True, **fields}


def approved_refund(session, store, **args):
    """Has a refund asked for and approved, and gives it as the store lists it."""
    request = session.send(call("a", "refund", **args))["request"]
    session.send(approval(request))
    [approved] = store.pending(state="approved", request=request)
    return approved


def gist(answer):
    return f"{answer['decision']} {answer['code']}"


def outcome(work, *args, **kwargs):
    """What a gated function gives, or the code of its denial."""
    try:
        return work(*args, **kwargs)
    except DeniedError as denied:
        return denied.decision["code"]


def never_runs(**args):
    pytest.fail("The tool ran.")


def race(count, work):
    """Starts `work(number)` in this many threads at once."""
    barrier = threading.Barrier(count)

    def run(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, range(count)))


def race_forks(count, work):
    """As `race`, in processes that inherit the open store."""
    context = multiprocessing.get_context("fork")
    barrier, results = context.Barrier(count), context.Queue()

    def run(number):
        barrier.wait()
        results.put(work(number))

    workers = [context.Process(target=run, args=[number], daemon=True) for number in range(count)]
    for worker in workers:
        worker.start()
    found = [results.get(timeout=60) for _ in workers]
    for worker in workers:
        worker.join()
    return found


def toolgate(home, *args, input=""):
    """Runs the command, and gives what it prints. Its hooks keep their sessions in `home`."""
    program = CHECKOUT / "target/release/toolgate"
    if not program.exists():
        lacks("The command is not built. `cargo xtask build` builds it.")
    environment = {"HOME": str(home), "TOOLGATE_STATE": str(home)}
    done = subprocess.run([program, *args], cwd=home, env=environment, input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(script, *args):
    """Runs a script in a process of its own, which has to end by itself and complain of nothing."""
    environment = {**os.environ, "PYTHONPATH": str(CHECKOUT / "python")}
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script, *args]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
