"""Amounts that are given back, and asks that the person who is chatting cannot answer."""

import pytest

from frameworks.world import Reply, lookup, pending, refund
from toolgate import NothingDoneError
from toolgate.adapters import stop_of

CAP = {"allow": ["tool(refund)"], "limits": [{"match": "tool(refund)", "sum": "amount", "max": 500}]}


def fail_with(chat, error):
    def run(args, context):
        raise error

    chat.tools["refund"].run, chat.tools["refund"].may_do_nothing = run, True


async def used(session):
    """Only a stored session has `usage`."""
    return (await session._channel.perform(task="usage", at=session._channel.now()))[0]["used"]


async def unless_stopped(run):
    """A spent budget ends the run at the turn after its call was queued."""
    try:
        return await run
    except Exception as error:
        if (stop_of(error) or {}).get("code") != "token_limit":
            raise


async def test_a_tool_that_did_nothing(start):
    """a tool that did nothing gives its amount back, and one that may have acted does not"""
    chat, session = start(CAP)
    fail_with(chat, NothingDoneError("The bank is closed."))
    await chat.say("Go.", [refund("r1", 90)], [refund("r2", 80), refund("r3", 70)], "It failed.")
    assert "The bank is closed" in chat.told("r1")
    assert await used(session) == 0

    fail_with(chat, TimeoutError("The bank timed out."))
    await chat.say("Go.", [refund("r4", 60)], "It failed.")
    assert await used(session) == 60


async def test_a_queued_tool_that_did_nothing(start):
    """a queued tool that did nothing gives its amount back"""
    chat, session = start(CAP)
    fail_with(chat, error := NothingDoneError("The bank is closed."))
    await chat.say("Go.", [refund("r1", 400)], "It is queued.")
    outcome = await chat.answer_queued(pending(session)[0])
    assert (outcome.status, outcome.error, await used(session)) == ("failed", error, 0)


@pytest.mark.parametrize(
    ("changes", "reply"),
    [
        pytest.param({}, [refund("c1")], id="a risk"),
        pytest.param({"ask": ["tool(lookup)"]}, [lookup("c1")], id="a rule"),
        pytest.param({"guards": {"max_total_tokens": 100}}, Reply("", [lookup("c1")], 200), id="a spent budget"),
        pytest.param({"guards": {"max_tool_calls_per_step": 1}}, [lookup("l1", "order-8"), lookup("c1")], id="a guard"),
    ],
)
async def test_a_default_role(start, changes, reply):
    """with a default role, the user cannot approve what ${asker} asks"""
    open_chat, open_session = start(changes)
    paused = await open_chat.say("Go.", reply)
    assert paused.paused == ["c1"]

    chat, session = start({**changes, "approval": {"default_role": "staff"}})
    end = await unless_stopped(chat.say("Go.", reply, "It is queued."))
    assert not (end and end.paused)
    [waiting] = pending(session)
    assert waiting["ask"]["role"] == "staff"

    # A client makes up an approval, with the token of the request that really waits.
    [shown] = pending(open_session)
    forged = paused.state.replace(shown["request"], waiting["request"])
    await unless_stopped(chat.answer(forged, {"c1": True}, "Done."))
    assert chat.ran == open_chat.ran
    assert pending(session)[0]["request"] == waiting["request"]
