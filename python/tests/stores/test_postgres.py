"""What only the PostgreSQL store does."""

import os
import signal
import socket
import time

import psycopg
import pytest
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from stores.postgres_server import sql
from stores.support import POLICY, call, gist, python, race, race_forks
from toolgate import ToolgateError
from toolgate._waiting import block_on
from toolgate.stores.postgres import PostgresStore

OTHER_BACKENDS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def search(session, id):
    return gist(session.send(call(id, "search", query=id)))


def test_without_psycopg_the_error_names_the_extra():
    script = """
import sys
sys.modules["psycopg"] = None
try:
    import toolgate.stores.postgres
except ImportError as error:
    print(error)
"""
    assert "extra `postgres`" in python(script)


@pytest.mark.parametrize("database", [None, "", "postgres://u:secret@[", "host=secret query_timeout=soon"])
def test_a_bad_connection_string_is_refused_and_not_quoted(database):
    with pytest.raises(ToolgateError) as raised:
        PostgresStore(database)
    assert raised.value.code == "bad_argument" and "secret" not in str(raised.value)


def test_the_first_use_says_why_it_cannot_connect(server):
    with pytest.raises(ToolgateError, match='"typo" does not exist'):
        PostgresStore(server.url("typo")).sessions()


def test_the_time_is_the_databases(url):
    with PostgresStore(url) as store:
        POLICY.stored_session(store, clock=lambda: 9e15).send(call("a", "refund"))
        assert store.pending()[0]["at"] / 1000 == pytest.approx(time.time(), abs=3600)


def test_a_pool_of_the_callers_stays_open_and_as_it_was(url):
    settings = {"row_factory": dict_row, "cursor_factory": psycopg.RawCursor}
    with ConnectionPool(url, min_size=1, kwargs=settings) as pool:
        with PostgresStore(pool) as store:
            session = POLICY.stored_session(store)
            assert search(session, "a") == "allow below_threshold"
            with pytest.raises(ToolgateError, match="two connections"):
                block_on(session._channel.exclusive().__aenter__())
        with pool.connection() as connection:
            assert not connection.autocommit
            assert connection.execute("SELECT count(*) FROM toolgate_log").fetchone() == {"count": 2}


def test_a_pool_of_the_callers_has_to_be_opened_after_a_fork(url):
    pool = ConnectionPool(url, min_size=1, open=False)
    store = PostgresStore(pool)

    def open_and_use(_):
        with pool:
            return search(POLICY.stored_session(store), "a")

    assert race_forks(1, open_and_use) == ["allow below_threshold"]
    with pool:
        session = POLICY.stored_session(store)
        [denial] = race_forks(1, lambda _: session.send(call("a", "search")))
        assert gist(denial) == "deny gate_error" and "forked" in denial["reason"]
        assert search(session, "a") == "allow below_threshold"


def test_a_role_with_its_own_schema_shares_the_store_that_is_there(url):
    with PostgresStore(url) as store:
        POLICY.stored_session(store, id="job")
    sql(url, "CREATE ROLE worker LOGIN; CREATE SCHEMA AUTHORIZATION worker")
    with PostgresStore(url.replace("toolgate@", "worker@")) as store:
        with pytest.raises(ToolgateError, match="permission denied"):
            store.sessions()
        sql(url, "GRANT ALL ON ALL TABLES IN SCHEMA public TO worker")
        assert search(POLICY.resume(store, "job"), "a") == "allow below_threshold"
    assert sql(url, "SELECT schemaname FROM pg_tables WHERE tablename = 'toolgate_log'") == [("public",)]


def test_nothing_is_allowed_while_the_server_is_down_and_nothing_answered_is_lost(server, url):
    with PostgresStore(f"{url}?connect_timeout=2") as store:
        session = POLICY.stored_session(store)
        assert search(session, "a") == "allow below_threshold"
        server.crash()
        try:
            assert search(session, "b") == "deny gate_error"
        finally:
            server.start()
        assert search(session, "c") == "allow below_threshold"
        assert session.status()["agents"][0]["totals"]["calls"] == 2


def test_connections_that_were_ended_while_idle_cost_no_denial(url):
    with PostgresStore(url) as store:
        session, *_ = race(4, lambda _: POLICY.stored_session(store))
        assert sql(url, f"SELECT pg_terminate_backend(pid, 10000) {OTHER_BACKENDS}")
        assert search(session, "a") == "allow below_threshold"


def test_a_server_that_freezes_ends_in_a_denial(url):
    with PostgresStore(url) as patient:
        POLICY.stored_session(patient, id="job")
    with PostgresStore(f"{url}?application_name=frozen&query_timeout=1000") as store:
        session = POLICY.resume(store, "job")
        [(backend,)] = sql(url, f"SELECT pid {OTHER_BACKENDS} AND application_name = 'frozen' AND query LIKE 'SELECT%'")
        os.kill(backend, signal.SIGSTOP)
        try:
            denial = session.send(call("a", "search"))
            assert gist(denial) == "deny gate_error" and "did not answer" in denial["reason"]
            assert search(session, "b") == "allow below_threshold"
        finally:
            os.kill(backend, signal.SIGCONT)


def test_a_server_that_never_greets_ends_in_an_error():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        store = PostgresStore(f"host=127.0.0.1 port={silent.getsockname()[1]} connect_timeout=2")
        with pytest.raises(ToolgateError, match="timeout") as raised:
            POLICY.stored_session(store)
    assert raised.value.code == "store"
