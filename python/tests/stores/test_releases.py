"""Stores that other releases have written."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from stores.support import CHECKOUT, approval, connect, execute, gist, is_postgres, race
from toolgate import ToolgateError, load_policy

RELEASES = sorted((CHECKOUT / "tests/compat/releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request, location):
    """Fills the store as the release did."""
    recorded = request.param / "recorded"
    if is_postgres(location):
        psql = request.getfixturevalue("server").programs / "psql"
        command = [psql, "-X", "-v", "ON_ERROR_STOP=1", "-f", recorded / "postgres.sql", location]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    else:
        Path(location).parent.mkdir()
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript((recorded / "sqlite.sql").read_text("utf-8"))
    return request.param


def test_racing_workers_upgrade_the_store_of_a_release_and_finish_its_call(release, location, command):
    def list_requests(_):
        with connect(location) as store:
            return store.pending()

    listed = json.loads(command("pending", "--json"))  # The command reads it without an upgrade.
    found = race(4, list_requests)
    assert [[it["request"] for it in requests] for requests in found] == [[it["request"] for it in listed]] * 4

    waiting = found[0][-1]
    policy = release / "sessions/stored/policy.yaml"
    with connect(location) as store:
        session = load_policy(policy.read_text("utf-8")).resume(store, waiting["session"])
        assert gist(session.send(approval(waiting["request"], role="manager"))) == "allow approved"
        [approved] = store.pending(state="approved", request=waiting["request"])
        assert session.finish(approved, dict) == waiting["call"]["args"]
    command("replay", policy, "--verify")


def test_the_store_of_a_later_release_is_refused(location):
    with connect(location) as store:
        store.sessions()
    execute(location, "UPDATE toolgate_schema SET version = 4" if is_postgres(location) else "PRAGMA user_version = 4")
    with pytest.raises(ToolgateError, match="version 4, and this release reads") as raised:
        connect(location).sessions()
    assert raised.value.code == "store"
