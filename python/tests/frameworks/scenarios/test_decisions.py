"""What an agent does with each verdict."""

import re

from frameworks.world import Call, Reply, lookup, refund, stopped, totals


async def test_an_allowed_call_runs_once(start):
    """an allowed call runs, and is counted once"""
    chat, session = start()
    end = await chat.say("Where is it?", [lookup("l1")], "On its way.")
    assert (end.text, chat.told("l1")) == ("On its way.", "found order-7")
    assert totals(session) == {"calls": 1, "turns": 2, "tokens": 30, "cost": 0}


async def test_a_denied_tool_is_not_offered(start):
    """a denied tool is not offered, and the model that calls it anyway reads why"""
    chat, _ = start()
    end = await chat.say("Wipe it.", [Call("w1", "wipe")], "I may not.")
    assert chat.seen[0].tools == ["lookup", "refund", "crash"]
    assert re.search("did not run.*Nothing is ever wiped", chat.told("w1"))
    assert (end.text, chat.ran) == ("I may not.", [])


async def test_a_failure_proves_nothing(start):
    """a tool that fails tells the model, and proves nothing to the policy"""
    chat, _ = start(
        {
            "marks": {"checked": {"set_by": ["tool(crash)", "tool(lookup)"]}},
            "allow": ["tool(refund)"],
            "deny": [{"match": "tool(refund)", "unless_after": "checked"}],
        },
        tools={"lookup": {"failed": lambda output: output == "found nothing"}},
    )
    failures = [Call("c1", "crash"), lookup("l1", "nothing")]
    await chat.say("Go.", failures, [refund("r1")], [lookup("l2")], [refund("r2", 30)], "Done.")
    assert re.search("The disk is full|An error occurred", chat.told("c1"))
    assert chat.told("l1") == "found nothing"
    assert chat.ran == ["found nothing", "found order-7", "refunded 30 on order-7"]


async def test_facts_reach_the_policy(start):
    """the host's facts reach the policy"""

    async def facts(args):
        return {"mine": args["order"] == "order-7"}

    deny = [{"match": "tool(lookup)", "when": {"$facts.mine": {"eq": False}}}]
    chat, _ = start({"deny": deny}, tools={"lookup": {"facts": facts}})
    await chat.say("Go.", [lookup("l1", "order-8"), lookup("l2")], "Done.")
    assert chat.ran == ["found order-7"]


async def test_a_loop_is_warned_of_and_stopped(start):
    """a loop is warned of, then stopped, and a person can start the agent again"""
    chat, _ = start()
    stop = await stopped(chat.say("Go.", *([lookup(f"l{n}")] for n in range(10))))
    assert (stop["code"], stop["limit"]["agent"], len(chat.ran)) == ("repeat_call_limit", "root", 5)
    assert [request.input[-1].get("role") == "user" for request in chat.seen[1:]] == [False, False, True, True, True]
    await chat.say("Once more.", [lookup("again")], "Done.")
    assert len(chat.ran) == 6


async def test_cost_counts_before_calls(start):
    """a reply's cost counts before its calls are judged, and a refusal then stops"""
    prices = {"mock": {"input": 1, "cached": 0.5, "output": 2}}
    chat, session = start({"guards": {"max_total_cost": 1}, "prices": prices})
    dear = Reply(calls=[lookup("l1")], input_tokens=1_000_000, cached_tokens=400_000, output_tokens=100_000)
    end = await chat.say("Go.", dear)
    assert (end.paused, totals(session)["cost"]) == (["l1"], 1)
    stop = await stopped(chat.answer(end.state, {"l1": "Too dear."}))
    assert (stop["code"], stop["limit"]["agent"], chat.ran) == ("cost_limit", "root", [])


async def test_an_input_over_the_ceiling(start):
    """an input over the ceiling never reaches the model"""
    chat, _ = start({"safeguards": {"per_turn_input_max": 1000}})
    stop = await stopped(chat.say("word " * 1000))
    assert (stop["code"], stop["limit"]["agent"], chat.seen) == ("per_turn_input_exceeded", "root", [])
    assert (await chat.say("word " * 700, "Fine.")).text == "Fine."


async def test_shadow_mode(start):
    """in shadow mode everything runs"""
    chat, _ = start(shadow=True)
    await chat.say("Go.", [Call("w1", "wipe")], [refund("r1")], "Done.")
    assert chat.ran == ["wiped", "refunded 20 on order-7"]
