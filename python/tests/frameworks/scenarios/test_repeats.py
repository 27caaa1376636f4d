"""A queued call that the model makes again waits as one request."""

import re

from frameworks.resume import elsewhere
from frameworks.world import SHOP, Call, Conversation, pending, policy_of, refund, stopped

REPEATED = re.compile("made before.*queued for an approver with the role `manager`")


def waiting(session):
    return [request["call"]["id"] for request in pending(session)]


async def approve_all(chat):
    for request in pending(chat.scope):
        await chat.answer_queued(request)


async def test_a_repeat_runs_once(start):
    """a repeat in one reply, in the next or after the user has spoken runs once"""
    chat, session = start()
    reordered = Call("r3", "refund", {"amount": 500, "order": "order-7"})
    await chat.say("Go.", [refund("r1", 500), refund("r2", 500)], [reordered], "Queued.")
    await chat.say("Well?", [refund("r4", 500)], "Still queued.")
    assert waiting(session) == ["r1"]
    for id in ("r2", "r3", "r4"):
        assert REPEATED.search(chat.told(id))
    await approve_all(chat)
    assert chat.ran == ["refunded 500 on order-7"]


async def test_what_is_no_repeat(start):
    """other arguments are another request, and so is the same call once it is answered"""
    chat, session = start()
    await chat.say("Go.", [refund("r1", 500), refund("r2", 600)], "Queued.")
    assert waiting(session) == ["r1", "r2"]
    await approve_all(chat)
    await chat.say("Once more.", [refund("r3", 500)], "Queued.")
    assert waiting(session) == ["r3"]


async def test_a_repeat_that_would_be_allowed(start):
    """a repeat that would be allowed by now still waits as the one request"""
    ask = [{"match": "tool(refund)", "when": {"$facts.open": {"eq": False}}, "approver": "manager"}]
    is_open = False
    chat, _ = start({"ask": ask, "allow": ["tool(refund)"]}, tools={"refund": {"facts": lambda _: {"open": is_open}}})
    await chat.say("Go.", [refund("r1")], "Queued.")
    is_open = True
    await chat.say("Well?", [refund("r2"), refund("r3", 30)], "Done.")
    assert REPEATED.search(chat.told("r2"))
    await approve_all(chat)
    assert chat.ran == ["refunded 30 on order-7", "refunded 20 on order-7"]


async def test_endless_repeats_are_stopped(start):
    """a model that repeats a queued call for ever is stopped"""
    chat, session = start()
    stop = await stopped(chat.say("Go.", *([refund(f"r{n}", 500)] for n in range(10))))
    assert (stop["code"], waiting(session)) == ("repeat_call_limit", ["r0"])


async def test_a_repeat_in_another_process(driver, store, store_file):
    """a queued call that a new process repeats waits as one request"""
    chat = Conversation(driver, policy_of(SHOP).stored_session(store, id="chat"))
    await chat.say("Go.", [refund("r1", 500)], "Queued.")
    assert REPEATED.search(elsewhere(chat, store_file, call=vars(refund("r2", 500)))["told"])
    assert waiting(chat.scope) == ["r1"]
