"""What a provider is sent through Pydantic AI, and what its replies are charged."""

import asyncio
import json
from contextlib import nullcontext

import httpx2
import pytest
from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    ModelHTTPError,
    ModelResponse,
    ModelRetry,
    NativeOutput,
    RequestUsage,
    TextPart,
    Tool,
    WebSearchTool,
    capabilities,
)
from pydantic_ai.exceptions import FallbackExceptionGroup
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from frameworks.drivers.pydantic_ai_driver import ScriptedModel
from frameworks.world import SHOP, Call, Reply, policy_of, scripted, totals
from toolgate.adapters.pydantic_ai import gate

PRICES = {"prices": {"cheap": {"input": 1, "output": 1}, "dear": {"input": 10, "output": 10}}}
MILLION = Reply("Done.", input_tokens=1_000_000, output_tokens=0)
HAS_ATTEMPTS = pytest.mark.skipif(
    not hasattr(capabilities, "ModelFallback"), reason="This version of Pydantic AI keeps no record of attempts."
)


def session_of(changes=None):
    return policy_of({**SHOP, **(changes or {})}).session()


def lookup(order: str, verbose: bool = False):
    """Finds an order."""
    return f"found {order}"


class Answer(BaseModel):
    text: str


def openai_model(bodies, *texts):
    """OpenAI's real client, on a transport that calls `lookup` and then gives each text."""
    function = {"name": "lookup", "arguments": '{"order": "a"}'}
    messages = [{"tool_calls": [{"index": 0, "id": "l1", "type": "function", "function": function}]}]
    messages += [{"content": text} for text in texts]

    def respond(request):
        bodies.append(body := json.loads(request.content))
        message = {"role": "assistant", **messages.pop(0)}
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        reply = {"id": "reply", "created": 1, "model": "gpt-4o", "usage": usage, "object": "chat.completion"}
        choice = {"index": 0, "finish_reason": "stop"}
        if not body["stream"]:
            return httpx2.Response(200, json={**reply, "choices": [{**choice, "message": message}]})
        chunk = {**reply, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
        events = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        return httpx2.Response(200, text=events, headers={"content-type": "text/event-stream"})

    client = AsyncOpenAI(api_key="none", http_client=httpx2.AsyncClient(transport=httpx2.MockTransport(respond)))
    return OpenAIChatModel("gpt-4o", provider=OpenAIProvider(openai_client=client))


async def output_of(agent, stream, **settings):
    if not stream:
        return (await agent.run("Go.", **settings)).output
    async with agent.run_stream("Go.", **settings) as result:
        return await result.get_output()


@pytest.mark.parametrize("output_type", [str, [str, Answer], NativeOutput(Answer)], ids=["text", "tool", "native"])
async def test_a_gated_agent_sends_the_same_requests(stream, output_type):
    agent = Agent(
        tools=[lookup, Tool(lookup, name="refund", requires_approval=True)],
        output_type=[output_type, DeferredToolRequests],
        instructions="Be brief.",
        system_prompt="You keep a shop.",
        model_settings={"temperature": 0.5, "tool_choice": "auto"},
    )
    bare, gated, session = [], [], session_of()
    await output_of(agent, stream, model=openai_model(bare, '{"text": "Done."}'))
    await output_of(agent, stream, model=openai_model(gated, '{"text": "Done."}'), capabilities=[gate(session)])
    assert (gated, len(gated), totals(session)["tokens"]) == (bare, 2, 30)


async def test_a_request_for_an_explanation_has_no_tools_and_no_format(stream):
    bodies, session = [], session_of({"explanation": {"required": True}})
    model = openai_model(bodies, "Found it.", '{"text": "Done."}')
    agent = Agent(model, tools=[lookup], output_type=NativeOutput(Answer), instructions="Be brief.")
    assert await output_of(agent, stream, capabilities=[gate(session)]) == Answer(text="Done.")
    limits = [sorted(body.keys() & {"tools", "tool_choice", "response_format"}) for body in bodies]
    assert limits == [["response_format", "tool_choice", "tools"], [], ["response_format", "tool_choice", "tools"]]
    assert bodies[1]["messages"][0]["content"] == "Be brief."


async def test_a_provider_may_answer_a_request_for_an_explanation_in_text(stream):
    class Noting(ScriptedModel):
        async def _whole(self, messages, info):
            allowed.append(info.allow_text_output)
            return await super()._whole(messages, info)

    allowed, session = [], session_of({"explanation": {"required": True}})
    replies = [[Call("l1", "lookup", {"order": "a"})], "Found it.", [Call("o1", "final_result", {"text": "Done."})]]
    agent = Agent(Noting(scripted(replies)), tools=[lookup], output_type=Answer)
    await output_of(agent, stream, capabilities=[gate(session)])
    assert allowed == [False, True, False]


@pytest.mark.parametrize(("deny", "offered"), [([], ["web_search"]), (["tool(web_search)"], [])])
async def test_a_providers_tool_is_withheld_by_its_kind(deny, offered):
    def respond(_, info):
        return ModelResponse([TextPart(json.dumps([it.kind for it in info.model_request_parameters.native_tools]))])

    behind = [capabilities.NativeTool(WebSearchTool()), gate(session_of({"deny": deny}))]
    assert json.loads((await Agent(FunctionModel(respond), capabilities=behind).run("Go.")).output) == offered


async def test_reads_and_writes_of_a_cache_have_their_own_prices():
    usage = RequestUsage(input_tokens=3_000_000, cache_read_tokens=1_000_000, cache_write_tokens=1_000_000)
    model = FunctionModel(lambda *_: ModelResponse([TextPart("Done.")], usage=usage), model_name="mock")
    session = session_of({"prices": {"mock": {"input": 1, "cached": 10, "cache_write": 100, "output": 1}}})
    await Agent(model).run("Go.", capabilities=[gate(session)])
    assert totals(session)["cost"] == 111


async def test_an_image_is_not_measured_as_text():
    session = session_of({"safeguards": {"per_turn_input_max": 1000}})
    prompt = ["What is this?", BinaryContent(b"x" * 100_000, media_type="image/png")]
    result = await Agent(ScriptedModel(scripted(["A cat."]))).run(prompt, capabilities=[gate(session)])
    assert result.output == "A cat."


def overloaded(*_):
    raise ModelHTTPError(503, "cheap")


async def test_a_request_that_the_provider_refuses_is_free(stream):
    session = session_of()
    with pytest.raises(ModelHTTPError):
        await output_of(Agent(ScriptedModel(overloaded)), stream, capabilities=[gate(session)])
    assert totals(session)["tokens"] == 0


async def test_a_reply_that_reports_no_usage_is_charged_by_estimate():
    class Silent(ScriptedModel):
        async def request(self, *request):
            return ModelResponse([TextPart("y" * 40)])

    await Agent(Silent(None)).run("x" * 400, capabilities=[gate(session := session_of())])
    assert (totals(session)["tokens"], totals(session)["turns"]) == (110, 1)


async def test_a_snapshot_is_priced_as_the_model_that_was_asked_for():
    class Dated(ScriptedModel):
        async def request(self, *args, **kwargs):
            reply = await super().request(*args, **kwargs)
            reply.model_name = "dear-2026-01-31"
            return reply

    session = session_of(PRICES)
    await Agent(Dated(scripted([MILLION]), "dear")).run("Go.", capabilities=[gate(session)])
    assert totals(session)["cost"] == 10


async def test_a_fallback_is_priced_as_the_model_that_answered(stream):
    session = session_of(PRICES)
    model = FallbackModel(ScriptedModel(overloaded, "cheap"), ScriptedModel(scripted([MILLION]), "dear"))
    await output_of(Agent(model), stream, capabilities=[gate(session)])
    assert totals(session) == {"calls": 0, "turns": 1, "tokens": 1_000_000, "cost": 10}


@HAS_ATTEMPTS
@pytest.mark.parametrize("by", ["model", "capability"])
@pytest.mark.parametrize("rejected", [["cheap"], ["cheap", "dear"]])
async def test_a_reply_that_a_fallback_rejects_is_charged_once(by, rejected):
    def is_bad(reply: ModelResponse):
        return reply.model_name in rejected

    session = session_of(PRICES)
    cheap, dear = (ScriptedModel(scripted([MILLION]), name) for name in ("cheap", "dear"))
    if by == "model":
        agent = Agent(FallbackModel(cheap, dear, fallback_on=is_bad), capabilities=[gate(session)])
    else:
        agent = Agent(cheap, capabilities=[gate(session), capabilities.ModelFallback(dear, fallback_on=is_bad)])
    with pytest.raises(FallbackExceptionGroup) if "dear" in rejected else nullcontext():
        await agent.run("Go.")
    assert totals(session)["cost"] == 11


async def test_a_reply_that_another_capability_sends_back_is_charged():
    def reject(ctx, *, request_context, response):
        if response.text == "Bad.":
            raise ModelRetry("Once more.")
        return response

    session = session_of()
    behind = [gate(session), capabilities.Hooks(after_model_request=reject)]
    await Agent(ScriptedModel(scripted(["Bad.", "Good."]))).run("Go.", capabilities=behind)
    assert totals(session)["tokens"] == 30


async def test_a_cancelled_request_is_charged_by_estimate():
    async def hang(*_):
        run.cancel()
        await asyncio.Event().wait()

    session = session_of()
    run = asyncio.create_task(Agent(FunctionModel(hang)).run("x" * 400, capabilities=[gate(session)]))
    with pytest.raises(asyncio.CancelledError):
        await run
    assert totals(session)["tokens"] == 100


@pytest.mark.parametrize("how", ["left", "cancelled", "broken"])
async def test_a_stream_that_is_cut_off_is_charged_for_what_was_seen(how):
    async def pieces(*_):
        yield "y" * 200
        if how == "broken":
            raise ConnectionError
        await asyncio.Event().wait()

    session, agent = session_of(), Agent(FunctionModel(stream_function=pieces))
    with pytest.raises(ConnectionError) if how == "broken" else nullcontext():
        async with agent.run_stream("x" * 400, capabilities=[gate(session)]) as result:
            if how == "cancelled":
                await result.cancel()
            elif how == "broken":
                await result.get_output()
    assert totals(session)["tokens"] == 150
