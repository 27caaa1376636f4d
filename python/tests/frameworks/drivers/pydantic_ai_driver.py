"""The scenarios' driver for Pydantic AI. world.py has the contract."""

import json
import os
from contextlib import asynccontextmanager

from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessagesTypeAdapter,
    ModelResponse,
    RequestUsage,
    RetryPromptPart,
    RunContext,
    TextPart,
    Tool,
    ToolCallPart,
    ToolDenied,
    ToolFailed,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from frameworks.world import End
from toolgate.adapters import call_status, pydantic_ai as adapter

os.environ["PYDANTIC_AI_NO_BANNER"] = os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"


def with_context(context):
    return {"deps": context}


def tools_of(tools):
    return [_tool_of(name, tool) for name, tool in tools.items()]


def _tool_of(name, tool):
    async def run(ctx: RunContext, args: tool.schema):
        try:
            return await tool.call(args.model_dump(), ctx.deps)
        except OSError as error:
            raise ToolFailed(str(error)) from error

    return Tool(run, name=name)


class ScriptedModel(FunctionModel):
    """Pydantic AI's mock model, whose streams report the script's usage in place of an estimate."""

    def __init__(self, respond, name="mock"):
        super().__init__(self._whole, stream_function=self._pieces, model_name=name)
        self._respond = respond

    async def _whole(self, messages, info):
        offered = [tool.name for tool in [*info.function_tools, *info.output_tools]]
        reply = self._respond(entries_of(messages), offered)
        self._usage = RequestUsage(
            input_tokens=reply.input_tokens, output_tokens=reply.output_tokens, cache_read_tokens=reply.cached_tokens
        )
        calls = [ToolCallPart(call.tool, json.dumps(call.args), call.id) for call in reply.calls]
        return ModelResponse([TextPart(reply.text), *calls] if reply.text or not calls else calls, usage=self._usage)

    async def _pieces(self, messages, info):
        for index, part in enumerate((await self._whole(messages, info)).parts):
            if isinstance(part, TextPart):
                yield part.content
            else:
                yield {index: DeltaToolCall(part.tool_name, part.args, tool_call_id=part.tool_call_id)}
        self._stream._usage = self._usage

    @asynccontextmanager
    async def request_stream(self, *request):
        async with super().request_stream(*request) as self._stream:
            yield self._stream


async def converse(run):
    agent = Agent(ScriptedModel(run.respond), tools=tools_of(run.tools), output_type=[str, DeferredToolRequests])
    history = ModelMessagesTypeAdapter.validate_json(run.state or "[]")
    if run.say and run.news is not None:
        history += await adapter.outcome_messages(run.scope, history, **run.news)
    settings = {"message_history": history, "deps": run.context}
    settings["capabilities"] = [adapter.gate(run.scope, tools=run.options)]
    if run.answers:
        approvals = {id: answer is True or ToolDenied(answer) for id, answer in run.answers.items()}
        settings["deferred_tool_results"] = DeferredToolResults(approvals=approvals)

    if run.stream:
        async with agent.run_stream(run.say, **settings) as result:
            output = await result.get_output()
    else:
        result = await agent.run(run.say, **settings)
        output = result.output

    is_paused = isinstance(output, DeferredToolRequests)
    return End(
        text="" if is_paused else output,
        paused=[call.tool_call_id for call in output.approvals] if is_paused else [],
        history=entries_of(result.all_messages()),
        state=result.all_messages_json().decode(),
        status_of=lambda id: call_status(run.scope, id),
    )


def entries_of(messages):
    entries = []
    for part in (part for message in messages for part in message.parts):
        if isinstance(part, UserPromptPart | TextPart):
            entries.append({"role": "assistant" if isinstance(part, TextPart) else "user", "text": str(part.content)})
        elif isinstance(part, ToolCallPart):
            entries.append({"call": part.tool_call_id, "tool": part.tool_name})
        elif isinstance(part, ToolReturnPart) or (isinstance(part, RetryPromptPart) and part.tool_name):
            entries.append({"result": part.tool_call_id, "text": str(part.content)})
    return entries
