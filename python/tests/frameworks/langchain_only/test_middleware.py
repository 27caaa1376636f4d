"""The gate among other middleware."""

from dataclasses import replace

import pytest
from langchain.agents import middleware
from langchain.agents.middleware import (
    AgentMiddleware,
    ModelCallLimitMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ToolRetryMiddleware,
)
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool

from frameworks.drivers.langchain_driver import ScriptedModel
from frameworks.world import Call, lookup, refund, scripted, totals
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
    ],
)
def test_a_stop_ends_the_run_and_the_user_can_go_on(desk_with, catcher):
    desk = desk_with(TWICE).hire(*LOOP, "Done.", before=[catcher])
    with pytest.raises(DeniedError) as stopped:
        desk.say()
    assert (stop_of(stopped.value)["code"], len(desk.ran)) == ("repeat_call_limit", 2)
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


def test_middleware_may_end_a_run_that_owes_an_explanation(desk_with):
    desk = desk_with({"explanation": {"required": True}})
    end = desk.hire([lookup("l1")], "Found 7.", before=[ModelCallLimitMiddleware(run_limit=2)]).say()
    assert "limit" in end["messages"][-1].text
    assert len(desk.seen) == 2
