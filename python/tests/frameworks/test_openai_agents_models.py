"""Which model a gated agent uses, what it is sent and what is charged, through the SDK's real OpenAI client."""

import asyncio
import json

import httpx2
import pytest
from agents import (
    Agent,
    ModelBehaviorError,
    ModelRetrySettings,
    ModelSettings,
    OpenAIProvider,
    RunConfig,
    RunContextWrapper,
    Runner,
    WebSearchTool,
    function_tool,
)
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from openai import AsyncOpenAI, BadRequestError
from openai.types.responses import ResponseTextDeltaEvent

from frameworks.drivers.openai_agents_driver import run_to_end
from frameworks.world import policy_of, stopped, totals
from toolgate.adapters.openai_agents import as_subagent, gate

USAGE = {
    "input_tokens": 600,
    "output_tokens": 400,
    "total_tokens": 1000,
    "input_tokens_details": {"cached_tokens": 200, "cache_write_tokens": 300},
    "output_tokens_details": {"reasoning_tokens": 0},
}
PRICES = {"priced": {"input": 1, "cached": 0.5, "cache_write": 2, "output": 10}}
COST = 0.0048
DONE = [assistant_message("Done.")]


class Provider(OpenAIProvider):
    """The SDK's own provider, whose client is answered in this process and opens no connection."""

    def __init__(self, *outputs, http_status=200, **fields):
        self.requests, self._outputs, self._http_status, self._fields = [], list(outputs), http_status, fields
        http_client = httpx2.AsyncClient(transport=httpx2.MockTransport(self._answer))
        super().__init__(openai_client=AsyncOpenAI(api_key="none", http_client=http_client, max_retries=0))

    def _answer(self, request):
        self.requests.append(body := json.loads(request.content))
        output = [item.model_dump() for item in (self._outputs.pop(0) if self._outputs else DONE)]
        reply = {"id": "resp", "model": "dated", "status": "completed", "output": output, "usage": USAGE} | self._fields
        if not body.get("stream"):
            return httpx2.Response(self._http_status, json=reply)
        event = json.dumps({"type": f"response.{reply['status']}", "sequence_number": 0, "response": reply})
        headers = {"content-type": "text/event-stream"}
        return httpx2.Response(self._http_status, text=f"data: {event}\n\n", headers=headers)


def open_session(**policy):
    return policy_of({"extends": "full-auto", "prices": PRICES, **policy}).session()


@function_tool
def lookup(order: str, verbose: bool = False):
    """Finds an order."""
    return {"order": order}


SETUPS = {
    "the default model": lambda _: ({}, {}),
    "a model that reasons": lambda _: ({"model": "gpt-5.2"}, {}),
    "a model that does not": lambda _: ({"model": "gpt-4.1"}, {}),
    "a model object": lambda provider: ({"model": provider.get_model("gpt-5.2")}, {}),
    "settings of its own": lambda _: ({"model_settings": ModelSettings(temperature=0.5, tool_choice="required")}, {}),
    "a stored prompt": lambda _: ({"prompt": {"id": "pmpt_1"}}, {}),
    "the run's model": lambda _: ({"model": "gpt-4.1"}, {"model": "gpt-5.2"}),
    "the run's model object": lambda provider: ({}, {"model": provider.get_model("gpt-4.1")}),
}


@pytest.mark.parametrize("setup", SETUPS)
async def test_a_gated_agent_sends_what_an_ungated_one_does(setup, stream):
    async def requests(prepare):
        provider = Provider([function_call("lookup", {"order": "7"}, call_id="l1")])
        own, config = SETUPS[setup](provider)
        agent = Agent("desk", instructions="Help.", tools=[lookup, WebSearchTool()], handoffs=[Agent("back")], **own)
        run_config = RunConfig(model_provider=provider, group_id="chat", **config)
        await run_to_end(prepare(agent), "Go.", stream, run_config=run_config)
        return provider.requests

    session = open_session()
    assert await requests(lambda agent: gate(session, agent)) == await requests(lambda agent: agent)
    assert (totals(session)["turns"], totals(session)["calls"]) == (2, 1)


async def test_a_subagent_is_offered_as_an_agent_tool_is_and_keeps_to_the_runs_provider():
    async def requests(as_tool, prepare):
        provider = Provider([function_call("helper", {"input": "Help."}, call_id="d1")])
        agent = Agent("desk", tools=[as_tool(Agent("helper", model="gpt-4.1"), None, "Helps.")])
        await Runner.run(prepare(agent), "Go.", run_config=RunConfig(model_provider=provider, group_id="chat"))
        return provider.requests

    gated = await requests(as_subagent, lambda agent: gate(open_session(), agent))
    assert gated == await requests(Agent.as_tool, lambda agent: agent)
    assert gated[1]["model"] == "gpt-4.1"


async def ask(session, provider, stream, agent=None, **config):
    agent = gate(session, agent or Agent("desk", model="priced"))
    return await run_to_end(agent, "Go.", stream, run_config=RunConfig(model_provider=provider, **config))


async def test_cache_reads_and_writes_are_priced_by_the_name_that_was_asked_for(stream):
    await ask(session := open_session(), Provider(), stream)
    assert totals(session)["cost"] == COST


async def test_the_runs_model_is_the_one_that_is_priced_and_restricted(stream):
    session, provider = open_session(deny=["tool(web_search)"]), Provider()
    await ask(session, provider, stream, Agent("desk", model="other", tools=[lookup, WebSearchTool()]), model="priced")
    assert totals(session)["cost"] == COST
    assert [tool["name"] for tool in provider.requests[0]["tools"]] == ["lookup"]


async def test_the_model_that_a_stored_prompt_chose_is_priced_if_the_reply_streams():
    await ask(session := open_session(), Provider(model="priced"), True, Agent("desk", prompt={"id": "pmpt_1"}))
    assert totals(session)["cost"] == COST


async def test_a_reply_that_the_sdk_rejects_as_incomplete_is_charged(stream):
    with pytest.raises(ModelBehaviorError):
        await ask(session := open_session(), Provider(status="incomplete"), stream)
    assert totals(session)["cost"] == COST


async def test_a_request_that_the_provider_refuses_is_free(stream):
    with pytest.raises(BadRequestError):
        await ask(session := open_session(), Provider(http_status=400), stream)
    assert totals(session)["tokens"] == 0


@pytest.mark.parametrize(("stream", "tokens"), [(False, 101), (True, 111)])
async def test_an_aborted_request_is_charged_by_its_size(stream, tokens):
    session, is_sent = open_session(), asyncio.Event()

    async def hang(request):
        is_sent.set()
        await asyncio.Event().wait()

    async def say_and_hang(request):
        yield ResponseTextDeltaEvent.model_construct(type="response.output_text.delta", delta="x" * 40)
        await hang(request)

    model = ScriptedModel([ModelStep.stream(say_and_hang) if stream else ModelStep.respond(hang)])
    run = asyncio.create_task(run_to_end(gate(session, Agent("desk", model=model)), "x" * 400, stream))
    await is_sent.wait()
    run.cancel()
    while not totals(session)["tokens"]:  # A streamed run winds down in a task of its own.
        await asyncio.sleep(0.01)
    assert totals(session)["tokens"] == tokens


async def test_a_reply_that_reports_no_usage_is_charged_by_estimate(stream):
    agent = Agent("desk", model=ScriptedModel([[assistant_message("y" * 40)]]))
    await run_to_end(gate(session := open_session(), agent), "x" * 400, stream)
    assert (totals(session)["tokens"], totals(session)["turns"]) == (111, 1)


def retrying(*steps):
    retry = ModelRetrySettings(max_retries=2, policy=lambda _: True, backoff={"initial_delay": 0, "jitter": False})
    return Agent("desk", model=ScriptedModel(steps), tools=[lookup], model_settings=ModelSettings(retry=retry))


def looking_up(times):
    return [[function_call("lookup", {"order": "7"}, call_id=f"l{number}")] for number in range(times)]


async def test_a_retry_is_the_same_turn_and_brings_the_same_warning(stream):
    session, agent = open_session(), retrying(*looking_up(3), ConnectionError(), DONE)
    await run_to_end(gate(session, agent), "Go.", stream)
    failed, retried = agent.model.calls[-2:]
    assert (retried.input, retried.input[-1].get("role")) == (failed.input, "user")
    assert totals(session)["turns"] == 4


async def test_a_retry_does_not_get_past_a_stop(stream):
    agent = retrying(*looking_up(10))
    assert (await stopped(run_to_end(gate(open_session(), agent), "Go.", stream)))["code"] == "repeat_call_limit"
    assert len(agent.model.calls) == 6


async def test_a_message_that_a_filter_adds_to_every_request_does_not_pass_for_the_user(stream):
    def remind(data):
        data.model_data.input.append({"role": "user", "content": "Be brief."})
        return data.model_data

    config = RunConfig(call_model_input_filter=remind)
    run = run_to_end(gate(open_session(), retrying(*looking_up(9), DONE)), "Go.", stream, run_config=config)
    assert (await stopped(run))["code"] == "repeat_call_limit"


async def test_the_user_is_heard_in_each_of_the_runs_that_share_a_context():
    gated, context = gate(open_session(), retrying(*looking_up(6), DONE)), RunContextWrapper(None)
    await stopped(Runner.run(gated, "Go.", context=context))
    assert (await Runner.run(gated, "Go.", context=context)).final_output == "Done."
