"""Tools' names, in the options and in the patterns that hide a tool."""

import pytest

from frameworks.world import lookup, pending, refund, refused


async def test_a_misspelt_tool(start):
    """a misspelt tool in the options is refused, with the name that was meant"""
    for name in ("refnud", "refunds", "refnd", "refumd", "Refund", "re-fund", "shop/refund"):
        chat, _ = start(tools={name: {"requires_approval": True}})
        with pytest.raises(Exception, match=rf"name `{name}`.*Did you mean `refund`\?"):
            await chat.say("Go.", "Hello.")
        assert chat.seen == []


async def test_a_misspelt_tool_in_an_answer(start):
    """a misspelt tool in the options of an answer leaves the request waiting"""
    chat, session = start()
    await chat.say("Go.", [refund("r1", 500)], "Queued.")
    [request] = pending(session)
    with refused("bad_argument", "Did you mean `refund`"):
        await chat.answer_queued(request, options={"tools": {"refnud": {}}})
    assert pending(session) == [request]


async def test_other_agents_tools(start):
    """the options may name other agents' tools"""
    chat, _ = start(tools={name: {} for name in ("deploy", "lookup2", "hookup", "refund_all", "wipes", "wipe")})
    await chat.say("Go.", [lookup("l1")], "Done.")
    assert chat.ran == ["found order-7"]


async def test_a_name_that_another_agent_has(start):
    """a name that another agent was seen to have is no misspelling"""
    tools = {"lookups": {}}
    (one, _), (other, _) = start(tools=tools), start(tools=tools)
    one.tools = {"lookups": one.tools["lookup"]}
    await one.say("Go.", "Hello.")
    await other.say("Go.", [lookup("l1")], "Done.")
    assert other.ran == ["found order-7"]


async def test_patterns_that_hide_a_tool(start):
    """a tool is not offered if a glob, or a pattern with its server, always denies it"""
    deny = ["tool(wi*)", "tool({crash,burn})", "tool(shop/refund)", "tool(depot/lookup)"]
    chat, _ = start({"deny": deny}, tools={"refund": {"server": "shop"}, "lookup": {"server": "shop"}})
    await chat.say("Go.", "Hello.")
    assert chat.seen[0].tools == ["lookup"]
