"""The tools' side: approval, and execution."""

import copy
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any

from agents import (
    Agent,
    ApplyPatchOperation,
    ApplyPatchTool,
    CodeInterpreterTool,
    FileSearchTool,
    FunctionTool,
    Handoff,
    HostedMCPTool,
    ImageGenerationTool,
    ModelResponse,
    ProgrammaticToolCallingTool,
    RunContextWrapper,
    ShellActionRequest,
    ShellCommandRequest,
    ShellExecutor,
    ShellTool,
    Tool,
    ToolApprovalItem,
    ToolGuardrailFunctionOutput,
    ToolOriginType,
    ToolOutputGuardrailData,
    ToolSearchTool,
    WebSearchTool,
    tool_output_guardrail,
)
from agents.tool import FunctionToolCustomDataContext, get_function_tool_origin
from agents.tool_context import ToolContext

from ..._errors import ToolgateError
from ..._waiting import call
from ...options import Args
from ...protocol import NOT_RUN
from .._calls import UNKNOWN, ModelCall, ToolsOptions
from .._gate import Gate, Pause, Refuse, Run
from .._memory import put_latest
from .._status import MAX_CALLS, call_status
from ._actions import Action, Words, alias_of, function_action
from ._arguments import args_in, as_typed, dropped_by
from ._coding import PatchAction, ShellAction, patch_args, shell_args
from ._keeper import keep_token, kept_token
from ._sdk import EVALUATE_APPROVAL

AT_THE_PROVIDER = (
    CodeInterpreterTool
    | FileSearchTool
    | HostedMCPTool
    | ImageGenerationTool
    | ProgrammaticToolCallingTool
    | ToolSearchTool
    | WebSearchTool
)
NO_BLANKET = "`always_approve` does not answer a request that nobody has seen."
UNREADABLE = "Its arguments are not a JSON object."

Context = RunContextWrapper[Any]


@dataclass(frozen=True)
class _Attempt:
    """A call in the run that made it."""

    made: ModelCall
    context: Context
    is_flagged: Callable[[], Awaitable[bool]]
    """Asks the tool's own `needs_approval`."""

    async def described(self) -> ModelCall:
        return replace(self.made, requires_approval=await self.is_flagged(), context=self.context.context)


class Toolbox:
    """Makes gated copies of tools."""

    def __init__(self, gate: Gate, options: ToolsOptions | None) -> None:
        self._gate, self._options = gate, options
        # From `needs_approval`, which can only say yes or no, to the tool's start.
        self._rulings: dict[str, tuple[ModelCall, Run | Refuse]] = {}

    def gated(self, tool: Tool) -> Tool:
        """Raises for a tool that would act where the gate cannot see."""
        if getattr(tool, "_toolgate_box", None) is self or isinstance(tool, AT_THE_PROVIDER):
            return tool
        own = ungated(tool)
        gated: Tool
        if isinstance(own, FunctionTool):
            gated = self._function(own)
        elif isinstance(own, ShellTool):
            if not own.executor:
                return own  # It runs in the provider's container.
            gated = self._shell(own, own.executor)
        elif isinstance(own, ApplyPatchTool):
            gated = self._patch(own)
        else:
            raise _cannot_gate(own, "Make it a function tool.")
        vars(gated).update(_toolgate_box=self, _toolgate_own=own)
        return gated

    def _function(self, own: FunctionTool) -> FunctionTool:
        if (origin := get_function_tool_origin(own)) and origin.type is ToolOriginType.AGENT_AS_TOOL:
            raise _cannot_gate(own, "Use `as_subagent(agent)` in place of `agent.as_tool()`.")

        def attempt_at(context: Context, args: Args, id: str) -> _Attempt:
            async def is_flagged() -> bool:
                approval = await resolve_name(EVALUATE_APPROVAL)(own, context, json.dumps(args), id)
                return bool(approval.outcome != "invoke")

            made = ModelCall(id, own.name, as_typed(args, own.params_json_schema), alias_of(own))
            return _Attempt(made, context, is_flagged)

        async def pauses(context: Context, args: Args, id: str) -> bool:
            return dropped_by(own, args) is None and await self._pauses(attempt_at(context, args, id))

        async def invoke(context: ToolContext[Any], arguments: str) -> Any:
            action = function_action(own, context, self._gate.scope, self._options)
            if (args := args_in(arguments)) is None:
                return action.refusal(NOT_RUN.format(reason=UNREADABLE))
            if (name := dropped_by(own, args)) is not None:  # A rule may have allowed the call for it.
                return action.refusal(NOT_RUN.format(reason=UNKNOWN.format(name=name)))
            return await self._run(attempt_at(context, args, context.tool_call_id), action)

        async def custom_data(ended: FunctionToolCustomDataContext) -> Any:
            """This is the part of a call's output item that no model is sent."""
            data = await call(own.custom_data_extractor, ended) if own.custom_data_extractor else None
            status = not self._gate.agent and call_status(self._gate.session, ended.tool_context.tool_call_id)
            return {**(data or {}), "toolgate": status} if status else data

        gated = copy.copy(own)
        gated.needs_approval = pauses
        gated.on_invoke_tool, gated.custom_data_extractor = invoke, custom_data
        gated.timeout_seconds = None  # The tool's own time begins when an approver has answered.
        if own.output_json_schema:
            gated.tool_output_guardrails = [*(own.tool_output_guardrails or []), _toolgate_words]
        return gated

    def _shell(self, own: ShellTool, executor: ShellExecutor) -> ShellTool:
        def attempt_at(context: Context, action: ShellActionRequest, id: str) -> _Attempt:
            is_flagged = partial(_is_on, own.needs_approval, context, action, id)
            return _Attempt(ModelCall(id, own.name, shell_args(action)), context, is_flagged)

        async def execute(request: ShellCommandRequest) -> Any:
            attempt = attempt_at(request.ctx_wrapper, request.data.action, request.data.call_id)
            return await self._run(attempt, ShellAction(executor, request))

        return replace(own, needs_approval=lambda *given: self._pauses(attempt_at(*given)), executor=execute)

    def _patch(self, own: ApplyPatchTool) -> ApplyPatchTool:
        def attempt_at(context: Context, operation: ApplyPatchOperation, id: str) -> _Attempt:
            is_flagged = partial(_is_on, own.needs_approval, context, operation, id)
            return _Attempt(ModelCall(id, own.name, patch_args(operation)), context, is_flagged)

        async def edit(operation: ApplyPatchOperation) -> Any:
            context, id = operation.ctx_wrapper, operation.call_id
            if not (context and id):
                raise ToolgateError("bad_argument", f"`{own.name}` runs only in the agent that `gate` gave.")
            return await self._run(attempt_at(context, operation, id), PatchAction(own.editor, context, id))

        editor = SimpleNamespace(create_file=edit, update_file=edit, delete_file=edit)
        return replace(own, needs_approval=lambda *given: self._pauses(attempt_at(*given)), editor=editor)

    async def _pauses(self, attempt: _Attempt) -> bool:
        if kept_token(attempt.context, attempt.made.id):
            return True
        made = await attempt.described()
        ruling = await self._gate.judge(made)
        if isinstance(ruling, Pause):
            keep_token(attempt.context, made.id, ruling.ask["request"])
        else:
            put_latest(self._rulings, made.id, (made, ruling), MAX_CALLS)
        return isinstance(ruling, Pause)

    async def _run(self, attempt: _Attempt, action: Action) -> Any:
        made, verdict = await self._verdict(attempt)
        if isinstance(verdict, Refuse):
            return action.refusal(verdict.text)
        outcome = await self._gate.run(replace(made, parse=action.parse), action.perform, action.read)
        if outcome.status == "denied":
            return action.refusal(outcome.decision["result"])
        return action.failure(outcome.error) if outcome.error else outcome.output

    async def _verdict(self, attempt: _Attempt) -> tuple[ModelCall, Run | Refuse]:
        token, ruled = kept_token(attempt.context, attempt.made.id), self._rulings.pop(attempt.made.id, None)
        # Another run may have had a call of the same id.
        if ruled and not token and replace(ruled[0], requires_approval=False, context=None) == attempt.made:
            return ruled
        made = await attempt.described()
        if token:  # The SDK starts a paused call only once it has been approved.
            return made, await self._gate.resume(made, token, {"approve": True})
        # After `always_approve`, the SDK asks no `needs_approval`.
        ruling = await self._gate.judge(made)
        if isinstance(ruling, Pause):
            return made, await self._gate.resume(made, ruling.ask["request"], {"approve": False, "reason": NO_BLANKET})
        return made, ruling


def ungated(tool: Tool) -> Tool:
    own: Tool = getattr(tool, "_toolgate_own", tool)
    return own


def refuse_unreadable_calls(context: Context, agent: Agent[Any], reply: ModelResponse) -> None:
    """The SDK would pause for a call whose arguments it cannot read, and ask no `needs_approval` first."""
    handoffs = [target.tool_name for target in agent.handoffs if isinstance(target, Handoff)]
    for item in reply.output:
        if item.type == "function_call" and item.name not in handoffs and args_in(item.arguments) is None:
            approval = ToolApprovalItem(agent, item, tool_name=item.name, tool_namespace=item.namespace)
            context.reject_tool(approval, rejection_message=NOT_RUN.format(reason=UNREADABLE))


@tool_output_guardrail
def _toolgate_words(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
    """A guardrail's message is the one result that the SDK does not hold to a tool's output schema."""
    if isinstance(data.output, Words):
        return ToolGuardrailFunctionOutput.reject_content(str(data.output))
    return ToolGuardrailFunctionOutput.allow()


async def _is_on(setting: bool | Callable[..., Any], *given: object) -> bool:
    return bool(await call(setting, *given) if callable(setting) else setting)


def _cannot_gate(tool: Tool, advice: str) -> ToolgateError:
    return ToolgateError("bad_argument", f"The gate cannot stand before `{tool.name}`. {advice}")
