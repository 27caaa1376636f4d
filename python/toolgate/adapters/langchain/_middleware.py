"""The middleware: it begins each turn, judges the reply's calls in order, and then runs each or pauses for it."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any
from uuid import uuid4

import langgraph.errors
from langchain.agents.middleware.types import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
    ToolCallRequest,
    hook_config,
)
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import NotRequired, TypedDict

from ..._errors import DeniedError
from ..._waiting import block_on, call
from ...options import Args
from ...protocol import GO_ON, NO_SUCH_TOOL, NOT_RUN
from .._calls import ModelCall, ToolsOptions
from .._gate import Gate, Refuse, Run, Turn
from .._status import CallStatus, status_of
from .._subagent import Scope
from ._asking import ask_user
from ._messages import NAME, answered_in, error_result, is_from_user, open_calls, own_message, readable, with_results
from ._tools import check_edit, name_of, read_result
from ._usage import name_of_model, name_to_price, usage_of

Handler = Callable[[Any], Any]


def gate(scope: Scope, *, tools: ToolsOptions | None = None) -> AgentMiddleware[Any, Any, Any]:
    """Middleware that puts an agent behind the gate.

        agent = create_agent(model, tools, checkpointer=checkpointer, middleware=[gate(session)])

    List it after any that adds tools or changes calls. It turns a tool's error into a result, so list it before any
    that retries tools or handles their errors.
    """
    return GateMiddleware(Gate(scope, tools))


class Remarks(TypedDict, total=False):
    """What the gate made of the latest reply. A resumed node starts over, and has to know what it paused for."""

    explains: bool
    unknown_tools: list[str]
    """The names that the reply calls and its request did not have, which nobody is to be asked about."""
    rulings: dict[str, Args]
    """By the call's id, the fields of a `Run`, a `Refuse` or a `Pause`."""


class GatedState(AgentState[Any]):
    toolgate: NotRequired[Annotated[Remarks, PrivateStateAttr]]


@dataclass(frozen=True)
class Attempt:
    """Middleware before the gate may catch what a request raises, and make it again or answer in its place."""

    history: list[AnyMessage]
    """The state's messages, which are the same list for each try."""
    turn: Turn | DeniedError


class GateMiddleware(AgentMiddleware[GatedState, Any, Any]):
    state_schema = GatedState

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._unanswered: Attempt | None = None

    @property
    def name(self) -> str:
        return NAME

    def wrap_model_call(self, request: ModelRequest[Any], handler: Handler) -> ExtendedModelResponse[Any]:
        return block_on(self.awrap_model_call(request, handler))

    def after_model(self, state: GatedState, runtime: Runtime[Any]) -> Args:
        return block_on(self.aafter_model(state, runtime))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Any:
        return block_on(self.awrap_tool_call(request, handler))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Handler) -> ExtendedModelResponse[Any]:
        names = [name_of(tool) for tool in request.tools]
        self._gate.options.check_against(names)
        request = request.override(messages=with_results(request.messages))
        turn, model = await self._begin_turn(request), name_of_model(request.model)
        try:
            response: ModelResponse[Any] = await call(handler, self._narrowed(request, turn))
        except (asyncio.CancelledError, KeyboardInterrupt):
            await self._gate.cut_short(turn, model)
            raise
        except Exception as error:
            # A reply that does not fit the response format comes inside the error.
            if isinstance(unfit := getattr(error, "ai_message", None), AIMessage):
                await self._charge(unfit, model)
            raise

        calls = []
        for reply in response.result:
            if isinstance(reply, AIMessage):
                await self._charge(reply, model)
                calls += reply.tool_calls
        for made in calls:
            made["id"] = made["id"] or uuid4().hex
        unknown = [made["name"] for made in calls if made["name"] not in names]
        remarks = Remarks(explains=turn.explains, unknown_tools=unknown)
        return ExtendedModelResponse(response, Command(update={NAME: remarks}))

    async def aafter_model(self, state: GatedState, runtime: Runtime[Any]) -> Args:
        """Calls are judged here, since middleware before the gate may have rewritten or replaced the reply."""
        attempt, self._unanswered = self._unanswered, None
        if attempt and isinstance(attempt.turn, DeniedError):
            raise attempt.turn
        remarks, rulings = state.get("toolgate", {}), {}
        for made in open_calls(state["messages"]):
            if made["name"] not in remarks.get("unknown_tools", ()):
                rulings[made["id"]] = asdict(await self._gate.judge(_model_call(made, runtime.context)))
        return {NAME: {**remarks, "rulings": rulings}}

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Any:
        verdict = await self._verdict(request)
        if isinstance(verdict, Refuse):
            return _failure(request, verdict.text, verdict.status)

        def with_args(args: Args) -> ToolCall:
            return {**request.tool_call, "args": args}

        approved = request.tool_call if verdict.args is None else with_args(verdict.args)
        made = _model_call(approved, request.runtime.context, request.tool)
        outcome = await self._gate.run(
            made, lambda args: handler(request.override(tool_call=with_args(args))), partial(read_result, made.id)
        )
        if outcome.status == "denied":
            return _failure(request, outcome.decision["result"], status_of(outcome.decision))
        if outcome.error is None:
            return outcome.output
        if _is_for_langgraph(outcome.error):
            raise outcome.error
        return _failure(request, str(outcome.error) or repr(outcome.error))

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: GatedState, runtime: Runtime[Any]) -> Args | None:
        """Neither an explanation nor the failure of a tool with `return_direct` is the agent's last word."""
        last = state["messages"][-1]
        has_explained = isinstance(last, AIMessage) and state.get("toolgate", {}).get("explains")
        if has_explained or (isinstance(last, ToolMessage) and NAME in last.additional_kwargs):
            return {"messages": [own_message(GO_ON)], NAME: Remarks(), "jump_to": "model"}
        return None

    async def aafter_agent(self, state: GatedState, runtime: Runtime[Any]) -> Args | None:
        return self.after_agent(state, runtime)

    async def _begin_turn(self, request: ModelRequest[Any]) -> Turn:
        """The tries of a request share one turn, and a stop is kept until the run has ended with it."""
        attempt, history = self._unanswered, request.state["messages"]
        if not attempt or attempt.history is not history:
            turn: Turn | DeniedError
            try:
                turn = await self._gate.turn(
                    [request.system_prompt, *map(readable, request.messages)],
                    # What middleware adds to a request is no person's word, so it must not lift a stop.
                    from_user=bool(history) and is_from_user(history[-1]),
                    answered=answered_in(request.messages),
                )
            except DeniedError as stop:
                turn = stop
            attempt = self._unanswered = Attempt(history, turn)
        if isinstance(attempt.turn, DeniedError):
            raise attempt.turn
        return attempt.turn

    def _narrowed(self, request: ModelRequest[Any], turn: Turn) -> ModelRequest[Any]:
        request = request.override(tools=[tool for tool in request.tools if self._gate.offers(turn, name_of(tool))])
        if turn.note:
            request = request.override(messages=[*request.messages, HumanMessage(turn.note)])
        return request.override(tool_choice=None, response_format=None) if turn.explains else request

    async def _charge(self, reply: AIMessage, asked: str | None) -> None:
        self._unanswered = None
        await self._gate.charge(reply.text, name_to_price(reply, asked), usage_of(reply))

    async def _verdict(self, request: ToolCallRequest) -> Run | Refuse:
        made = _model_call(request.tool_call, request.runtime.context, request.tool)
        match request.state.get(NAME, {}).get("rulings", {}).get(made.id):
            case {"ask": ask}:
                return await self._gate.resume(made, ask["request"], await ask_user(made, ask, request.runtime.config))
            case {"text": text, "status": status}:
                return Refuse(text, status)
            case None if not request.tool:
                reason = NO_SUCH_TOOL.format(tool=made.tool)
                status = status_of({"decision": "deny", "code": "gate_error", "reason": reason})
                return Refuse(NOT_RUN.format(reason=reason), status)
        return Run()  # It is judged once more as it starts, so one with no ruling gets no further than any other.


def _model_call(made: ToolCall, context: object, tool: BaseTool | None = None) -> ModelCall:
    return ModelCall(made["id"] or "", made["name"], made["args"], context=context, parse=partial(check_edit, tool))


def _failure(request: ToolCallRequest, text: str, status: CallStatus | None = None) -> ToolMessage:
    result = error_result(request.tool_call, text, status)
    if request.tool and request.tool.return_direct:
        result.additional_kwargs[NAME] = True
    return result


def _is_for_langgraph(error: Exception) -> bool:
    """An interrupt, a command for a parent graph, or a faulty answer to an interrupt, which older versions lack."""
    is_invalid_resume = getattr(langgraph.errors, "is_invalid_resume", lambda _: False)
    return isinstance(error, langgraph.errors.GraphBubbleUp) or is_invalid_resume(error)
