"""The scenarios' driver for LangChain. world.py has the contract."""

import json
import os
import pickle
from typing import Any

from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.tools import StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from frameworks.world import End
from toolgate.adapters import langchain as adapter

os.environ["LANGSMITH_TRACING"] = os.environ["LANGSMITH_TRACING_V2"] = "false"

CONFIG = {"configurable": {"thread_id": "thread"}}


def with_context(context):
    return {"context": context}


def tools_of(tools):
    return [_tool_of(name, tool) for name, tool in tools.items()]


def _tool_of(name, tool):
    # LangChain injects nothing into a tool whose schema has no fields.
    async def run(runtime: ToolRuntime = None, **args):
        try:
            return await tool.call(args, runtime.context if runtime else None)
        except OSError as error:
            raise ToolException(str(error)) from error

    return StructuredTool(name=name, description=name, args_schema=tool.schema, coroutine=run, handle_tool_error=True)


class ScriptedModel(GenericFakeChatModel):
    """LangChain's fake model, which is shown each request, and streams calls and usage too."""

    respond: Any
    model_name: str = "mock"
    messages: Any = None

    def bind_tools(self, tools, **_):
        return self.bind(tools=[getattr(tool, "name", None) or json.dumps(tool) for tool in tools])

    def _generate(self, messages, stop=None, run_manager=None, tools=(), **_):
        reply = self.respond(entries_of(messages), list(tools))
        message = AIMessage(
            reply.text,
            tool_calls=[{"id": call.id, "name": call.tool, "args": call.args} for call in reply.calls],
            response_metadata={"model_name": self.model_name},
            usage_metadata={
                "input_tokens": reply.input_tokens,
                "output_tokens": reply.output_tokens,
                "total_tokens": reply.input_tokens + reply.output_tokens,
                "input_token_details": {"cache_read": reply.cached_tokens},
            },
        )
        self.messages = iter([message])
        return super()._generate(messages)

    def _stream(self, messages, stop=None, run_manager=None, **settings):
        whole = self._generate(messages, **settings).generations[0].message
        rest = whole.model_dump(include={"tool_calls", "response_metadata", "usage_metadata"})
        yield ChatGenerationChunk(message=AIMessageChunk(whole.content))
        yield ChatGenerationChunk(message=AIMessageChunk("", **rest))


async def converse(run):
    checkpointer = _restored(run.state)
    middleware = [adapter.gate(run.scope, tools=run.options)]
    model = ScriptedModel(respond=run.respond)
    agent = create_agent(model, tools_of(run.tools), checkpointer=checkpointer, middleware=middleware)

    if run.say is None:
        asks = (await agent.aget_state(CONFIG)).interrupts
        input = Command(resume={ask.id: _decision_of(run.answers[ask.value["tool_call_id"]]) for ask in asks})
    else:
        input = {"messages": [HumanMessage(run.say)]}
        if run.news is not None:
            history = (await agent.aget_state(CONFIG)).values.get("messages", [])
            input["messages"][:0] = await adapter.outcome_messages(run.scope, history, **run.news)
    settings = {"context": run.context, "durability": "exit"}
    if run.stream:
        async for _ in agent.astream(input, CONFIG, stream_mode="messages", **settings):
            pass
    else:
        await agent.ainvoke(input, CONFIG, **settings)

    after = await agent.aget_state(CONFIG)
    messages = after.values["messages"]
    results = {message.tool_call_id: message for message in messages if isinstance(message, ToolMessage)}
    return End(
        text=messages[-1].text,
        paused=[ask.value["tool_call_id"] for ask in after.interrupts],
        history=entries_of(messages),
        state=_saved(checkpointer),
        status_of=lambda id: results[id].response_metadata.get("toolgate"),
    )


def entries_of(messages):
    entries = []
    for message in messages:
        if isinstance(message, ToolMessage):
            entries.append({"result": message.tool_call_id, "text": message.text})
        elif isinstance(message, AIMessage):
            entries.append({"role": "assistant", "text": message.text})
            entries += [{"call": call["id"], "tool": call["name"]} for call in message.tool_calls]
        elif not isinstance(message, SystemMessage):
            entries.append({"role": "user", "text": message.text})
    return entries


def _decision_of(answer):
    if isinstance(answer, dict):
        return answer
    return {"type": "approve"} if answer is True else {"type": "reject", "message": answer}


def _saved(checkpointer):
    """Checkpoints are bytes. Each is saved as a character, so that a scenario can alter the text in them."""
    return pickle.dumps([dict(checkpointer.storage), checkpointer.writes, checkpointer.blobs]).decode("latin-1")


def _restored(state):
    checkpointer = InMemorySaver()
    if state:
        storage, checkpointer.writes, checkpointer.blobs = pickle.loads(state.encode("latin-1"))
        checkpointer.storage.update(storage)
    return checkpointer
