"""Calls that need a role, which the server runs with no agent around them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.errors import GraphInterrupt
from langgraph.func import entrypoint
from langgraph.prebuilt import ToolNode
from langgraph.store.base import BaseStore

from ..._errors import ToolgateError
from ..._session import Session
from ...options import Args
from ...protocol import Call, Pending, Resolve
from .._calls import Outcome, ToolsOptions
from .._history import untold_outcomes
from .._queued import QueuedTools, Runner, run_approved, run_queued
from ._arguments import parse_edit_for
from ._messages import own_message
from ._tools import read_result

Toolset = Sequence[BaseTool | Callable[..., Any] | dict[str, Any]]


async def answer_queued(
    session: Session,
    toolset: Toolset,
    answer: Resolve,
    *,
    tools: ToolsOptions | None = None,
    context: object = None,
    state: Mapping[str, Any] | None = None,
    store: BaseStore | None = None,
    config: RunnableConfig | None = None,
) -> Outcome:
    """Answers a request that needs a role. If that approves it, the stored call runs, once.

    `tools` are the options that `gate` had, and the rest is what the tool finds in its `ToolRuntime`.
    The outcome's `output` is the content of the tool's message, or else the `Command` that it returned.
    """
    queued = _queued_tools(toolset, context, state, store, config)
    return _unwrapped(await run_queued(session, answer, queued, tools))


async def finish_queued(
    session: Session,
    toolset: Toolset,
    approved: Pending,
    *,
    tools: ToolsOptions | None = None,
    context: object = None,
    state: Mapping[str, Any] | None = None,
    store: BaseStore | None = None,
    config: RunnableConfig | None = None,
) -> Outcome:
    """Runs a call that was approved and has not run, as after a crash. Of several workers that try, one runs it."""
    queued = _queued_tools(toolset, context, state, store, config)
    return _unwrapped(await run_approved(session, approved, queued, tools))


async def outcome_messages(
    session: Session,
    history: Sequence[BaseMessage],
    *,
    outputs: Mapping[str, object] | None = None,
    for_client: bool = False,
) -> list[HumanMessage]:
    """A message that tells the model what has become of the calls that were queued in this history, if it is news.

    The history is the `messages` of the thread's state. Put the message in your next input, before the user's.
    """
    text = await untold_outcomes(session, history, outputs, for_client)
    return [own_message(text)] if text else []


def _queued_tools(
    toolset: Toolset,
    context: object,
    state: Mapping[str, Any] | None,
    store: BaseStore | None,
    config: RunnableConfig | None,
) -> QueuedTools:
    node = ToolNode([tool for tool in toolset if not isinstance(tool, dict)], handle_tool_errors=False)
    before = {"messages": [], **(state or {})}

    async def run(call: Call, context: Any, args: Args) -> object:
        reply = AIMessage("", tool_calls=[{"id": call["id"], "name": call["tool"], "args": args}])

        # Only within a graph does a tool get its injected arguments and find its runtime.
        @entrypoint(store=store)
        async def queued_call(state: Args, config: RunnableConfig) -> Any:
            try:
                return await node.ainvoke(state, config)
            except GraphInterrupt:
                raise ToolgateError(
                    "bad_argument", f"`{call['tool']}` was queued, so it has no run to pause."
                ) from None

        return await queued_call.ainvoke({**before, "messages": [*before["messages"], reply]}, config, context=context)

    def runner(call: Call, context: object) -> Runner:
        parse = partial(parse_edit_for, node.tools_by_name[call["tool"]])
        return Runner(parse, partial(run, call, context), partial(read_result, call["id"]))

    return QueuedTools(node.tools_by_name.keys(), runner, context, "context")


def _unwrapped(outcome: Outcome) -> Outcome:
    """A `ToolNode` gives an update with the tool's message, or a list of its commands."""
    match outcome.output:
        case {"messages": [message]}:
            return replace(outcome, output=message.content)
        case [command]:
            return replace(outcome, output=command)
    return outcome
