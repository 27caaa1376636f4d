"""The module's life in a process: traps, forks, and what is freed."""

import gc
import json
import multiprocessing
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from toolgate import DeniedError, ToolgateError, _module, load_policy

CALL = {"event": "call", "id": "1", "tool": "search"}


def make_it_trap():
    """Wipes the module's memory, so that its next call really traps."""
    instance = _module.current()
    memory = instance._exports["memory"]
    memory.write(instance._store, b"\xff" * memory.data_len(instance._store), 0)


def test_after_a_trap_old_sessions_deny_and_the_rest_goes_on():
    policy = load_policy("full-auto")
    session = policy.session()
    snapshot = session.snapshot()
    make_it_trap()

    for answer in (session.handle(CALL), session.send(CALL), json.loads(session.handle_json(json.dumps(CALL)))):
        assert (answer["decision"], answer["code"]) == ("deny", "gate_error")
    with pytest.raises(ToolgateError, match="trapped"):
        session.send({"event": "result", "id": "1"})

    # The new instance gives out the old one's numbers again.
    for fresh in (policy.session(), policy.restore(snapshot)):
        assert fresh.send(CALL)["decision"] == "allow"
    with pytest.raises(DeniedError, match="trapped"):
        session.wrap("search", lambda: pytest.fail("It ran."))()


def test_a_trap_is_survived_though_faulthandler_has_taken_the_signals():
    package = Path(_module.__file__).parents[1]
    program = """if True:
        import faulthandler, runpy, sys, toolgate
        session = toolgate.load_policy("full-auto").session()
        faulthandler.enable()
        runpy.run_path(sys.argv[1])["make_it_trap"]()
        print(session.send({"event": "turn"})["code"])
    """
    assert subprocess.check_output([sys.executable, "-c", program, __file__], cwd=package, text=True) == "gate_error\n"


def test_a_trap_while_the_approver_thinks_denies_the_call():
    session = load_policy("manual").session(approver=lambda _: make_it_trap() or True)
    with pytest.raises(DeniedError) as denied:
        session.wrap("deploy", lambda: pytest.fail("It ran."))()
    assert denied.value.decision["code"] == "gate_error"


def test_a_trap_while_the_tool_runs_does_not_lose_its_output():
    assert load_policy("full-auto").session().wrap("pay", lambda: make_it_trap() or "paid")() == "paid"


def test_code_that_interrupts_a_call_into_the_module_cannot_make_another(monkeypatch):
    session, instance = load_policy("full-auto").session(), _module.current()
    exchange = instance._exchange

    def interrupted(data):
        with pytest.raises(ToolgateError, match="in mid-call"):
            session.status()
        return exchange(data)

    monkeypatch.setattr(instance, "_exchange", interrupted)
    assert session.send(CALL)["decision"] == "allow"


def test_sessions_and_calls_that_are_dropped_take_no_memory():
    def churn():
        for n in range(2000):
            policy.session(id=str(n)).wrap("search", lambda: "found")()
        gc.collect()
        instance = _module.current()
        return instance._exports["memory"].data_len(instance._store)

    policy = load_policy("full-auto")
    assert churn() == churn()


def test_an_event_that_is_too_large_is_refused_and_the_session_goes_on():
    session = load_policy("full-auto").session()
    with pytest.raises(ToolgateError) as refused:
        session.handle({**CALL, "args": {"text": "x" * (17 << 20)}})
    assert refused.value.code == "too_large"
    assert session.handle({**CALL, "args": {"text": "x" * (1 << 20)}})["decision"] == "allow"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_is_forked_while_another_thread_decides_can_decide_too():
    policy, done = load_policy("full-auto"), threading.Event()

    shared = policy.session(on_decision=lambda _: None)

    def keep_deciding():
        while not done.is_set():
            shared.handle({"event": "turn"})

    def decide():
        assert policy.session().handle(CALL)["decision"] == shared.handle(CALL)["decision"] == "allow"

    busy = threading.Thread(target=keep_deciding)
    busy.start()
    try:
        for _ in range(10):
            child = multiprocessing.get_context("fork").Process(target=decide, daemon=True)
            child.start()
            child.join(60)
            assert child.exitcode == 0
    finally:
        done.set()
        busy.join()
