"""What a session does in either store."""

import json
import logging

import pytest
import wasmtime

from stores.support import POLICY, TOOLS, approval, call, connect, execute, gist, is_postgres, locked, outcome
from toolgate import ToolgateError, load_policy
from toolgate._module import current
from toolgate.stores import _session


def test_a_request_is_approved_by_another_worker_and_claimed_once(store, location):
    first = POLICY.stored_session(store, id="job", labels={"team": "billing"})
    request = first.handle(call("a", "refund", amount=5))["request"]

    with connect(location) as elsewhere:
        [found] = elsewhere.pending(request=request)
        assert found == {"session": "job", "labels": {"team": "billing"}, **first.status()["pending"][0]}
        second = load_policy(TOOLS).resume(elsewhere, found["session"])
        third = POLICY.stored_session(store, id="job")
        assert [first.resumed, second.resumed, third.resumed] == [False, True, True]
        assert gist(second.handle(approval(request))) == "allow approved"
        assert store.pending() == []

        claims = [session.handle({"event": "call", **found["call"], "claim": True}) for session in (first, second)]
        assert [gist(claim) for claim in claims] == ["allow approved", "deny already_started"]


def test_nothing_is_locked_while_a_person_decides_or_a_tool_runs(store):
    search = POLICY.stored_session(store, id="job").wrap("search", lambda: "found")
    session = POLICY.resume(store, "job", approver=lambda request: search() == "found")
    assert session.wrap("refund", search)() == "found"


def test_reading_waits_for_no_lock(store, location):
    POLICY.stored_session(store, id="job").send(call("a", "refund"))
    with connect(location) as elsewhere, locked(elsewhere, "job"):
        assert len(POLICY.resume(store, "job").status()["pending"]) == 1


def test_resuming_an_unknown_session_makes_none(store):
    with pytest.raises(ToolgateError, match="session") as raised:
        POLICY.resume(store, "typo")
    assert (raised.value.code, store.sessions()) == ("unknown_handle", [])


@pytest.mark.parametrize("options", [{"id": 7}, {"log": "audit.jsonl"}])
def test_an_option_that_a_store_cannot_honour_is_refused(store, options):
    with pytest.raises(ToolgateError) as raised:
        POLICY.stored_session(store, **options)
    assert (raised.value.code, store.sessions()) == ("bad_argument", [])


def test_the_log_keeps_step_with_the_state(store):
    session = POLICY.stored_session(store)
    session.wrap("search", lambda: "found")()
    assert json.loads(session.handle_json("{"))["error"]["code"] == "bad_event"
    assert [json.loads(line)["event"]["event"] for line in store.log(session.id)] == ["start", "call", "result"]


def test_a_snapshot_has_the_requests_that_are_kept_in_rows(store):
    session = POLICY.stored_session(store)
    requests = [session.send(call(id, "refund", order=id))["request"] for id in "abc"]
    session.send(approval(requests[1]))
    restored = POLICY.restore(session.snapshot())
    assert [pending["call"]["id"] for pending in restored.status()["pending"]] == ["a", "c"]
    assert gist(restored.send(call("b", "refund", order="b"))) == "allow approved"


def test_a_replaced_policy_holds_until_a_deploy_which_is_logged_once(store, caplog, monkeypatch):
    monkeypatch.setattr(_session, "_logged_warnings", set())
    session = POLICY.stored_session(store)
    session.send({"event": "policy", "text": "deny: [tool(search)]"})
    assert gist(POLICY.resume(store, session.id).send(call("a", "search"))) == "deny deny_rule"

    deployed = load_policy("trusted")
    caplog.clear()
    warnings = [deployed.resume(store, session.id).warning for _ in range(2)]
    assert "no longer holds" in warnings[0] and warnings[1] == warnings[0]
    assert caplog.record_tuples == [("toolgate", logging.WARNING, f"Session {session.id!r}: {warnings[0]}")]


def test_sessions_share_a_counter(store):
    policy = load_policy(f"limits: [{{match: tool(search), sum: cost, max: 500, per: month, by: $user}}]{TOOLS}")
    first, second, other = (policy.stored_session(store, vars={"user": user}) for user in ("ann", "ann", "bo"))
    answers = [gist(session.send(call("a", "search", cost=400))) for session in (first, second, other)]
    assert answers == ["allow below_threshold", "deny usage_limit", "allow below_threshold"]
    assert [(counter["used"], counter["left"]) for counter in second.usage()] == [(400, 100)]


def test_listeners_hear_what_is_committed_and_may_use_the_session(store):
    heard = []
    session = POLICY.stored_session(store, on_request=lambda news: heard.append(len(session.status()["pending"])))
    session.send(approval(session.send(call("a", "refund"))["request"]))
    assert heard == [1, 0]


def test_leaving_a_with_block_ends_neither_the_session_nor_its_policy(store):
    policy = load_policy(TOOLS)
    with policy.stored_session(store) as session:
        pass
    assert gist(session.send(call("a", "search"))) == "allow below_threshold"
    assert gist(policy.session().send(call("a", "search"))) == "allow below_threshold"


def test_a_closed_store_denies(store):
    session = POLICY.stored_session(store)
    store.close()
    assert gist(session.send(call("a", "search"))) == "deny gate_error"
    with pytest.raises(ToolgateError, match="closed"):
        store.sessions()


def test_the_state_does_not_move_when_its_line_cannot_be_written(store, location):
    heard = []
    session = POLICY.stored_session(store, id="job", on_decision=heard.append)
    snapshot, log = session.snapshot(), "toolgate_log" if is_postgres(location) else "log"
    execute(location, f"INSERT INTO {log} (session, seq, line) VALUES ('job', 2, 'in the way')")
    assert gist(session.send(call("a", "search"))) == "deny gate_error"
    assert (session.snapshot(), heard) == (snapshot, [])

    execute(location, f"DELETE FROM {log} WHERE seq = 2")
    assert gist(session.send(call("a", "search"))) == "allow below_threshold"


def test_an_output_that_cannot_be_recorded_is_not_lost(store):
    def search():
        store.close()
        return "found"

    assert POLICY.stored_session(store).wrap(search)() == "found"


def trap_at(monkeypatch, text):
    """Has the module trap at the next input that holds this text."""
    instance = current()
    exchange = instance._exchange

    def trapping(data):
        if text.encode() in data:
            raise wasmtime.Trap("unreachable")
        return exchange(data)

    monkeypatch.setattr(instance, "_exchange", trapping)


def test_a_trap_in_a_transaction_denies_one_call_and_the_session_goes_on(store, monkeypatch):
    session = POLICY.stored_session(store)
    request = session.send(call("a", "refund"))["request"]
    search = session.wrap("search", lambda: "found")
    trap_at(monkeypatch, '"in_parts"')
    assert [outcome(search), outcome(search)] == ["gate_error", "found"]
    assert gist(session.send(approval(request))) == "allow approved"
    assert len(store.log(session.id)) == 5


def test_a_result_is_recorded_after_a_trap_while_its_tool_ran(store, monkeypatch):
    def search():
        trap_at(monkeypatch, "")
        with pytest.raises(ToolgateError, match="trapped"):
            load_policy("manual")

    session = POLICY.stored_session(store)
    session.wrap(search)()
    assert json.loads(store.log(session.id)[-1])["event"]["event"] == "result"


def test_a_call_that_is_denied_for_a_trap_while_its_approver_thinks_cannot_be_approved_later(store, monkeypatch):
    session = POLICY.stored_session(store, approver=lambda _: trap_at(monkeypatch, "") or True)
    assert outcome(session.wrap("refund", lambda: "paid")) == "gate_error"
    assert store.pending() == store.pending(state="approved") == []
