"""Pausing and resuming: an approval runs its own call, once."""

import asyncio
import re

import pytest

from frameworks.resume import elsewhere
from frameworks.world import SHOP, Conversation, lookup, pending, policy_of, refund, refused

REFUNDED = "refunded 20 on order-7"
STALE = re.compile("did not run.*used already")
YES = {"r1": True}


async def test_one_call_runs_while_another_waits(start):
    """of parallel calls, one runs while the other waits, and each runs once"""
    chat, session = start()
    paused = await chat.say("Refund it.", [lookup("l1"), refund("r1")])
    assert (paused.paused, chat.ran) == (["r1"], ["found order-7"])
    end = await chat.answer(paused.state, YES, "Done.")
    assert (end.text, chat.ran) == ("Done.", ["found order-7", REFUNDED])
    assert (chat.told("r1"), pending(session)) == (REFUNDED, [])


async def test_two_requests_get_an_answer_each(start):
    """two requests get an answer each, and a refusal closes its request"""
    chat, session = start()
    paused = await chat.say("Refund both.", [refund("r1", 30), refund("r2")])
    await chat.answer(paused.state, {"r1": "Not that one.", "r2": True}, "Done.")
    assert "Not that one" in chat.told("r1")
    assert (chat.ran, pending(session)) == ([REFUNDED], [])

    await chat.answer(paused.state, {"r1": True, "r2": True}, "Done.")
    assert chat.ran == [REFUNDED]


async def test_a_replayed_history_runs_nothing(start):
    """an approved history sent again runs nothing, even what is now allowed"""
    chat, session = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    await chat.answer(paused.state, YES, "Done.")
    await chat.answer(paused.state, YES, "Done.")
    assert STALE.search(chat.told("r1"))
    session.send({"event": "grant", "rule": "tool(refund)"})
    await chat.answer(paused.state, YES, "Done.")
    assert (chat.ran, pending(session)) == ([REFUNDED], [])


async def test_five_resumes_at_once_run_the_tool_once(start):
    """an approved history sent five times at once runs the tool once"""
    chat, session = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    await asyncio.gather(*(chat.answer(paused.state, YES, "Done.") for _ in range(5)))
    assert (chat.ran, pending(session)) == ([REFUNDED], [])


async def test_a_remembered_approval_with_a_slow_resume(start):
    """a remembered approval runs its call once, though a second resume is slow to start it"""
    reached, released, is_slow = asyncio.Event(), asyncio.Event(), False

    # Facts are asked for as a run resumes.
    async def facts(args):
        if is_slow:
            reached.set()
            await released.wait()
        return {}

    chat, session = start(tools={"refund": {"facts": facts}})
    paused = await chat.say("Refund it.", [refund("r1")])
    [waiting] = pending(session)
    session.send({"event": "resolve", "request": waiting["request"], "approve": True, "remember": "session"})

    is_slow = True
    slow = asyncio.create_task(chat.answer(paused.state, YES, "Done."))
    await reached.wait()
    is_slow = False
    await chat.answer(paused.state, YES, "Done.")
    released.set()
    await slow
    assert chat.ran == [REFUNDED]
    assert STALE.search(chat.told("r1"))


async def test_an_old_approval_answers_no_later_request(start):
    """an old approval does not answer a new request with the same id and arguments"""
    chat, _ = start()
    first = await chat.say("Refund it.", [refund("r1")])
    await chat.answer(first.state, YES, "Done.")
    chat.state = None
    assert (await chat.say("Refund it again.", [refund("r1")])).paused == ["r1"]
    await chat.answer(first.state, YES, "Done.")
    assert STALE.search(chat.told("r1"))
    assert chat.ran == [REFUNDED]


async def test_talking_past_a_request(start):
    """a user who talks past a request closes it"""
    chat, session = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    assert (await chat.say("Never mind.", "All right.")).text == "All right."
    assert pending(session) == []
    await chat.answer(paused.state, YES, "Done.")
    assert chat.ran == []


async def test_altered_arguments(start):
    """an approval does not cover other arguments"""
    chat, _ = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    await chat.answer(paused.state.replace("order-7", "order-8"), YES, "Done.")
    assert "not the call that was put up for approval" in chat.told("r1")
    assert chat.ran == []


async def test_another_sessions_approval(start):
    """an approval from another session runs nothing"""
    (mine, _), (theirs, _) = start(id="mine"), start(id="theirs")
    paused = await mine.say("Refund it.", [refund("r1")])
    await theirs.say("Refund it.", [refund("r1")])
    await theirs.answer(paused.state, YES, "Done.")
    assert theirs.ran == []


async def test_a_late_approval(start):
    """an approval that comes too late runs nothing"""
    now = 0
    chat, _ = start({"approval": {"timeout": "10m"}}, clock=lambda: now)
    paused = await chat.say("Refund it.", [refund("r1")])
    now += 601_000
    await chat.answer(paused.state, YES, "Done.")
    assert "in time" in chat.told("r1")
    assert chat.ran == []


async def test_a_deny_during_the_pause(start):
    """a deny that came during the pause holds"""
    chat, session = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    session.send({"event": "policy", "text": "deny: [tool(refund)]"})
    await chat.answer(paused.state, YES, "Done.")
    assert chat.ran == []


@pytest.mark.parametrize(
    ("answer", "ran"),
    [
        pytest.param({"approve": True}, [REFUNDED], id="approved"),
        pytest.param({"approve": True, "remember": "session"}, [REFUNDED], id="approved and remembered"),
        pytest.param({"approve": False}, [], id="refused"),
    ],
)
async def test_an_answer_through_the_session(start, answer, ran):
    """a request that was ${how} through the session stays so"""
    chat, session = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    [waiting] = pending(session)
    session.send({"event": "resolve", "request": waiting["request"], **answer})
    await chat.answer(paused.state, YES, "Done.")
    await chat.answer(paused.state, YES, "Done.")
    assert chat.ran == ran


async def test_the_sessions_approver(start):
    """a session's approver answers without a pause, and may edit"""
    chat, _ = start(approver=lambda request: {"approve": True, "args": {**request["call"]["args"], "amount": 20}})
    end = await chat.say("Refund it.", [refund("r1", 90)], "Done.")
    assert (end.text, chat.ran) == ("Done.", [REFUNDED])


async def test_a_call_that_comes_to_need_approval(start):
    """a call that comes to need approval as it starts is told to ask"""
    chat, session = start(
        {
            "allow": ["tool(refund)"],
            "marks": {"untrusted": {"set_by": ["tool(lookup)"]}},
            "ask": [{"match": "tool(refund)", "after": "untrusted"}],
        }
    )
    await chat.say("Go.", [refund("r1"), lookup("l1")], "Done.")
    assert "Make the call again" in chat.told("r1")
    assert (chat.ran, pending(session)) == (["found order-7"], [])


async def test_a_call_that_needs_a_role(start):
    """a call that needs a role is queued, and the server runs it once"""
    chat, session = start()
    end = await chat.say("Refund it.", [refund("r1", 500)], "It is queued.")
    assert (end.text, end.paused) == ("It is queued.", [])
    assert "queued for an approver with the role `manager`" in chat.told("r1")
    await chat.say("Meanwhile, where is it?", [lookup("l1")], "On its way.")

    [waiting] = pending(session)
    with refused("role_required"):
        await chat.answer_queued(waiting, role="clerk")
    ends = await asyncio.gather(chat.answer_queued(waiting), chat.answer_queued(waiting), return_exceptions=True)
    # A store works in threads, so either may come first.
    won, lost = sorted(ends, key=lambda end: isinstance(end, Exception))
    assert (won.output, lost.code) == ("refunded 500 on order-7", "unknown_request")
    with refused("unknown_request"):
        await chat.answer_queued(waiting)
    assert chat.ran == ["found order-7", "refunded 500 on order-7"]


async def test_a_queued_call_is_edited_or_refused(start):
    """a queued call can be edited or refused"""
    chat, session = start()
    await chat.say("Refund both.", [refund("r1", 500), refund("r2", 600)], "They are queued.")
    first, second = pending(session)
    await chat.answer_queued(first, args=refund("r1").args)
    assert (await chat.answer_queued(second, approve=False)).status == "denied"
    assert chat.ran == [REFUNDED]


async def test_a_request_that_comes_to_need_a_role(start):
    """a chat client cannot answer a request that has come to need a role"""
    chat, session = start()
    paused = await chat.say("Refund it.", [refund("r1")])
    session.send({"event": "policy", "text": "ask: [{ match: tool(refund), approver: manager }]"})
    await chat.answer(paused.state, YES, "It is queued.")
    assert "queued" in chat.told("r1")
    assert (chat.ran, pending(session)[0]["ask"]["role"]) == ([], "manager")


async def test_resuming_in_another_process(driver, stream, store, store_file):
    """a paused run resumes in a new process, once"""
    chat = Conversation(driver, policy_of(SHOP).stored_session(store, id="chat"), stream=stream)
    paused = await chat.say("Refund it.", [lookup("l1"), refund("r1")])
    assert elsewhere(chat, store_file, state=paused.state) == {"text": "Done.", "ran": [REFUNDED], "told": REFUNDED}
    again = elsewhere(chat, store_file, state=paused.state)
    assert again["ran"] == []
    assert STALE.search(again["told"])


async def test_a_worker_that_is_slow_to_claim(driver, store):
    """a remembered approval runs once, though another worker is slow to claim it"""
    fast, slow = (Conversation(driver, policy_of(SHOP).stored_session(store, id="chat")) for _ in range(2))
    reached, released, lookups = asyncio.Event(), asyncio.Event(), []

    # Facts are asked for as a run resumes, and again just before its call is claimed.
    async def facts(args):
        lookups.append(args)
        if len(lookups) > 1:
            reached.set()
            await released.wait()
        return {}

    slow.options = {"refund": {"facts": facts}}
    paused = await fast.say("Refund it.", [refund("r1")])
    [waiting] = pending(fast.scope)
    fast.scope.send({"event": "resolve", "request": waiting["request"], "approve": True, "remember": "session"})

    resuming = asyncio.create_task(slow.answer(paused.state, YES, "Done."))
    await reached.wait()
    await fast.answer(paused.state, YES, "Done.")
    released.set()
    await resuming
    assert (fast.ran, slow.ran) == ([REFUNDED], [])
    assert STALE.search(slow.told("r1"))
