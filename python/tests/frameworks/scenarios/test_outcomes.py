"""What a chat client and the model learn of calls that did not run at once."""

import re

from frameworks.world import SHOP, Call, lookup, pending, refund, refused

AN_HOUR = {"approval": {"timeout": "1h"}}


def news_in(chat):
    """The news of queued calls in the model's latest request."""
    return [entry["text"] for entry in chat.seen[-1].input if entry.get("text", "").startswith("This is news")]


async def test_a_calls_status(start):
    """a field tells a queued call from a denied one, and shows no rule"""
    chat, session = start()
    end = await chat.say("Go.", [refund("r1", 500), Call("w1", "wipe"), lookup("l1")], "Done.")
    [waiting] = pending(session)
    queued = {
        "status": "queued",
        "code": waiting["ask"]["code"],
        "user_message": "This has been sent for approval.",
        "request": waiting["request"],
    }
    denied = {"status": "denied", "code": "deny_rule", "user_message": "The assistant cannot do this."}
    assert [end.status_of(id) for id in ("r1", "w1", "l1")] == [queued, denied, None]
    again = await chat.say("Again.", [refund("r2", 500), lookup("w1")], "Done.")
    assert (again.status_of("r2"), again.status_of("w1")) == (queued, None)


async def test_the_model_hears_once(start):
    """the model hears once of each queued call that has ended"""
    now = 0
    chat, session = start(AN_HOUR, clock=lambda: now)
    chat.news = {}
    await chat.say("Go.", [refund(f"r{n}", amount) for n, amount in enumerate([500, 600, 700, 800])], "Wait.")
    await chat.say("And?", "Not yet.")
    assert news_in(chat) == []

    paid, edited, turned_down, expired = pending(session)
    outcome = await chat.answer_queued(paid)
    await chat.answer_queued(edited, args=refund("r1").args)
    await chat.answer_queued(turned_down, approve=False, reason="It was worn.")
    chat.news = {"outputs": {paid["request"]: outcome.output}}
    await chat.say("And now?", "Three have ended.")
    _, first, second, third = news_in(chat)[0].split("\n")
    assert re.search('`r0`.*was approved, and has run.*"refunded 500 on order-7"', first)
    assert re.search(r"`r1`.*approved with changed arguments, and has run\.$", second)
    assert re.search("`r2`.*was refused.*It was worn", third)

    now += 3_600_001
    session.send({"event": "expire", "request": expired["request"]})
    await chat.say("The last?", "It has expired.")
    await chat.say("Thanks.", "Goodbye.")
    _, last = news_in(chat)
    assert re.fullmatch(".*\n.*`r3`.*not approved in time.*", last)


async def test_the_users_answer_is_no_news(start):
    """a call that the user answered is no news"""
    chat, _ = start()
    chat.news = {}
    await chat.say("Go.", [refund("r0", 500)], "It is queued.")
    paused = await chat.say("Refund it.", [refund("r1")])
    await chat.answer(paused.state, {"r1": True}, "Done.")
    await chat.say("Thanks.", "Goodbye.")
    assert news_in(chat) == []


async def test_the_news_follows_a_call(start):
    """the news follows a call to the request that took the place of its first"""
    director = {"match": "tool(refund)", "when": {"amount": {"gt": 1000}}, "approver": "director"}
    chat, session = start({"ask": [*SHOP["ask"], director]})
    chat.news = {}
    await chat.say("Go.", [refund("r1", 500)], "It is queued.")
    outcome = await chat.answer_queued(pending(session)[0], args=refund("r1", 2000).args)
    await chat.say("And?", "It waits again.")
    await chat.answer_queued(outcome.decision, role="director")
    await chat.say("And now?", "Paid.")
    await chat.say("Thanks.", "Goodbye.")
    first, second = news_in(chat)
    assert "waits for another approval" in first
    assert re.fullmatch(r".*\n.*has run\.", second)


async def test_a_late_answer(start):
    """a late answer says why it is late, and one to an expired request is a denial"""
    now = 0
    chat, session = start(AN_HOUR, clock=lambda: now)
    await chat.say("Go.", [refund("r1", 500), refund("r2", 600), refund("r3", 700)], "Wait.")
    paid, turned_down, expired = pending(session)
    await chat.answer_queued(paid, by="desk 4")
    await chat.answer_queued(turned_down, approve=False, by="desk 5")
    with refused("unknown_request", "approved by `desk 4` just now, and its call has run"):
        await chat.answer_queued(paid)
    with refused("unknown_request", "refused by `desk 5`"):
        await chat.answer_queued(turned_down)

    now += 3_600_001
    for _ in ("overdue", "ended"):
        outcome = await chat.answer_queued(expired)
        assert (outcome.status, outcome.decision["code"]) == ("denied", "expired")
    assert len(chat.ran) == 1
