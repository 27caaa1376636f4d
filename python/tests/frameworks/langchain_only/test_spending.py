"""All that an agent spends is charged: replies that are cut short or unfit, fallbacks, and calls on the side."""

import asyncio

import pytest
from langchain.agents.middleware import ModelFallbackMiddleware, SummarizationMiddleware
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputValidationError
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from frameworks.drivers.langchain_driver import CONFIG, ScriptedModel
from frameworks.world import Reply, lookup, scripted, totals
from toolgate.adapters.langchain import side_calls

# 400 characters, which count as 100 tokens.
PROMPT = "Go. " * 100


class Total(BaseModel):
    total: int


def charged(desk):
    return [(event["model"], event["usage"]["input_tokens"]) for event in desk.events("response")]


def side_model(**settings):
    return ScriptedModel(respond=lambda *_: Reply("In short.", input_tokens=100), model_name="small", **settings)


def summaries(model):
    return SummarizationMiddleware(model, trigger=("messages", 3), keep=("messages", 2))


def test_a_reply_that_tells_no_usage_is_charged_by_its_size(desk):
    class Silent(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

    desk.hire(model=Silent(messages=iter([PROMPT]))).say()
    assert [event["usage"]["output_tokens"] for event in desk.events("response")] == [100]


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_fallback_is_priced_as_itself(desk, place):
    fallback = ModelFallbackMiddleware(desk.model("Done.", name="gpt-5-mini"))
    desk.hire(model=desk.model(name="gpt-5"), **{place: [fallback]}).say()
    assert charged(desk) == [("gpt-5-mini", 10)]


@pytest.mark.parametrize(
    "details",
    [
        {"cache_read": 200, "cache_creation": 300},
        {"flex": 100, "flex_cache_read": 200, "flex_cache_creation": 300},
        {"cache_read": 200, "cache_creation": 0, "ephemeral_5m_input_tokens": 100, "ephemeral_1h_input_tokens": 200},
        {"cache_read": 200, "cache_creation": 300, "ephemeral_5m_input_tokens": 300},
    ],
)
def test_cached_tokens_are_read_under_each_clients_names(desk, details):
    usage = {"input_tokens": 600, "output_tokens": 400, "total_tokens": 1000, "input_token_details": details}
    desk.hire(model=GenericFakeChatModel(messages=iter([AIMessage("", usage_metadata=usage)])), tools=[]).say()
    [response] = desk.events("response")
    assert (response["usage"]["cached_tokens"], response["usage"]["cache_write_tokens"]) == (200, 300)


def test_a_reply_that_does_not_fit_the_response_format_is_charged(desk):
    with pytest.raises(StructuredOutputValidationError):
        desk.hire("No JSON.", response_format=ProviderStrategy(Total)).say()
    assert charged(desk) == [("mock", 10)]


def test_a_request_that_the_provider_refuses_is_free(desk):
    def refuse(*_):
        raise ConnectionError

    with pytest.raises(ConnectionError):
        desk.hire(model=ScriptedModel(respond=refuse)).say()
    assert charged(desk) == []


@pytest.mark.parametrize("is_async", [False])
def test_a_request_that_is_interrupted_is_charged_its_input(desk):
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        desk.hire(model=ScriptedModel(respond=interrupted)).say(PROMPT)
    assert charged(desk) == [("mock", 100)]


@pytest.mark.parametrize("is_async", [True])
async def test_a_request_that_is_cancelled_is_charged_its_input(desk):
    class Hanging(ScriptedModel):
        async def _agenerate(self, *_, **__):
            run.cancel()
            await asyncio.Event().wait()

    run = asyncio.create_task(
        desk.hire(model=Hanging(respond=scripted([]))).agent.ainvoke({"messages": PROMPT}, CONFIG)
    )
    with pytest.raises(asyncio.CancelledError):
        await run
    assert charged(desk) == [("mock", 100)]


@pytest.mark.usefixtures("inherited_config")
def test_a_summary_is_charged_once_and_is_none_of_the_agents_turns(desk):
    desk.hire([lookup("a")], "Done.", before=[summaries(side_model())]).say(callbacks=[side_calls(desk.session)])
    assert charged(desk) == [("mock", 10), ("small", 100), ("mock", 10)]
    assert [event.get("aside") for event in desk.events("response")] == [None, True, None]
    assert totals(desk.session)["turns"] == 2


def test_side_calls_may_be_on_the_model_that_makes_them(desk):
    desk.hire([lookup("a")], "Done.", before=[summaries(side_model(callbacks=[side_calls(desk.session)]))]).say()
    assert charged(desk) == [("mock", 10), ("small", 100), ("mock", 10)]


def test_a_summary_does_not_pass_for_an_explanation(desk_with):
    desk = desk_with({"explanation": {"required": True}})
    replies = [[lookup("a")], "I found it.", [lookup("b", "order-8")], "That too.", "Done."]
    end = desk.hire(*replies, before=[summaries(side_model(callbacks=[side_calls(desk.session)]))]).say()
    assert end["messages"][-1].text == "Done."
    assert [bool(request.tools) for request in desk.seen] == [True, False, True, False, True]


def test_a_tools_own_model_call_is_charged(desk):
    asking = tool("lookup", description="Asks a model.")(lambda order: side_model().invoke(order).text)
    desk.hire([lookup("a")], "Done.", tools=[asking]).say(callbacks=[side_calls(desk.session)])
    assert charged(desk) == [("mock", 10), ("small", 100), ("mock", 10)]
