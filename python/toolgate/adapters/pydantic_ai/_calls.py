"""The tools' side of a run. A reply's calls are all judged as they are validated, in order, before any of them runs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic_ai import ApprovalRequired, ModelRetry, RunContext, ToolCallPart, ToolDefinition, ToolDenied, exceptions
from pydantic_ai.output import OutputContext

from ..._errors import DeniedError, NothingDoneError
from ...options import Args
from ...protocol import Resolve
from .._calls import TOLD, ModelCall, Outcome, check_none_dropped
from .._gate import Gate, Pause, Refuse, Run
from .._places import differences
from .._values import as_json, opened
from ._history import KEY, keep_token
from ._tools import Validation, bind, read_output

Handler = Callable[[Any], Awaitable[Any]]

FLAG = f"{KEY}.requires_approval"


@dataclass
class Started:
    """A call that the gate has claimed. Other capabilities' hooks stand between that and its tool."""

    args: Args
    """An opened copy, since a hook may change the tool's own in place."""
    error: Exception | None = None
    """What the tool raised, whatever a hook has made of it."""


class ToolCalls:
    """Everything goes by a call's id."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.flagged_calls: dict[str, Args] = {}
        """Those for which something else has raised `ApprovalRequired`, with its metadata."""
        self.paused: dict[str, tuple[ToolCallPart, str]] = {}
        """Each as it was shown, with its token."""
        self.started: dict[str, Started] = {}
        self._made_here: set[str] = set()
        self._running: set[str] = set()
        self._validations: dict[str, Validation] = {}
        self._verdicts: dict[str, Run | Refuse] = {}

    def note_written(self, call: ToolCallPart, args: str | Args) -> None:
        self._validations[call.tool_call_id] = Validation(opened(replace(call, args=args).args_as_dict()))

    def note_validated(self, call: ToolCallPart, args: Args) -> None:
        self._validations[call.tool_call_id].made = opened(args)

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
                of_edit = self._validations[id]
                answer = _with_edit(answer, shown.args_as_dict(), of_edit.written, made.args)
                made = self._describe(ctx, shown, await validate(shown.args or {}))
                self._validations[id] = of_edit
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
        id, made = call.tool_call_id, self._describe(ctx, call, validated)

        async def start(args: Args) -> Any:
            given = validated if args == made.args else await bind(ctx, made.tool).validate(args)
            started = self.started[id] = Started(opened(given))
            self._running.add(made.id)
            try:
                return await execute(given)
            except ApprovalRequired as signal:
                # A pause of the gate's own is for a call that this tool made, and resuming would run the tool again.
                if ask := (signal.metadata or {}).get(KEY):
                    raise exceptions.ToolFailed(f"A call that this tool made did not run. {ask['reason']}") from signal
                raise NothingDoneError from signal  # It is counted when it comes back approved.
            finally:
                self._running.discard(made.id)
                if isinstance(started.error, TOLD):
                    raise started.error

        def read(result: object) -> tuple[object, bool]:
            return read_output(result)[0], self.started[id].error is not None

        approved = made if verdict.args is None else replace(made, args=verdict.args)
        return _result_of(await self._gate.run(approved, start, read))

    async def end(self) -> None:
        """Gives back what a call took of limits as it was judged, if the run has ended before it could start."""
        for id in [id for id, verdict in self._verdicts.items() if isinstance(verdict, Run) and id in self._made_here]:
            await self._gate.drop(id)

    def check_unchanged(self, call: ToolCallPart, args: Args) -> None:
        """Every `before_tool_execute` comes after the gate has claimed the call."""
        if any(differences(self.started[call.tool_call_id].args, opened(args))):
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
        args = as_json(opened(output))
        names = list(context.object_def.json_schema.get("properties", ())) if context.object_def else []
        # A hook is given a function's only argument without its name.
        if len(names) == 1 and not (isinstance(args, dict) and list(args) == names):
            args = {names[0]: args}
        made = ModelCall(call.tool_call_id, call.tool_name, args, context.function_name, parse=_take_no_edit)
        outcome = await self._gate.run_as_low_risk(made, lambda _: process(output))
        if outcome.status == "denied":
            raise ModelRetry(str(DeniedError(outcome.decision)))
        if isinstance(outcome.error, TOLD):
            raise ModelRetry(_words_of(outcome.error)) from outcome.error
        if outcome.error:
            raise outcome.error
        return outcome.output

    def _describe(self, ctx: RunContext[Any], call: ToolCallPart, validated: Args) -> ModelCall:
        id, name, tool = call.tool_call_id, call.tool_name, bind(ctx, call.tool_name)
        is_flagged = FLAG in (tool.tool.tool_def.metadata or {}) or id in self.flagged_calls
        args = tool.judged(self._validations.get(id) or Validation(call.args_as_dict()), validated)
        if id in self._running:  # A tool that stands in for a toolset passes its id on to the call that it makes.
            id = f"{id}/{name}"
        return ModelCall(id, name, args, tool.alias(), is_flagged, ctx.deps, tool.parse_edit)


def as_flagged(tool: ToolDefinition) -> ToolDefinition:
    """A tool with `requires_approval`, as one that the gate asks about. Metadata outlasts a change of name."""
    return replace(tool, kind="function", metadata={**(tool.metadata or {}), FLAG: True})


def _with_edit(answer: Resolve, shown: Args, edit: Args, judged: Args) -> Resolve:
    try:
        check_none_dropped(shown, edit, judged)
    except ValueError as error:
        return {"approve": False, "reason": f"The edited arguments do not fit the tool. {error}"}
    return {**answer, "args": judged}


def _result_of(outcome: Outcome) -> Any:
    if outcome.status == "denied":
        return ToolDenied(str(DeniedError(outcome.decision)))
    if not (error := outcome.error):
        return outcome.output
    if isinstance(error, NothingDoneError) and isinstance(error.__cause__, ApprovalRequired):
        raise error.__cause__
    if isinstance(error, TOLD):
        raise exceptions.ToolFailed(_words_of(error)) from error
    raise error


def _words_of(error: Exception) -> str:
    return str(error) or type(error).__name__


def _take_no_edit(edit: Args) -> Args:
    raise ValueError("An output function takes no edits.")
