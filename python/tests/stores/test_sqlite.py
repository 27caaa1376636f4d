"""What only the SQLite store does."""

import os
import stat

import pytest

from stores.support import POLICY, call, gist, locked, python
from toolgate import ToolgateError, load_policy
from toolgate.stores import _sqlite_file
from toolgate.stores.sqlite import SqliteStore


def test_importing_toolgate_loads_no_database():
    assert python("import sys, toolgate; print({'sqlite3', 'psycopg'} & set(sys.modules))") == "set()\n"


def test_new_files_and_folders_are_for_their_owner_alone(tmp_path):
    with SqliteStore(tmp_path / "a/b/gate.db") as store:
        POLICY.stored_session(store)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {"a": 0o700, "b": 0o700, "gate.db": 0o600, "gate.db-wal": 0o600, "gate.db-shm": 0o600}


def test_a_session_protects_the_files_of_its_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy = load_policy("{extends: full-auto, tools: {save: {writes: path}}}")
    with SqliteStore("gate.db") as store:
        session = policy.stored_session(store, workspace=str(tmp_path))
        paths = ["notes.db", "gate.db", "gate.db-wal", "gate.db-shm", "gate.db-journal", "gate.db-turn"]
        allowed = [path for path in paths if session.send(call(path, "save", path=path))["decision"] == "allow"]
    assert allowed == ["notes.db"]


def test_a_special_name_is_only_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SqliteStore(":memory:").close()
    assert os.path.getsize(":memory:") > 0


def test_a_url_is_not_taken_for_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ToolgateError, match="not a URL"):
        SqliteStore("sqlite:///gate.db")
    assert os.listdir() == []


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("These are notes. " * 20)
    for path in (notes, notes / "gate.db", tmp_path):
        with pytest.raises(ToolgateError) as raised:
            SqliteStore(path)
        assert raised.value.code == "store" and str(path) in str(raised.value)
    assert notes.read_text() == "These are notes. " * 20


def test_a_lock_that_is_never_given_up_ends_in_a_denial(file, monkeypatch):
    monkeypatch.setattr(_sqlite_file, "PATIENCE_SECONDS", 0.05)
    with SqliteStore(file) as store, SqliteStore(file) as frozen:
        session = POLICY.stored_session(store)
        with locked(frozen, session.id):
            denial = session.send(call("a", "search"))
        assert gist(denial) == "deny gate_error" and "locked" in denial["reason"]
        assert gist(session.send(call("a", "search"))) == "allow below_threshold"
