"""Threads and processes that use one store at once."""

import threading
from collections import Counter

import pytest

from stores.support import POLICY, TOOLS, approved_refund, call, connect, gist, outcome, python, race, race_forks
from toolgate import load_policy

WORKERS = 6


@pytest.fixture(params=[race, race_forks], ids=["threads", "processes"])
def racing(request):
    return request.param


def test_workers_that_start_together_make_the_schema_once(location, racing):
    def begin(number):
        with connect(location) as store:
            return POLICY.stored_session(store, id="shared").resumed

    assert Counter(racing(WORKERS, begin)) == {False: 1, True: WORKERS - 1}


def test_one_of_the_workers_runs_an_approved_call(store, racing):
    approved = approved_refund(POLICY.stored_session(store, id="job"), store)
    outcomes = racing(WORKERS, lambda _: outcome(POLICY.resume(store, "job").finish, approved, lambda: "refunded"))
    assert outcomes.count("refunded") == 1
    assert set(outcomes) <= {"refunded", "already_started", "refused"}  # While it runs, and once it is over.


@pytest.mark.parametrize("scope", ["", ", per: month, by: $user"], ids=["one session", "across sessions"])
def test_workers_share_one_cap(store, racing, scope):
    policy = load_policy(f"limits: [{{match: tool(search), max: 25{scope}}}]{TOOLS}")
    policy.stored_session(store, id="shared")

    def work(worker):
        session = policy.stored_session(store, id=str(worker) if scope else "shared", vars={"user": "ann"})
        return [gist(session.send(call(f"{worker}-{n}", "search", query=[worker, n]))) for n in range(10)]

    answers = Counter(answer for answers in racing(WORKERS, work) for answer in answers)
    assert answers == {"allow below_threshold": 25, "deny usage_limit": 35}


def test_a_fork_is_safe_while_another_thread_writes(store):
    session, is_done, sent = POLICY.stored_session(store), threading.Event(), []

    def send(_=None):
        return session.send({"event": "user"})

    def keep_sending():
        while not is_done.wait(0.001):
            sent.append(send())

    writer = threading.Thread(target=keep_sending)
    writer.start()
    try:
        sent.extend(race_forks(WORKERS, send))
    finally:
        is_done.set()
        writer.join()
    assert len(store.log(session.id)) == 1 + len(sent)


def test_a_child_keeps_what_it_writes_after_its_parent_has_closed_the_store(location):
    script = """
import os, sys
from toolgate import load_policy
from toolgate.stores.postgres import PostgresStore
from toolgate.stores.sqlite import SqliteStore

store = (PostgresStore if sys.argv[1].startswith("postgres:") else SqliteStore)(sys.argv[1])
session = load_policy("manual").stored_session(store, id="job")
(has_written, to_parent), (has_closed, to_child) = os.pipe(), os.pipe()
if os.fork() == 0:
    session.send({"event": "user"})
    os.write(to_parent, b".")
    os.read(has_closed, 1)
    session.send({"event": "user"})
    os._exit(0)
os.read(has_written, 1)
session.send({"event": "user"})
store.close()
os.write(to_child, b".")
os.wait()
"""
    python(script, location)
    with connect(location) as store:
        assert len(store.log("job")) == 4
