"""The scenarios' driver for the OpenAI Agents SDK. world.py has the contract."""

import inspect
import json

from agents import Agent, Runner, RunState, Usage, function_tool, set_tracing_disabled
from agents._tool_invocation import tool_invocation_identity
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from agents.tool_context import ToolContext

from frameworks.world import End
from toolgate.adapters import openai_agents as adapter

set_tracing_disabled(True)

MAX_TURNS = 50


def with_context(context):
    return {"context": context}


def tools_of(tools):
    return [_tool_of(name, tool) for name, tool in tools.items()]


def _tool_of(name, tool):
    if child := tool.child:
        options = {key: value for key, value in child.options.items() if key != "name"}
        return adapter.as_subagent(agent_of(child.respond, child.tools), name, max_turns=MAX_TURNS, **options)

    async def run(run_context, **args):
        return await tool.call(args, run_context.context)

    run.__annotations__ = {"run_context": ToolContext, **tool.fields}
    kinds = {"run_context": inspect.Parameter.POSITIONAL_ONLY} | dict.fromkeys(
        tool.fields, inspect.Parameter.KEYWORD_ONLY
    )
    run.__signature__ = inspect.Signature([inspect.Parameter(*each) for each in kinds.items()])
    return function_tool(run, name_override=name)


def agent_of(respond, tools, name="agent"):
    return Agent(name, model=_model_of(respond), tools=tools_of(tools))


def _model_of(respond):
    def step(request):
        reply = respond(entries_of(request.input), [tool.name for tool in request.tools])
        said = (
            [assistant_message(reply.text, item_id=f"m{len(request.input)}")] if reply.text or not reply.calls else []
        )
        calls = [function_call(call.tool, call.args, call_id=call.id) for call in reply.calls]
        usage = Usage(requests=1, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        usage.input_tokens_details.cached_tokens = reply.cached_tokens
        model.enqueue(ModelStep.respond(step))
        return ModelStep(output=[*said, *calls], usage=usage)

    model = ScriptedModel([ModelStep.respond(step)])
    model.model = "mock"
    return model


async def run_to_end(agent, input, stream=False, **settings):
    if not stream:
        return await Runner.run(agent, input, **settings)
    result = Runner.run_streamed(agent, input, **settings)
    async for _ in result.stream_events():
        pass
    return result


async def converse(run):
    agent = adapter.gate(run.scope, agent_of(run.respond, run.tools), run.options)
    saved = json.loads(run.state) if run.state else {"history": []}
    if run.say is None:
        input = await RunState.from_json(agent, _fingerprinted(saved["run"]), context_override=run.context)
        for ask in input.get_interruptions():
            answer = run.answers[ask.call_id]
            input.approve(ask) if answer is True else input.reject(ask, rejection_message=answer)
    else:
        news = [] if run.news is None else await adapter.outcome_messages(run.scope, saved["history"], **run.news)
        input = [*saved["history"], *news, {"role": "user", "content": run.say}]
    result = await run_to_end(agent, input, run.stream, context=run.context, max_turns=MAX_TURNS)

    paused, history = [ask.call_id for ask in result.interruptions], result.to_input_list()
    outputs = {item.call_id: item for item in result.new_items if item.type == "tool_call_output_item"}
    return End(
        text="" if paused else result.final_output,
        paused=paused,
        history=entries_of(history),
        state=json.dumps({"history": history, "run": result.to_state().to_json() if paused else None}),
        status_of=lambda id: (outputs[id].custom_data or {}).get("toolgate"),
    )


def _fingerprinted(state):
    """The SDK would notice an altered call before the gate does, but whoever alters one can hash it again too."""
    for ask in state["current_step"]["data"]["interruptions"]:
        _, id, fingerprint = tool_invocation_identity(ask["raw_item"])
        state["context"]["tool_invocations"][id]["fingerprint"] = fingerprint
    return state


def entries_of(items):
    return list(map(_entry_of, items))


def _entry_of(item):
    if item.get("type") == "function_call":
        return {"call": item["call_id"], "tool": item["name"]}
    if item.get("type") == "function_call_output":
        return {"result": item["call_id"], "text": item["output"]}
    content = item["content"]
    return {"role": item["role"], "text": content if isinstance(content, str) else content[0]["text"]}
