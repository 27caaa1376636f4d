"""Sub-agents that run in a tool."""

import pytest

from frameworks.world import Call, Child, Conversation, Tool, lookup, pending, refund, scripted
from toolgate.adapters import subagent


def delegating(chat, replies, **options):
    """Gives the conversation a tool that runs a sub-agent on these replies, and gives the sub-agent's."""
    child = Conversation(chat.driver, stream=chat.stream)

    async def run(args, context):
        async with subagent(chat.scope, **options) as child.scope:
            return (await child.say("Help.", *replies)).text

    chat.tools["delegate"] = Tool({"input": str}, run, Child(child.tools, scripted(replies, child.seen), options))
    return child


def delegate(id):
    return [Call(id, "delegate", {"input": "Help."})]


async def test_a_child_is_charged_to_its_parent(start):
    """a child's work is charged to its parent, and the child ends"""
    chat, session = start()
    delegating(chat, [[lookup("l1")], "Found it."])
    await chat.say("Go.", delegate("d1"), "Done.")
    assert chat.told("d1") == "Found it."
    totals = [agent["totals"] for agent in session.status()["agents"]]
    assert totals == [{"calls": 2, "turns": 4, "tokens": 60, "cost": 0}]


async def test_a_stuck_child(start):
    """a stuck child is stopped, and its parent is told and goes on"""
    chat, _ = start()
    child = delegating(chat, [[lookup(f"l{n}")] for n in range(10)])
    end = await chat.say("Go.", delegate("d1"), [lookup("l")], "Done.")
    assert "sub-agent was stopped (repeat_call_limit)" in chat.told("d1")
    assert (end.text, len(child.ran), len(chat.ran)) == ("Done.", 5, 1)


async def test_a_child_over_the_limit(start):
    """a child over the limit does not start"""
    chat, _ = start({"safeguards": {"max_children": 1}})
    delegating(chat, ["Found it."])
    await chat.say("Go.", delegate("d1"), delegate("d2"), "Done.")
    assert "did not start. Spawn limit exceeded" in chat.told("d2")


async def test_a_childs_profile_and_budget(start):
    """a child keeps to its own profile and budget"""
    chat, _ = start()
    replies = [[lookup("l1")], [lookup("l2", "order-8")]]
    child = delegating(chat, replies, profile={"deny": ["tool(lookup)"]}, budget={"tokens": 20})
    await chat.say("Go.", delegate("d1"), "Done.")
    assert "token_limit" in chat.told("d1")
    assert child.ran == []


@pytest.mark.parametrize(
    ("approver", "amount", "ran"),
    [
        pytest.param(None, 20, [], id="is denied with no approver"),
        pytest.param(lambda _: True, 20, ["refunded 20 on order-7"], id="goes to the session's approver"),
        pytest.param(lambda _: True, 500, [], id="is denied by an approver without the role"),
    ],
)
async def test_a_childs_ask(start, approver, amount, ran):
    """a child's ask ${how}"""
    chat, session = start(approver=approver)
    child = delegating(chat, [[refund("r1", amount)], "Over."])
    await chat.say("Go.", delegate("d1"), "Done.")
    assert ("refunded" if ran else "did not run") in child.told("r1")
    assert (chat.told("d1"), child.ran, pending(session)) == ("Over.", ran, [])
