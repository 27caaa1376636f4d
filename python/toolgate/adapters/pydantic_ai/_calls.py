"""The tools' side of a run. A reply's calls are all judged as they are validated, in order, before any of them runs."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import ApprovalRequired, ModelRetry, RunContext, ToolCallPart, ToolDenied, exceptions
from pydantic_ai.output import OutputContext

from ..._errors import DeniedError, NothingDoneError
from ...options import Args
from ...protocol import Resolve
from .._calls import ModelCall, Outcome
from .._gate import Gate, Pause, Refuse, Run
from ._history import KEY, keep_token
from ._tools import as_json, bind, read_output

Handler = Callable[[Any], Awaitable[Any]]

# The framework acts on these itself.
SIGNALS = (
    exceptions.AgentRunError,
    exceptions.ApprovalRequired,
    exceptions.CallDeferred,
    exceptions.ModelRetry,
    exceptions.SkipToolExecution,
    exceptions.ToolFailed,
    exceptions.ToolFailedError,
    exceptions.ToolRetryError,
    exceptions.UserError,
    ValidationError,
)


class ToolCalls:
    """Everything but `flagged_tools` goes by a call's id."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.flagged_tools: set[str] = set()
        """Those with `requires_approval`."""
        self.flagged_calls: dict[str, Args] = {}
        """Those for which something else has raised `ApprovalRequired`, with its metadata."""
        self.paused: dict[str, tuple[ToolCallPart, str]] = {}
        """Each as it was shown, with its token."""
        self._made_here: set[str] = set()
        self._verdicts: dict[str, Run | Refuse] = {}
        self._starting: dict[str, Args] = {}

    async def judge(self, ctx: RunContext[Any], call: ToolCallPart, args: object, validate: Handler) -> Args:
        """Gives the validated arguments, or raises `ApprovalRequired`."""
        id = call.tool_call_id
        if not ctx.tool_call_approved:
            self._made_here.add(id)
            for earlier in (self.flagged_calls, self.paused, self._verdicts):  # Providers reuse ids.
                earlier.pop(id, None)
        validated: Args = await validate(args)
        made = self._describe(ctx, call, validated)

        ruling: Run | Refuse | Pause
        if id in self.paused or id not in self._made_here:
            shown, token = self.paused.pop(id, (call, None))
            answer: Resolve = {"approve": True}
            if isinstance(ctx.tool_call_metadata, dict) and "remember" in ctx.tool_call_metadata:
                answer["remember"] = ctx.tool_call_metadata["remember"]
            if shown.args != call.args:  # The framework has put `override_args` in their place.
                answer["args"], made = made.args, self._describe(ctx, shown, await validate(shown.args or {}))
            ruling = await self._gate.resume(made, token, answer)
        else:
            ruling = await self._gate.judge(made)

        if isinstance(ruling, Pause):
            self.paused[id] = call, ruling.ask["request"]
            keep_token(ctx.messages, id, ruling.ask["request"])
            raise ApprovalRequired({**self.flagged_calls.get(id, {}), KEY: ruling.ask})
        self._verdicts[id] = ruling
        return validated

    async def run(self, ctx: RunContext[Any], call: ToolCallPart, validated: Args, execute: Handler) -> Any:
        # A call whose validation was skipped has no verdict, and is judged as it starts.
        verdict = self._verdicts.pop(call.tool_call_id, Run())
        if isinstance(verdict, Refuse):
            return ToolDenied(verdict.text)
        made = self._describe(ctx, call, validated)

        async def start(args: Args) -> Any:
            given = validated if args == made.args else await bind(ctx, made.tool).validate(args)
            self._starting[made.id] = dict(given)
            try:
                return await execute(given)
            except ApprovalRequired as signal:
                # A pause of the gate's own is for a call that this tool made, and resuming would run the tool again.
                if ask := (signal.metadata or {}).get(KEY):
                    raise exceptions.ToolFailed(f"A call that this tool made did not run. {ask['reason']}") from signal
                raise NothingDoneError from signal  # It is counted when it comes back approved.

        approved = made if verdict.args is None else replace(made, args=verdict.args)
        return _result_of(await self._gate.run(approved, start, read_output))

    def check_unchanged(self, call: ToolCallPart, args: Args) -> None:
        """Every `before_tool_execute` comes after the gate has claimed the call."""
        if self._starting[call.tool_call_id] != args:
            raise exceptions.UserError(
                f"A `before_tool_execute` hook changed the arguments of `{call.tool_name}` after the gate had judged "
                "them. Change them in `after_tool_validate`."
            )

    async def run_output_function(self, context: OutputContext, output: object, process: Handler) -> Any:
        """It ends the run, so like a handoff it has no risk unless the policy says so, and it cannot pause."""
        if context.tool_call:
            call = context.tool_call
        elif context.function_name:
            call = ToolCallPart(context.function_name)
        else:
            raise exceptions.UserError(
                "The gate cannot tell which function in a `NativeOutput` or `PromptedOutput` of several is to run. "
                "Use `ToolOutput` for each."
            )
        args = as_json(output)
        names = list(context.object_def.json_schema.get("properties", ())) if context.object_def else []
        # A hook is given a function's only argument without its name.
        if len(names) == 1 and not (isinstance(args, dict) and list(args) == names):
            args = {names[0]: args}
        made = ModelCall(call.tool_call_id, call.tool_name, args, context.function_name, parse=_take_no_edit)
        outcome = await self._gate.run_as_low_risk(made, lambda _: process(output))
        if outcome.status == "denied":
            raise ModelRetry(str(DeniedError(outcome.decision)))
        if outcome.error:
            raise outcome.error
        return outcome.output

    def _describe(self, ctx: RunContext[Any], call: ToolCallPart, validated: Args) -> ModelCall:
        id, name, tool = call.tool_call_id, call.tool_name, bind(ctx, call.tool_name)
        is_flagged = name in self.flagged_tools or id in self.flagged_calls
        args = tool.judged(call.args_as_dict(), validated)
        return ModelCall(id, name, args, tool.alias(), is_flagged, ctx.deps, tool.parse_edit)


def _result_of(outcome: Outcome) -> Any:
    if outcome.status == "denied":
        return ToolDenied(str(DeniedError(outcome.decision)))
    if not (error := outcome.error):
        return outcome.output
    if isinstance(error, NothingDoneError) and isinstance(error.__cause__, ApprovalRequired):
        raise error.__cause__
    if isinstance(error, SIGNALS):
        raise error
    raise exceptions.ToolFailed(str(error) or type(error).__name__) from error


def _take_no_edit(edit: Args) -> Args:
    raise ValueError("An output function takes no edits.")
