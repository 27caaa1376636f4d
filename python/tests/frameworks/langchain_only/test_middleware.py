"""The gate among other middleware."""

import asyncio
from dataclasses import replace

import pytest
from langchain.agents import middleware
from langchain.agents.middleware import (
    AgentMiddleware,
    ModelCallLimitMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ToolErrorMiddleware,
    ToolRetryMiddleware,
    before_agent,
    before_model,
)
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool

from frameworks.drivers.langchain_driver import CONFIG, ScriptedModel
from frameworks.world import Call, lookup, refund, scripted, stopped, totals
from toolgate import DeniedError
from toolgate.adapters import stop_of

TWICE = {"safeguards": {"repeat_call_limit": 2}}
LOOP = [[lookup("a")], [lookup("b")], [lookup("c")]]


class Changing(AgentMiddleware):
    """Changes each request to the model, and each to a tool."""

    def __init__(self, model=lambda request: request, tool=lambda request: request):
        self._for_model, self._for_tool = model, tool

    def wrap_model_call(self, request, handler):
        return handler(self._for_model(request))

    def wrap_tool_call(self, request, handler):
        return handler(self._for_tool(request))

    async def awrap_model_call(self, request, handler):
        return await self.wrap_model_call(request, handler)

    async def awrap_tool_call(self, request, handler):
        return await self.wrap_tool_call(request, handler)


def adding(hook, kind):
    return hook(lambda state, runtime: {"messages": [kind("Be brief.")]})


@pytest.mark.parametrize(("place", "ran"), [("before", ["found order-7"]), ("after", [])])
def test_a_denied_tool_does_not_run_when_middleware_adds_it(desk, place, ran):
    adding = Changing(
        model=lambda request: request.override(tools=list(desk.tools.values())),
        tool=lambda request: request.override(tool=desk.tools[request.tool_call["name"]]),
    )
    desk.hire([Call("w1", "wipe"), lookup("l1")], "Done.", tools=[], **{place: [adding]}).say()
    assert desk.ran == ran


def test_a_call_is_judged_as_middleware_has_changed_it(desk):
    def swap(request):
        return request.override(tool=desk.tools["wipe"], tool_call={**request.tool_call, "name": "wipe"})

    desk.hire([lookup("l1")], "Done.", before=[Changing(tool=swap)]).say()
    assert (desk.ran, "Nothing is ever wiped" in desk.told("l1")) == ([], True)


@pytest.mark.skipif(not hasattr(middleware, "ToolSearchMiddleware"), reason="This LangChain has no search for tools.")
@pytest.mark.filterwarnings("ignore:.*is in beta")
@pytest.mark.parametrize("place", ["before", "after"])
def test_a_searched_tool_is_judged_as_itself(desk_with, place):
    desk = desk_with({"allow": ["tool(call_tool)"]})
    search = middleware.ToolSearchMiddleware(searchable_tools=["wipe", "refund"], loading="dispatch")
    calls = [Call("w1", "wipe"), refund("r1")]
    through = [replace(call, tool="call_tool", args={"name": call.tool, "arguments": call.args}) for call in calls]
    [paused] = desk.hire(through, "Done.", **{place: [search]}).say()["__interrupt__"]
    assert paused.value["name"] == "refund"
    desk.resume({"type": "approve"})
    assert desk.ran == ["refunded 20 on order-7"]
    assert {"before": "Nothing is ever wiped", "after": "No tool named"}[place] in desk.told("w1")


@pytest.mark.parametrize(
    "catcher",
    [
        pytest.param(ModelRetryMiddleware(initial_delay=0), id="a retry"),
        pytest.param(ModelFallbackMiddleware(ScriptedModel(respond=scripted([]))), id="a fallback"),
        pytest.param(
            Changing(model=lambda request: request.override(messages=[*request.messages, HumanMessage("Be brief.")])),
            id="an added message",
        ),
        pytest.param(adding(before_model, HumanMessage), id="a message that is kept"),
        pytest.param(adding(before_model, SystemMessage), id="a message after the user's"),
        pytest.param(adding(before_agent, SystemMessage), id="a message as the run begins"),
    ],
)
def test_a_stop_ends_the_run_and_the_user_can_go_on(desk_with, catcher):
    desk = desk_with(TWICE).hire(*LOOP, "Done.", before=[catcher])
    with pytest.raises(DeniedError) as caught:
        desk.say()
    assert (stop_of(caught.value)["code"], len(desk.ran)) == ("repeat_call_limit", 2)
    assert desk.say()["messages"][-1].text == "Done."


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_request_that_is_retried_is_one_turn(desk, place):
    tries = [scripted([]), scripted(["Done."])]
    model = ScriptedModel(respond=lambda *request: tries.pop(0)(*request))
    desk.hire(model=model, **{place: [ModelRetryMiddleware(initial_delay=0)]}).say()
    assert [event["event"] for event in desk.events()][-4:] == ["start", "user", "turn", "response"]


def test_a_tool_that_is_retried_is_one_call(desk):
    outputs = iter([None, "Found."])
    flaky = tool("lookup", description="Fails once.")(lambda order: next(outputs).upper())
    desk.hire([lookup("l1")], "Done.", tools=[flaky], after=[ToolRetryMiddleware(initial_delay=0)]).say()
    assert (desk.told("l1"), totals(desk.session)["calls"]) == ("FOUND.", 1)


@pytest.mark.parametrize("place", ["before", "after"])
def test_middleware_handles_a_tools_exception(desk_with, place):
    desk = desk_with({"marks": {"checked": {"set_by": ["tool(crash)"]}}})
    desk.hire([Call("c1", "crash")], "Done.", **{place: [ToolErrorMiddleware(lambda *_: "It broke.")]}).say()
    assert desk.told("c1") == "It broke."
    assert [event["failed"] for event in desk.events("result")] == [True]


@pytest.mark.parametrize("approver", [None, lambda _: True], ids=["a pause", "an approver"])
def test_a_retry_before_the_gate_does_not_reuse_an_approval(desk_with, approver):
    def pay(order, amount):
        desk.ran.append(amount)
        raise TimeoutError("The bank timed out.")

    desk = desk_with(approver=approver)
    retry = ToolRetryMiddleware(max_retries=1, initial_delay=0)
    desk.hire([refund("r1")], "Done.", tools=[tool("refund", description="Pays.")(pay)], before=[retry]).say()
    if not approver:
        assert "__interrupt__" not in desk.resume({"type": "approve"})
    assert len(desk.ran) == len(desk.events("resolve"))
    assert "The bank timed out" in desk.told("r1")


def test_a_stopped_run_can_be_taken_up_once_the_stop_is_lifted(desk_with):
    desk = desk_with(TWICE).hire(*LOOP, "Done.")
    with pytest.raises(DeniedError):
        desk.say()
    desk.session.send({"event": "user"})
    assert desk.agent.invoke(None, CONFIG)["messages"][-1].text == "Done."


def test_a_stop_is_not_raised_for_a_later_reply_from_a_cache(desk_with):
    class Cache(Changing):
        def wrap_model_call(self, request, handler):
            return AIMessage("Hello.") if request.messages[-1].text == "Hi." else handler(request)

        async def awrap_model_call(self, request, handler):
            return AIMessage("Hello.") if request.messages[-1].text == "Hi." else await handler(request)

    desk = desk_with(TWICE).hire(*LOOP, before=[Cache()])
    with pytest.raises(DeniedError):
        desk.say()
    assert desk.say("Hi.")["messages"][-1].text == "Hello."


@pytest.mark.parametrize("is_async", [True])
async def test_runs_that_overlap_each_keep_their_own_stop(desk_with):
    was_stopped, has_ended = asyncio.Event(), asyncio.Event()

    class Apologising(AgentMiddleware):
        async def awrap_model_call(self, request, handler):
            try:
                return await handler(request)
            except DeniedError:
                was_stopped.set()
                await has_ended.wait()
                return AIMessage("Sorry.")

    desk = desk_with({"safeguards": {"per_turn_input_max": 100}})
    agent = desk.hire("Done.", before=[Apologising()], checkpointer=None).agent
    long = asyncio.create_task(agent.ainvoke({"messages": "word " * 1000}))
    await was_stopped.wait()
    assert (await agent.ainvoke({"messages": "Go."}))["messages"][-1].text == "Done."
    has_ended.set()
    assert (await stopped(long))["code"] == "per_turn_input_exceeded"


def test_middleware_may_end_a_run_that_owes_an_explanation(desk_with):
    desk = desk_with({"explanation": {"required": True}})
    end = desk.hire([lookup("l1")], "Found 7.", before=[ModelCallLimitMiddleware(run_limit=2)]).say()
    assert "limit" in end["messages"][-1].text
    assert len(desk.seen) == 2
