"""A queued tool runs with the context of the run that called it, or cannot read one."""

import re

import pytest

from frameworks.world import SHOP, Conversation, pending, policy_of, refund


@pytest.fixture
def queued(driver, store):
    """Queues a refund in a run with this context. It gives the chat, its request, and the session elsewhere."""

    async def queued(context, **changes):
        policy = policy_of({**SHOP, **changes})
        chat = Conversation(driver, policy.stored_session(store, id="chat"), context=context)
        chat.tools["refund"].run = lambda _, context: f"for {context['user'] if context else 'nobody'}"
        await chat.say("Go.", [refund("r1", 500)], "Queued.")
        return chat, pending(chat.scope)[0], policy.resume(store, "chat")

    return queued


async def test_the_runs_context_is_kept(queued):
    """is that of its run, though the answer brings no options"""
    chat, request, _ = await queued({"user": "u1"})
    assert (await chat.answer_queued(request)).output == "for u1"


async def test_the_answers_context_comes_first(queued, driver):
    """is the one that the answer brings, if it brings one"""
    chat, request, _ = await queued({"user": "u1"})
    assert (await chat.answer_queued(request, options=driver.with_context({"user": "u2"}))).output == "for u2"


async def test_a_context_is_never_stored(queued, driver, store):
    """is never stored, so another process has to bring it"""
    chat, request, elsewhere = await queued({"user": "hush"})
    assert "hush" not in str([elsewhere.snapshot(), store.log("chat")])
    outcome = await chat.answer_queued(request, session=elsewhere, options=driver.with_context({"user": "u1"}))
    assert outcome.output == "for u1"


async def test_a_missing_context_is_not_empty(queued):
    """cannot be taken for empty where it was not brought"""
    chat, request, elsewhere = await queued({"user": "u1"})
    outcome = await chat.answer_queued(request, session=elsewhere)
    assert outcome.status == "failed"
    [option] = chat.driver.with_context({})
    assert re.search(f"reads the context.*as `{option}`", str(outcome.error))


async def test_a_tool_that_reads_no_context(queued):
    """need not be brought for a tool that does not read it"""
    chat, request, elsewhere = await queued({"user": "u1"})
    chat.tools["refund"].run = lambda *_: "paid"
    assert (await chat.answer_queued(request, session=elsewhere)).output == "paid"


async def test_a_run_that_had_no_context(queued):
    """need not be brought if the run had none"""
    chat, request, elsewhere = await queued(None)
    assert (await chat.answer_queued(request, session=elsewhere)).status == "done"


async def test_a_context_lasts_for_a_second_role(queued):
    """lasts until the second role has approved"""
    ask = [*SHOP["ask"], {"match": "tool(refund)", "approver": "auditor"}]
    chat, request, _ = await queued({"user": "u1"}, ask=ask)
    second = (await chat.answer_queued(request)).decision
    assert (await chat.answer_queued(second, role=second["role"])).output == "for u1"
