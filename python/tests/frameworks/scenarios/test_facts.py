"""Facts and edits: a call is judged on how things stand when it runs."""

import asyncio
import re
from dataclasses import dataclass

import pytest

from frameworks.world import CAPPED, SHOP, pending, refund, refused

THREE = [refund(order, 400, order) for order in "abc"]
ONE_PAID = [("done", "approved"), ("denied", "deny_rule"), ("denied", "deny_rule")]


@dataclass
class Till:
    """It may pay out 500 in all, which the gate learns only through facts."""

    paid: int = 0

    async def facts(self, args):
        return {"left": 500 - self.paid}

    async def pay(self, args, context):
        await asyncio.sleep(0)
        self.paid += args["amount"]
        return "Refunded."


@pytest.fixture
def till():
    return Till()


@pytest.fixture
def capped(start, till):
    def capped(changes=None, **settings):
        chat, session = start({**CAPPED, **(changes or {})}, **{**looking_up(till.facts), **settings})
        chat.tools["refund"].run = till.pay
        return chat, session

    return capped


def looking_up(facts):
    return {"tools": {"refund": {"facts": facts}}}


def stored_elsewhere(session, calls=THREE):
    """Requests that this session's gates never saw, as in another process."""
    for call in calls:
        session.send({"event": "call", **vars(call), "facts": {"left": 500}})
    return pending(session)


def edit(order, amount=400):
    return {"order": order, "amount": amount}


def gists(outcomes):
    return [(outcome.status, outcome.decision["code"]) for outcome in outcomes]


async def test_queued_calls_get_fresh_facts(capped, till):
    """queued calls are judged on fresh facts, though the answer brings no options"""
    chat, session = capped()
    await chat.say("Go.", THREE, "Queued.")
    outcomes = [await chat.answer_queued(request) for request in pending(session)]
    assert (till.paid, gists(outcomes)) == (400, ONE_PAID)


async def test_answers_at_once_take_turns(capped, till):
    """answers that arrive at once are judged in turn, across conversations"""
    answers = []
    for call in THREE:
        chat, session = capped()
        [request] = stored_elsewhere(session, [call])
        answers.append(chat.answer_queued(request, options=looking_up(till.facts)))
    outcomes = await asyncio.gather(*answers)
    # A store works in threads, so any may come first.
    assert (till.paid, sorted(gists(outcomes))) == (400, sorted(ONE_PAID))


async def test_facts_that_cannot_be_had(capped, till):
    """where fresh facts cannot be had, the error says what to pass, and the request waits"""
    chat, session = capped()
    first, second, _ = stored_elsewhere(session)
    for fields in ({}, {"args": edit("a", 200)}):
        with refused("bad_argument", re.escape('{"refund": {"facts": ...}}')):
            await chat.answer_queued(first, **fields)
    assert (await chat.answer_queued(second, approve=False)).status == "denied"
    assert (await chat.answer_queued(first, options=looking_up(till.facts))).status == "done"
    assert till.paid == 400


async def test_facts_given_as_a_value_are_stale(capped, till):
    """facts that `gate` had as a value are not taken for fresh ones"""
    chat, session = capped(tools={"refund": {"facts": {"left": 500}}})
    await chat.say("Go.", THREE, "Queued.")
    first = pending(session)[0]
    with refused("bad_argument"):
        await chat.answer_queued(first)
    assert (await chat.answer_queued(first, facts={"left": 100})).decision["code"] == "deny_rule"
    assert till.paid == 0


async def test_a_fact_that_only_has_to_exist(capped):
    """a fact that is only tested for being there is not taken from the store either"""
    chat, session = capped({"deny": [{"match": "tool(refund)", "when": {"$facts.left": {"exists": False}}}]})
    first = stored_elsewhere(session)[0]
    with refused("bad_argument"):
        await chat.answer_queued(first)


async def test_a_fact_that_was_absent(capped):
    """a fact that was absent when the call was queued may be there by now"""
    chat, session = capped({"deny": [{"match": "tool(refund)", "when": {"$facts.paid_at": {"exists": True}}}]})
    first = stored_elsewhere(session)[0]
    with refused("bad_argument"):
        await chat.answer_queued(first)
    assert (await chat.answer_queued(first, facts={})).status == "done"


async def test_options_that_miss_the_tool(capped, till):
    """options that miss the tool do not let a call through without its facts"""
    tools = {"refund_order": {"facts": lambda _: {"left": 500}}}
    chat, session = capped(tools=tools)
    await chat.say("Go.", [refund("a", 900)], "Queued.")
    [request] = pending(session)
    with refused("bad_argument"):
        await chat.answer_queued(request, options={"tools": tools})
    assert till.paid == 0


async def test_a_misspelt_option(capped):
    """a misspelt option leaves the request waiting"""
    chat, session = capped({"deny": []})
    first = stored_elsewhere(session)[0]
    with refused("bad_argument", "sever"):
        await chat.answer_queued(first, options={"tools": {"refund": {"sever": "shop"}}})
    assert (await chat.answer_queued(first)).status == "done"


async def test_facts_are_looked_up_once(capped):
    """facts are looked up once for an answer, so a flaky source cannot spend it in vain"""
    chat, session = capped()
    first, left = stored_elsewhere(session)[0], [500]
    assert (await chat.answer_queued(first, options=looking_up(lambda _: {"left": left.pop()}))).status == "done"


async def test_a_tool_that_answers_a_request(capped):
    """an approved tool may answer another request"""
    chat, session = capped()
    await chat.say("Go.", THREE[:2], "Queued.")
    first, second = pending(session)

    async def run(args, context):
        return (await chat.answer_queued(second)).output if args["order"] == "a" else args["order"]

    chat.tools["refund"].run = run
    assert (await chat.answer_queued(first)).output == "b"


async def test_failed_holds_for_a_queued_call(capped):
    """`failed` holds for a queued call, though the answer brings no options"""
    chat, session = capped(
        {"marks": {"paid": {"set_by": ["tool(refund)"]}}, "deny": [{"match": "tool(lookup)", "unless_after": "paid"}]},
        tools={"refund": {"failed": lambda output: output == "Refunded."}},
    )
    await chat.say("Go.", THREE[:1], "Queued.")
    assert (await chat.answer_queued(pending(session)[0])).output == "Refunded."
    assert session.send({"event": "call", "id": "l1", "tool": "lookup"})["code"] == "deny_rule"


async def test_an_approver_that_holds_every_ask(capped, till):
    """the session's approver may hold all the asks of a reply, and each is then judged in turn"""
    asks, all_asked = [], asyncio.Event()

    async def approver(request):
        asks.append(request)
        if len(asks) == len(THREE):
            all_asked.set()
        return await all_asked.wait()

    chat, _ = capped({"ask": []}, approver=approver)
    await chat.say("Go.", THREE, "Done.")
    assert till.paid == 400


async def test_facts_that_are_not_read(capped):
    """facts that the policy does not read need not be passed"""
    chat, session = capped({"deny": SHOP["deny"]})
    assert (await chat.answer_queued(stored_elsewhere(session)[0])).status == "done"


async def test_a_lookup_that_fails(capped, till):
    """a lookup that fails leaves the request waiting, and holds up no other"""

    async def down(args):
        raise ConnectionError("down")

    chat, session = capped()
    first = stored_elsewhere(session)[0]
    with pytest.raises(ConnectionError, match="down"):
        await chat.answer_queued(first, options=looking_up(down))
    assert (await chat.answer_queued(first, options=looking_up(till.facts))).status == "done"


async def test_facts_that_have_gone_missing(capped, till):
    """facts that have gone missing are not made up for by the stored ones"""
    chat, session = capped()
    outcome = await chat.answer_queued(stored_elsewhere(session)[0], options=looking_up(lambda _: {}))
    assert (outcome.status, till.paid) == ("pending", 0)


async def test_an_edit_gets_its_own_facts(capped, till):
    """a queued call's edit is judged on its own facts, and leaves no request behind"""
    chat, session = capped()
    await chat.say("Go.", THREE[:2], "Queued.")
    first, second = pending(session)
    outcomes = [
        await chat.answer_queued(first, args=edit("a", 300)),
        await chat.answer_queued(second, args=edit("b", 300)),
    ]
    assert (till.paid, gists(outcomes)) == (300, ONE_PAID[:2])
    assert pending(session) == []


async def test_an_edit_that_asks_again(capped, till):
    """what an edit asks about next still needs the role"""
    chat, session = capped({"ask": [*SHOP["ask"], {"match": "tool(refund)", "when": {"order": {"eq": "z"}}}]})
    await chat.say("Go.", THREE[:1], "Queued.")
    outcome = await chat.answer_queued(pending(session)[0], args=edit("z"))
    assert (outcome.status, outcome.decision["role"]) == ("pending", "manager")
    with refused("role_required"):
        await chat.answer_queued(outcome.decision, role=None)
    await chat.answer_queued(outcome.decision)
    assert till.paid == 400


async def test_an_edit_that_does_not_fit(capped, till):
    """an edit that does not fit the schema leaves the request waiting"""
    chat, session = capped({"deny": []})
    await chat.say("Go.", THREE[:1], "Queued.")
    before = pending(session)
    for args in (edit("a", "200"), {"order": "a"}, "less"):
        with refused("bad_argument", "(?s)do not fit `refund`.*(amount|object)"):
            await chat.answer_queued(before[0], args=args)
    assert pending(session) == before
    await chat.answer_queued(before[0], args=edit("a", 200))
    assert till.paid == 200


async def test_an_edit_by_the_sessions_approver(capped, till):
    """an edit by the session's approver is asked about once, and has to fit the schema"""
    amounts = [50, "60"]

    def approver(request):
        return {"approve": True, "args": {**request["call"]["args"], "amount": amounts.pop(0)}}

    chat, _ = capped(approver=approver)
    await chat.say("Go.", [refund("a", 90, "a")], [refund("b", 90, "b")], "Done.")
    assert till.paid == 50
    assert re.search("did not run.*do not fit `refund`", chat.told("b"))


async def test_calls_of_one_reply_take_turns(capped, till):
    """of calls in one reply, each is judged on what the others did"""
    chat, _ = capped({"ask": [], "allow": ["tool(refund)"]})
    await chat.say("Go.", THREE, "Done.")
    assert till.paid == 400


async def test_calls_approved_together_take_turns(capped, till):
    """of paused calls that are approved together, each is judged on what the others did"""
    chat, _ = capped({"ask": []})
    paused = await chat.say("Go.", THREE)
    await chat.answer(paused.state, {"a": True, "b": True, "c": True}, "Done.")
    assert till.paid == 400


async def test_calls_with_no_facts_run_side_by_side(start):
    """calls with no facts to look up still run side by side"""
    chat, _ = start({"ask": [], "allow": ["tool(refund)"]})
    all_started = asyncio.Event()

    async def run(args, context):
        chat.ran.append(args["order"])
        if len(chat.ran) == len(THREE):
            all_started.set()
        await all_started.wait()
        return "Refunded."

    chat.tools["refund"].run = run
    await chat.say("Go.", THREE, "Done.")
    assert chat.told("a") == "Refunded."
