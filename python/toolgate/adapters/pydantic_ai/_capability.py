"""The capability, which hands each of Pydantic AI's hooks to the model's side of the gate or to the tools'."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pydantic_ai import (
    AgentRunResult,
    CallToolsNode,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRequestNode,
    ModelResponse,
    ModelRetry,
    RunContext,
    ToolCallPart,
    ToolDefinition,
    ToolDenied,
    UserPromptNode,
    capabilities,
)
from pydantic_ai.capabilities import AbstractCapability, AgentNode, CapabilityOrdering, NodeResult, WrapRunHandler
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputContext

from ..._errors import ToolgateError
from ...options import Args
from ...protocol import GO_ON, UNANSWERED
from .._calls import ToolsOptions
from .._gate import Gate
from .._subagent import Scope
from ._calls import Handler, ToolCalls, as_flagged
from ._history import ends_with_user, own_message, paused_in
from ._turns import ModelTurns

Context = RunContext[Any]

HAS_ATTEMPTS = hasattr(AbstractCapability, "prepare_model_request")  # Version 2.54 has no such hook.


def gate(scope: Scope, *, tools: ToolsOptions | None = None) -> AbstractCapability[Any]:
    """A capability that puts an agent behind the gate. Give it to an `Agent`, or to one run of an agent that is shared.

    ```python
    result = await agent.run(prompt, capabilities=[gate(session)])
    ```

    To pause for an ask, the run needs `DeferredToolRequests` among its output types.
    """
    return Toolgate(scope, tools)


class Toolgate(AbstractCapability[Any]):
    def __init__(self, scope: Scope, tools: ToolsOptions | None) -> None:
        self._scope, self._tools = scope, tools
        shared = Gate(scope, tools)
        self._turns, self._calls = ModelTurns(shared), ToolCalls(shared)

    @classmethod
    def get_serialization_name(cls) -> None:
        """A session cannot be written in an agent's spec."""

    def get_ordering(self) -> CapabilityOrdering:
        """The gate sees requests and calls as the others have left them, and each reply before any can reject it."""
        also_innermost = [getattr(capabilities, name, None) for name in ("ModelFallback", "HandleDeferredToolCalls")]
        return CapabilityOrdering(position="innermost", wrapped_by=list(filter(None, also_innermost)))

    async def for_run(self, ctx: Context) -> Toolgate:
        """Runs may overlap, so each has its own state."""
        return Toolgate(self._scope, self._tools)

    async def wrap_run(self, ctx: Context, *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        if sum(isinstance(it, Toolgate) for it in ctx.capabilities.values()) > 1:
            raise ToolgateError("bad_argument", "This run has two gates. Give one to the agent or to the run.")
        try:
            result = await handler()
        except BaseException as error:
            await self._turns.end(error)
            raise
        finally:
            await self._calls.end()
        await self._turns.end(None)
        return result

    async def before_node_run(self, ctx: Context, *, node: AgentNode[Any]) -> AgentNode[Any]:
        if isinstance(node, UserPromptNode):
            self._calls.paused = paused_in(ctx.messages)
            has_prompt, has_answers = node.user_prompt is not None, node.deferred_tool_results is not None
            self._turns.user_spoke = has_prompt or (not has_answers and ends_with_user(ctx.messages))
            # A user who speaks in place of answering has refused. The framework would not take the prompt.
            if has_prompt and not has_answers and self._calls.paused:
                refusals = DeferredToolResults(approvals=dict.fromkeys(self._calls.paused, ToolDenied(UNANSWERED)))
                return replace(node, deferred_tool_results=refusals)
        return node

    async def after_node_run(self, ctx: Context, *, node: AgentNode[Any], result: NodeResult[Any]) -> NodeResult[Any]:
        if self._turns.explains and isinstance(result, CallToolsNode) and not result.model_response.tool_calls:
            return ModelRequestNode(own_message(GO_ON))
        return result

    async def before_model_request(self, ctx: Context, request_context: ModelRequestContext) -> ModelRequestContext:
        await self._turns.begin(ctx, request_context)
        return request_context if HAS_ATTEMPTS else await self.prepare_model_request(ctx, request_context)

    async def prepare_model_request(self, ctx: Context, request_context: ModelRequestContext) -> ModelRequestContext:
        """A tool that was left out any earlier would go into the history as withdrawn, and its calls be retries."""
        self._turns.prepare(ctx, request_context)
        return request_context

    async def after_model_request(
        self, ctx: Context, *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        await self._turns.charge(response)
        return response

    async def prepare_tools(self, ctx: Context, tool_defs: list[ToolDefinition]) -> list[ToolDefinition]:
        """The framework would pause at a tool with `requires_approval` by itself, with no token."""
        return [as_flagged(tool) if tool.kind == "unapproved" else tool for tool in tool_defs]

    async def handle_deferred_tool_calls(self, ctx: Context, *, requests: DeferredToolRequests) -> DeferredToolResults:
        """A call that something else has paused goes through the gate again, flagged, to be given a token."""
        others = [call.tool_call_id for call in requests.approvals if call.tool_call_id not in self._calls.paused]
        self._calls.flagged_calls |= {id: requests.metadata.get(id, {}) for id in others}
        return requests.build_results(approvals=dict.fromkeys(others, True))

    async def wrap_tool_validate(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: str | Args, handler: Handler
    ) -> Any:
        return await (handler(args) if tool_def.kind == "external" else self._calls.judge(ctx, call, args, handler))

    async def before_tool_validate(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: str | Args
    ) -> str | Args:
        self._calls.note_written(call, args)
        return args

    async def after_tool_validate(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: Args
    ) -> Args:
        self._calls.note_validated(call, args)
        return args

    async def wrap_tool_execute(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: Args, handler: Handler
    ) -> Any:
        return await self._calls.run(ctx, call, args, handler)

    async def before_tool_execute(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: Args
    ) -> Args:
        self._calls.check_unchanged(call, args)
        return args

    async def on_tool_execute_error(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: Args, error: Exception
    ) -> Any:
        self._calls.started[call.tool_call_id].error = error
        raise error

    async def wrap_output_process(
        self, ctx: Context, *, output_context: OutputContext, output: Any, handler: Handler
    ) -> Any:
        # A function that takes the reply's text is no call of the model's.
        if not output_context.has_function or output_context.mode == "text":
            return await handler(output)
        if ctx.partial_output:
            raise ModelRetry("An output function runs only once its arguments are whole and have been judged.")
        return await self._calls.run_output_function(output_context, output, handler)
