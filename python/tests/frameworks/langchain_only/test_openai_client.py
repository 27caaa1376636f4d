"""Through LangChain's real client for OpenAI: gating changes no request, and the usage in a reply is read whole."""

import json
import os
from importlib.util import find_spec

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware

from frameworks.world import lookup, totals

if not find_spec("langchain_openai") and not os.getenv("CI"):
    pytest.skip("These tests need the package `langchain-openai`.", allow_module_level=True)

import httpx
from langchain_openai import ChatOpenAI

USAGE = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
ANSWER = {
    "type": "message",
    "id": "msg",
    "role": "assistant",
    "status": "completed",
    "content": [{"type": "output_text", "text": "Done.", "annotations": []}],
}


def chat_model(requests, calls=(), usage=USAGE, name="gpt-5-mini", answers_as="gpt-5-mini"):
    """Its provider is in this process, and notes its `requests`. The first reply makes these `calls`."""

    def reply(request):
        requests.append(json.loads(request.content))
        made = [
            {"type": "function_call", "id": "fc", "call_id": it.id, "name": it.tool, "arguments": json.dumps(it.args)}
            for it in calls
        ]
        head = {"id": f"resp_{len(requests)}", "object": "response", "created_at": 1, "status": "completed"}
        output = made if made and len(requests) == 1 else [ANSWER]
        return httpx.Response(200, json={**head, "model": answers_as, "usage": usage, "output": output})

    transport = httpx.MockTransport(reply)
    clients = {
        "http_client": httpx.Client(transport=transport),
        "http_async_client": httpx.AsyncClient(transport=transport),
    }
    return ChatOpenAI(model=name, api_key="none", base_url="http://127.0.0.1/v1", use_responses_api=True, **clients)


@pytest.mark.parametrize(
    ("calls", "tools", "before"),
    [
        pytest.param([], [], [], id="with no tools"),
        pytest.param([lookup("a")], ["lookup", "refund"], [], id="with tools and a result"),
        pytest.param([], ["lookup", "search"], [], id="with a provider's tool"),
        pytest.param([lookup("a")], ["lookup"], [ModelRetryMiddleware()], id="behind other middleware"),
    ],
)
def test_a_gated_agent_sends_the_same_requests(desk, calls, tools, before):
    desk.tools["search"] = {"type": "web_search"}
    settings = {"tools": [desk.tools[name] for name in tools], "system_prompt": "Help."}
    gated, ungated = [], []
    desk.hire(model=chat_model(gated, calls), before=before, **settings).say()
    desk.agent = create_agent(chat_model(ungated, calls), middleware=before, **settings)
    desk.say()
    assert len(ungated) == len(calls) + 1
    assert gated == ungated


def test_tokens_that_are_read_from_a_cache_or_written_to_one_have_their_prices(desk_with):
    desk = desk_with({"prices": {"gpt-5-mini": {"input": 1, "cached": 0.5, "cache_write": 2, "output": 10}}})
    details = {"cached_tokens": 200, "cache_write_tokens": 300}
    usage = {"input_tokens": 600, "output_tokens": 400, "total_tokens": 1000, "input_tokens_details": details}
    desk.hire(model=chat_model([], usage=usage)).say()
    assert float(totals(desk.session)["cost"]) == 0.0048


def test_a_model_that_answers_with_its_date_keeps_the_name_that_it_was_given(desk):
    desk.hire(model=chat_model([], name="gpt-5", answers_as="gpt-5-2025-08-07")).say()
    assert [event["model"] for event in desk.events("response")] == ["gpt-5"]
