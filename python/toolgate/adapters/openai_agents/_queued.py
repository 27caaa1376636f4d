"""Runs a stored call as the SDK would have."""

import json
from collections.abc import Sequence

from agents import (
    ApplyPatchTool,
    FunctionTool,
    RunConfig,
    RunContextWrapper,
    ShellActionRequest,
    ShellCallData,
    ShellCommandRequest,
    ShellTool,
    Tool,
)
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall

from ..._errors import ToolgateError
from ..._session import Session
from ...protocol import ALIAS_FACT, Call
from .._calls import ToolsOptions
from .._queued import QueuedTools, Runner
from ._actions import Action, alias_of, function_action, namespace_of
from ._coding import PatchAction, ShellAction
from ._sdk import check_private_parts
from ._tools import ungated


def queued_tools(
    session: Session,
    toolset: Sequence[Tool],
    options: ToolsOptions | None,
    context: object,
    run_config: RunConfig | None,
) -> QueuedTools:
    def action_for(tool: Tool, call: Call, wrapper: RunContextWrapper[object]) -> Action:
        if isinstance(tool, FunctionTool):
            made = ResponseFunctionToolCall(
                type="function_call",
                call_id=call["id"],
                name=tool.name,
                namespace=namespace_of(tool),
                arguments=json.dumps(call.get("args", {})),
            )
            tool_context = ToolContext.from_agent_context(wrapper, call["id"], made, run_config=run_config)
            return function_action(tool, tool_context, session, options)
        if isinstance(tool, ShellTool) and tool.executor:
            data = ShellCallData(call["id"], ShellActionRequest([]))
            return ShellAction(tool.executor, ShellCommandRequest(wrapper, data))
        if isinstance(tool, ApplyPatchTool):
            return PatchAction(tool.editor, wrapper, call["id"])
        raise ToolgateError("bad_argument", f"`{tool.name}` is not a tool that the gate can run.")

    def runner(call: Call, context: object) -> Runner:
        wrapper = context if isinstance(context, RunContextWrapper) else RunContextWrapper(context)
        action = action_for(ungated(_tool_for(call, toolset)), call, wrapper)
        return Runner(action.parse, action.perform, action.read)

    check_private_parts()
    return QueuedTools([tool.name for tool in toolset], runner, context, "context")


def _tool_for(call: Call, toolset: Sequence[Tool]) -> Tool:
    """Several namespaces or servers may each have a tool of one name."""
    alias = call.get("facts", {}).get(ALIAS_FACT)
    named = [tool for tool in toolset if tool.name == call["tool"]]
    # A call that no gated agent made need not say where its tool is from.
    possible = [tool for tool in named if alias_of(tool) == alias] or ([] if alias else named)
    if len(possible) != 1:
        raise ToolgateError("bad_argument", f"Give exactly one tool that is named `{alias or call['tool']}`.")
    return possible[0]
