"""Running a call that was approved elsewhere."""

import asyncio

import pytest

from stores.support import POLICY, TOOLS, approval, approved_refund, call, never_runs, outcome
from toolgate import ToolgateError, load_policy

BY_FACTS = load_policy(f"deny: [{{match: tool(refund), when: {{amount: {{gt: $facts.left}}}}}}]{TOOLS}")


def approve_with_facts(session, store):
    request = session.send({**call("a", "refund", amount=5), "facts": {"left": 10}})["request"]
    session.send(approval(request))
    return store.pending(state="approved")[0]


def test_an_approved_call_runs_once_even_if_it_was_remembered(store):
    session = POLICY.stored_session(store)
    session.send(approval(session.send(call("a", "refund", amount=5))["request"], remember="session"))
    [approved] = store.pending(state="approved")
    assert session.finish(approved, lambda amount: f"refunded {amount}") == "refunded 5"
    assert outcome(session.finish, approved, never_runs) == "refused"
    assert [ended["state"] for ended in session.outcomes()] == ["done"]
    assert store.pending(state="approved") == []


def test_an_async_tool_gets_the_arguments_as_they_were_edited(store):
    async def refund(amount):
        return amount

    session = POLICY.stored_session(store)
    session.send(approval(session.send(call("a", "refund", amount=500))["request"], args={"amount": 50}))
    assert asyncio.run(session.finish(store.pending(state="approved")[0], refund)) == 50


def test_the_call_of_a_sub_agent_is_finished_as_its_own(store):
    session = POLICY.stored_session(store)
    session.send({"event": "spawn", "child": "helper"})
    request = session.send({**call("a", "refund"), "agent": "helper"})["request"]
    session.send(approval(request, agent="helper"))
    assert session.finish(store.pending(state="approved")[0], lambda: "refunded") == "refunded"
    assert [(ended["agent"], ended["state"]) for ended in session.outcomes()] == [("helper", "done")]


def test_the_error_of_a_tool_is_raised_and_recorded(store):
    session = POLICY.stored_session(store)
    with pytest.raises(ZeroDivisionError):
        session.finish(approved_refund(session, store, amount=0), lambda amount: 1 / amount)
    assert [ended["state"] for ended in session.outcomes()] == ["failed"]


def test_nobody_is_asked_about_a_call_that_still_waits(store):
    asked = []
    session = POLICY.stored_session(store, approver=lambda request: asked.append(request) or True)
    session.send(call("a", "refund"))
    assert (outcome(session.finish, store.pending()[0], never_runs), asked) == ("refused", [])


def test_a_policy_that_reads_facts_needs_fresh_ones(store):
    session = BY_FACTS.stored_session(store)
    approved = approve_with_facts(session, store)
    with pytest.raises(ToolgateError, match="by facts"):
        session.finish(approved, never_runs)
    assert session.finish(approved, lambda amount: amount, facts={"left": 5}) == 5


def test_facts_that_have_changed_deny_an_approved_call(store):
    session = BY_FACTS.stored_session(store)
    approved = approve_with_facts(session, store)
    assert outcome(session.finish, approved, never_runs, facts=lambda args: {"left": args["amount"] - 1}) == "deny_rule"


def test_a_store_that_fails_runs_nothing(store):
    session = POLICY.stored_session(store)
    approved = approved_refund(session, store)
    store.close()
    assert outcome(lambda: session.finish(approved, never_runs, facts={})) == "gate_error"
    with pytest.raises(ToolgateError, match="closed"):
        session.finish(approved, never_runs)


def test_calls_of_several_sessions_are_each_finished_on_what_the_others_did(store):
    for id in "abc":
        approve_with_facts(BY_FACTS.stored_session(store, id=id), store)
    left = [5]

    async def refund(amount):
        await asyncio.sleep(0.05)
        left[0] -= amount

    async def finish_all():
        finishing = [
            BY_FACTS.resume(store, approved["session"]).finish(approved, refund, facts=lambda _: {"left": left[0]})
            for approved in store.pending(state="approved")
        ]
        return await asyncio.gather(*finishing, return_exceptions=True)

    assert sorted(type(ended).__name__ for ended in asyncio.run(finish_all())) == ["DeniedError"] * 2 + ["NoneType"]
    assert left == [0]
