"""What the adapters share, where no scenario reaches."""

import asyncio

import pytest

from frameworks.world import CAPPED, SHOP, Conversation, pending, policy_of, stopped
from toolgate import DeniedError
from toolgate.adapters import stop_of, subagent
from toolgate.adapters._calls import ModelCall
from toolgate.adapters._gate import Gate, Run

TWO_REFUNDS = {"allow": ["tool(refund)"], "limits": [{"match": "tool(refund)", "max": 2}]}


def refund(id):
    return ModelCall(id, "refund", {"order": id, "amount": 20})


async def test_a_call_that_is_cancelled_as_it_waits_for_its_turn_holds_no_share_of_a_limit():
    gate = Gate(policy_of(TWO_REFUNDS).session(), {"refund": {"facts": lambda _: {}}})
    assert [await gate.judge(refund(id)) for id in "ab"] == [Run(), Run()]
    paid = asyncio.Event()
    first, second = (asyncio.create_task(gate.run(refund(id), lambda _: paid.wait())) for id in "ab")
    await asyncio.sleep(0)
    second.cancel()
    with pytest.raises(asyncio.CancelledError):
        await second
    paid.set()
    assert ((await first).status, await gate.judge(refund("c"))) == ("done", Run())


async def test_turns_that_overlap_both_begin(store):
    gate = Gate(policy_of({**SHOP, **TWO_REFUNDS}).stored_session(store))
    assert [await gate.judge(refund(id)) for id in "ab"] == [Run(), Run()]
    await asyncio.gather(*(gate.turn("Go.", from_user=True, answered=[]) for _ in range(2)))
    assert [await gate.judge(refund(id)) for id in "cd"] == [Run(), Run()]


async def test_an_id_that_is_no_text_does_not_end_a_conversation():
    turn = await Gate(policy_of(SHOP).session()).turn("Go.", from_user=False, answered=["\ud83d"])
    assert turn.hidden == ["wipe"]


async def test_a_stopped_call_ends_its_run_though_the_session_has_gone_on():
    session = policy_of({"allow": ["tool(refund)"], "safeguards": {"repeat_call_limit": 2}}).session()
    gate = Gate(session)
    for id in "abc":
        await gate.run(ModelCall(id, "refund", {}), lambda _: "Paid.")
    session.send({"event": "user"})
    assert (await stopped(gate.turn("Go.", from_user=False, answered=[])))["code"] == "repeat_call_limit"


async def test_a_parent_is_told_why_its_child_was_stopped():
    session = policy_of({"safeguards": {"per_turn_input_max": 10}}).session()
    with pytest.raises(DeniedError, match=r"sub-agent was stopped \(per_turn_input_exceeded\)\. \w+"):
        async with subagent(session) as child:
            await Gate(child).turn("word " * 100, from_user=True, answered=[])


async def test_the_chats_approver_is_not_asked_about_a_queued_call(driver):
    asked = []
    chat = Conversation(driver, policy_of(CAPPED).session(approver=asked.append))
    chat.scope.send({"event": "call", "id": "r1", "tool": "refund", "args": {"amount": 400}, "facts": {"left": 500}})
    [request] = pending(chat.scope)
    chat.scope.send({"event": "resolve", "request": request["request"], "approve": True, "role": "manager"})
    outcome = await driver.adapter.finish_queued(chat.scope, chat.toolset, request, tools={"refund": {"facts": {}}})
    assert (outcome.status, asked) == ("denied", [])


def test_an_error_that_is_its_own_cause_is_no_stop():
    error = OSError()
    error.__cause__ = error
    assert stop_of(error) is None
