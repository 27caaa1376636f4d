"""Runs async tests, and gives each scenario every framework, plain and streaming, in memory and in a store.

A scenario's parameters say which of these it varies by. `-k langchain_driver` picks one framework's.
Its docstring is the title of its twin in tests/frameworks/scenarios, as test_twins.py checks.
"""

import asyncio
import inspect
from pathlib import Path

import pytest

pytest.register_assert_rewrite("frameworks.world")

from frameworks.world import SHOP, Conversation, load_driver, policy_of  # noqa: E402
from toolgate.stores.sqlite import SqliteStore  # noqa: E402

DRIVERS = sorted(file.stem for file in Path(__file__).with_name("drivers").glob("*_driver.py"))
DEADLOCK_SECONDS = 60


def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    fixtures = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    asyncio.run(asyncio.wait_for(test(**fixtures), DEADLOCK_SECONDS))
    return True


@pytest.fixture(params=DRIVERS)
def driver(request):
    module = load_driver(request.param)
    if reason := getattr(module, "LEFT_OUT", {}).get(request.node.originalname):
        pytest.skip(reason)
    return module


@pytest.fixture(params=[False, True], ids=["plain", "streaming"])
def stream(request):
    return request.param


@pytest.fixture
def store_file(tmp_path):
    return tmp_path / "sessions.db"


@pytest.fixture
def store(store_file):
    with SqliteStore(store_file) as store:
        yield store


@pytest.fixture(params=["in_memory", "in_a_store"])
def start(request, driver, stream):
    """Begins a conversation under the shop's policy with these changes, and gives it with its session."""

    def start(changes=None, *, tools=None, **options):
        policy = policy_of({**SHOP, **(changes or {})})
        if request.param == "in_memory":
            session = policy.session(**options)
        else:
            session = policy.stored_session(request.getfixturevalue("store"), **options)
        return Conversation(driver, session, stream=stream, options=tools), session

    return start
