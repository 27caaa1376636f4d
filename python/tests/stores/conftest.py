"""A test that takes `location` or `store` runs against both stores."""

import pytest

from stores.postgres_server import PostgresServer, find_programs
from stores.support import connect, lacks, toolgate


@pytest.fixture(scope="session")
def server():
    server = PostgresServer(find_programs() or lacks("PostgreSQL is not installed."))
    yield server
    server.remove()


@pytest.fixture
def url(server):
    return server.empty_database()


@pytest.fixture
def file(tmp_path):
    return str(tmp_path / "state" / "gate.db")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request):
    return request.getfixturevalue("file" if request.param == "sqlite" else "url")


@pytest.fixture
def store(location):
    with connect(location) as store:
        yield store


@pytest.fixture
def command(location, tmp_path):
    """Runs the command on the same store."""
    return lambda *args: toolgate(tmp_path, *args, "--store", location)
