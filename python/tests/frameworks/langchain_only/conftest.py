"""What is particular to LangChain. A test that takes `desk` runs by `invoke` and by `ainvoke`."""

import sys
from functools import partial

import pytest

from frameworks.langchain_only.desk import Desk


@pytest.fixture(params=[False, True], ids=["invoke", "ainvoke"])
def is_async(request):
    return request.param


@pytest.fixture
def desk_with(is_async, tmp_path):
    """Takes changes to the shop's policy, and the session's options."""
    return partial(Desk, is_async, tmp_path / "log.jsonl")


@pytest.fixture
def desk(desk_with):
    return desk_with()


@pytest.fixture
def inherited_config(is_async):
    if is_async and sys.version_info < (3, 11):
        pytest.skip("Before Python 3.11, LangGraph does not pass a run's config on within an async node.")
