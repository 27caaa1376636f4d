"""Under `explanation.required`, the model explains each result before it goes on."""

from frameworks.world import Reply, lookup, refund, stopped

REQUIRED = {"explanation": {"required": True}}


def had_tools(chat):
    return [bool(request.tools) for request in chat.seen]


async def test_each_result_is_explained(start):
    """each result is explained in a turn with no tools, and the run goes on"""
    heard = []
    chat, _ = start(REQUIRED, on_decision=heard.append)
    end = await chat.say("Find both.", [lookup("l1")], "Found 7.", [lookup("l2", "order-8")], "Found 8.", "Both.")
    assert (end.text, had_tools(chat)) == ("Both.", [True, False, True, False, True])
    result, reminder = chat.seen[1].input[-2:]
    assert result["result"] == "l1"
    assert "REMINDER" in reminder["text"]
    explanation, onward = chat.seen[2].input[-2:]
    assert (explanation["text"], onward["role"]) == ("Found 7.", "user")
    notices = [news["decision"]["notice"] for news in heard if "notice" in news["decision"]]
    assert notices[:2] == ["tools_withheld", "tools_restored"]


async def test_a_withheld_tool_does_not_run(start):
    """a withheld tool that is called anyway does not run"""
    chat, _ = start(REQUIRED)
    end = await chat.say("Go.", [lookup("l1")], Reply("Found 7.", [lookup("l2", "order-8")]), "Done.")
    assert "has to be explained" in chat.told("l2")
    assert (end.text, chat.ran) == ("Done.", ["found order-7"])


async def test_only_the_first_call_runs(start):
    """of several calls only the first runs, and the others are told why"""
    chat, _ = start(REQUIRED)
    await chat.say("Go.", [lookup("l1"), lookup("l2", "order-8")], "Found 7.", "Done.")
    assert "Only the first call" in chat.told("l2")
    assert chat.ran == ["found order-7"]


async def test_an_approved_call_is_explained(start):
    """an approved call is explained too"""
    chat, _ = start(REQUIRED)
    paused = await chat.say("Refund it.", [refund("r1")])
    end = await chat.answer(paused.state, {"r1": True}, "Refunded 20.", "Done.")
    assert (end.text, had_tools(chat)) == ("Done.", [True, False, True])


async def test_a_model_that_will_not_explain(start):
    """a model that will not explain is asked three times, then stopped"""
    chat, _ = start(REQUIRED)
    assert (await stopped(chat.say("Go.", [lookup("l1")], "", " ", "")))["code"] == "explanation_missing"
    assert had_tools(chat) == [True, False, False, False]


async def test_an_explanation_clears_no_loop(start):
    """going on after an explanation does not clear a loop"""
    chat, _ = start({**REQUIRED, "safeguards": {"repeat_call_limit": 2}})
    replies = [reply for n in range(3) for reply in ([lookup(f"l{n}")], "Found 7.")]
    assert (await stopped(chat.say("Go.", *replies)))["code"] == "repeat_call_limit"
    assert len(chat.ran) == 2
