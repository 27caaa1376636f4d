"""A back office that has only the store: it answers requests, and finishes what a crash has left."""

import asyncio

import pytest

from frameworks.world import CAPPED, Conversation, policy_of, refund, refused

PAID = ["refunded 400 on order-7"]


def leaving(left):
    return {"tools": {"refund": {"facts": lambda _: {"left": left}}}}


class Office:
    def __init__(self, driver, store):
        self.store = store
        session = policy_of(CAPPED).stored_session(store, id="chat")
        self.chat = Conversation(driver, session, options=leaving(500)["tools"])

    async def queue_refund(self):
        await self.chat.say("Go.", [refund("r1", 400)], "It is queued.")
        [waiting] = self.store.pending()
        return waiting

    async def approved_refund(self, **fields):
        answer = {"request": (await self.queue_refund())["request"], "approve": True, "role": "manager", **fields}
        self.chat.scope.send({"event": "resolve", **answer})
        [approved] = self.store.pending(state="approved")
        return approved

    def resume(self):
        """The session as another process would take it up."""
        return policy_of(CAPPED).resume(self.store, "chat")

    async def finish(self, approved, session=None, **options):
        adapter = self.chat.driver.adapter
        return await adapter.finish_queued(session or self.resume(), self.chat.toolset, approved, **options)


@pytest.fixture
def office(driver, store):
    return Office(driver, store)


async def test_a_resumed_session_answers_and_goes_on(office):
    """a fleet's session answers a request, and carries the conversation on"""
    chat = office.chat
    outcome = await chat.answer_queued(await office.queue_refund(), session=office.resume(), options=leaving(500))
    assert (outcome.status, chat.ran) == ("done", PAID)
    chat.scope, chat.news = office.resume(), {}
    await chat.say("And?", [refund("r2", 600)], "It is paid.")
    assert "was approved, and has run" in str(chat.seen[-1].input)
    assert "Too much" in chat.told("r2")


async def test_an_approval_outlasts_its_rule(office):
    """an approval stands though the policy has since ceased to ask"""
    waiting, session = await office.queue_refund(), office.resume()
    session.send({"event": "policy", "text": "allow: [tool(refund)]"})
    await office.chat.answer_queued(waiting, session=session, options=leaving(500))
    assert office.chat.ran == PAID


async def test_one_worker_finishes_a_call(office, store):
    """of workers that finish an approved call, one runs it, even under a grant"""
    approved = await office.approved_refund()
    # Python has no fleet, so each worker brings the policy that the session has come to have.
    workers = [policy_of({"allow": ["tool(refund)"]}).resume(store, "chat") for _ in range(4)]
    ends = await asyncio.gather(*(office.finish(approved, session) for session in workers[:3]))
    ends.append(await office.finish(approved, workers[3]))
    assert sorted(end.status for end in ends) == ["denied", "denied", "denied", "done"]
    assert (office.chat.ran, store.pending(state="approved")) == (PAID, [])


async def test_a_call_is_finished_as_edited(office):
    """a call is finished as it was edited"""
    approved = await office.approved_refund(args=refund("r1", 300).args, facts={"left": 500})
    outcome = await office.finish(approved, **leaving(500))
    assert (outcome.output, len(office.chat.ran)) == ("refunded 300 on order-7", 1)


async def test_finishing_needs_fresh_facts(office):
    """a call is finished only on fresh facts"""
    approved = await office.approved_refund()
    with refused("bad_argument", "by facts"):
        await office.finish(approved)
    outcome = await office.finish(approved, **leaving(100))
    assert (outcome.decision["code"], office.chat.ran) == ("deny_rule", [])


async def test_a_waiting_call_is_not_finished(office, store):
    """a call that still waits is not finished, and goes on waiting"""
    waiting = await office.queue_refund()
    with refused("bad_argument", "not been approved"):
        await office.finish(waiting, **leaving(500))
    assert (office.chat.ran, store.pending()) == ([], [waiting])
