"""The middleware: it begins each turn, judges the reply's calls in order, and then runs each or pauses for it."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any, cast
from uuid import uuid4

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
from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import NotRequired, TypedDict

from ..._waiting import block_on, call
from ...options import Args
from ...protocol import GO_ON, NO_SUCH_TOOL, NOT_RUN
from .._calls import TOLD, ModelCall, ToolsOptions
from .._gate import Gate, Refuse, Run, Turn
from .._status import CallStatus, status_of
from .._subagent import Scope
from ._arguments import as_parsed, parse_edit_for
from ._asking import ask_user
from ._attempts import Attempts
from ._messages import (
    NAME,
    answered_in,
    error_result,
    has_user_spoken,
    open_calls,
    own_message,
    readable,
    succeeded_in,
    with_results,
)
from ._tools import name_of, read_result
from ._usage import name_of_model, name_to_price, usage_of

Handler = Callable[[Any], Any]


def gate(scope: Scope, *, tools: ToolsOptions | None = None) -> AgentMiddleware[Any, Any, Any]:
    """Middleware that puts an agent behind the gate.

        agent = create_agent(model, tools, checkpointer=checkpointer, middleware=[gate(session)])

    List it after any that adds tools or changes calls, and before any that retries tools: an approval is for one
    call, with all the tries that are made within it.
    """
    return GateMiddleware(Gate(scope, tools))


class Remarks(TypedDict, total=False):
    """What the gate made of the latest reply. A resumed node starts over, and has to know what it paused for."""

    user_spoke: bool
    """The run has begun with a person's message, and the model has yet to reply."""
    explains: bool
    unknown_tools: list[str]
    """The names that the reply calls and its request did not have, which nobody is to be asked about."""
    rulings: dict[str, Args]
    """By the call's id, the fields of a `Run`, a `Refuse` or a `Pause`, and whether its tool's schema was known."""


class GatedState(AgentState[Any]):
    toolgate: NotRequired[Annotated[Remarks, PrivateStateAttr]]


class GateMiddleware(AgentMiddleware[GatedState, Any, Any]):
    state_schema = GatedState

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._attempts = Attempts()
        # `after_model` is given no tools.
        self._tools: dict[str, BaseTool] = {}
        # The ids of the latest reply's calls that came to this object to be run.
        self._started: set[str] = set()
        # The errors of calls that have used up their approval. A retry gets the same, and nobody is asked in vain.
        self._spent: dict[str, tuple[object, Exception]] = {}

    @property
    def name(self) -> str:
        return NAME

    def before_agent(self, state: GatedState, runtime: Runtime[Any]) -> Args:
        """What middleware or a tool adds later in a run is no person's word, so it must not lift a stop."""
        return {NAME: {**state.get("toolgate", {}), "user_spoke": has_user_spoken(state["messages"])}}

    async def abefore_agent(self, state: GatedState, runtime: Runtime[Any]) -> Args:
        return self.before_agent(state, runtime)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Handler) -> ExtendedModelResponse[Any]:
        return block_on(self.awrap_model_call(request, handler))

    def after_model(self, state: GatedState, runtime: Runtime[Any]) -> Args:
        return block_on(self.aafter_model(state, runtime))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Any:
        return block_on(self.awrap_tool_call(request, handler))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Handler) -> ExtendedModelResponse[Any]:
        names = [name_of(tool) for tool in request.tools]
        self._gate.options.check_against(names)
        self._tools |= {tool.name: tool for tool in request.tools if isinstance(tool, BaseTool)}
        request = request.override(messages=with_results(request.messages))
        turn = await self._attempts.turn_for(request.state["messages"], partial(self._begin_turn, request))
        try:
            response: ModelResponse[Any] = await call(handler, self._narrowed(request, turn))
        except (asyncio.CancelledError, KeyboardInterrupt):
            await self._gate.cut_short(turn, name_of_model(request.model))
            raise
        except Exception as error:
            # A reply that does not fit the response format comes inside the error.
            if isinstance(unfit := getattr(error, "ai_message", None), AIMessage):
                await self._charge(request, turn, unfit)
            raise

        calls = []
        for reply in response.result:
            if isinstance(reply, AIMessage):
                await self._charge(request, turn, reply)
                calls += reply.tool_calls
        for made in calls:
            made["id"] = made["id"] or uuid4().hex
        unknown = [made["name"] for made in calls if made["name"] not in names]
        remarks = Remarks(explains=turn.explains, unknown_tools=unknown)
        return ExtendedModelResponse(response, Command(update={NAME: remarks}))

    async def aafter_model(self, state: GatedState, runtime: Runtime[Any]) -> Args:
        """Calls are judged here, since middleware before the gate may have rewritten or replaced the reply."""
        self._attempts.raise_if_stopped(state["messages"])
        self._started, self._spent = set(), {}
        remarks, rulings = state.get("toolgate", {}), {}
        for made in open_calls(state["messages"]):
            if made["name"] not in remarks.get("unknown_tools", ()):
                tool = self._tools.get(made["name"])
                ruling = await self._gate.judge(_model_call(made, runtime.context, tool))
                rulings[made["id"]] = {**asdict(ruling), "is_parsed": tool is not None}
        return {NAME: {**remarks, "user_spoke": False, "rulings": rulings}}

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Any:
        made = _model_call(request.tool_call, request.runtime.context, request.tool)
        ruling = request.state.get(NAME, {}).get("rulings", {}).get(made.id, {})
        if request.tool:
            self._tools[made.tool] = request.tool
        runtime, failure = self._spent.get(made.id, (None, None))
        if failure and runtime is request.runtime:
            raise failure
        verdict = await self._verdict(request, made, ruling)
        if isinstance(verdict, Refuse):
            return _failure(request, verdict.text, verdict.status)

        def start(args: Args) -> Any:
            # A tool may ask which fields the model has set, so it gets them as written if that comes to the same.
            is_same = args == made.args and args.keys() >= request.tool_call["args"].keys()
            return handler(request if is_same else request.override(tool_call={**request.tool_call, "args": args}))

        self._started.add(made.id)
        approved = made if verdict.args is None else replace(made, args=verdict.args)
        outcome = await self._gate.run(approved, start, partial(read_result, made.id))
        if outcome.status == "denied":
            return _failure(request, outcome.decision["result"], status_of(outcome.decision))
        if outcome.error is None:
            return outcome.output
        if isinstance(outcome.error, TOLD):
            return _failure(request, str(outcome.error) or repr(outcome.error))
        if "ask" in ruling:
            self._spent[made.id] = request.runtime, outcome.error
        raise outcome.error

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
        state = cast(GatedState, request.state)
        remarks = state.get("toolgate", {})
        let_through = {id for id, ruling in remarks.get("rulings", {}).items() if "args" in ruling}
        return await self._gate.turn(
            [request.system_prompt, *map(readable, request.messages)],
            from_user=remarks.get("user_spoke", False),
            answered=answered_in(request.messages),
            dropped=let_through - self._started - succeeded_in(state["messages"]),
        )

    def _narrowed(self, request: ModelRequest[Any], turn: Turn) -> ModelRequest[Any]:
        request = request.override(tools=[tool for tool in request.tools if self._gate.offers(turn, name_of(tool))])
        if turn.note:
            request = request.override(messages=[*request.messages, HumanMessage(turn.note)])
        return request.override(tool_choice=None, response_format=None) if turn.explains else request

    async def _charge(self, request: ModelRequest[Any], turn: Turn, reply: AIMessage) -> None:
        self._attempts.end(request.state["messages"])
        model = name_to_price(reply, name_of_model(request.model))
        await self._gate.charge(turn, model, usage_of(reply), reply.text, [made["args"] for made in reply.tool_calls])

    async def _verdict(self, request: ToolCallRequest, made: ModelCall, ruling: Args) -> Run | Refuse:
        match ruling:
            case {"ask": ask}:
                answer = await ask_user(made, ask, request.runtime.config)
                if not ruling["is_parsed"] and made.args != request.tool_call["args"]:
                    # The request is for the call as written, so what the tool would get is judged as an edit of it.
                    answer = {"args": made.args, **answer} if answer["approve"] else answer
                    made = replace(made, args=request.tool_call["args"])
                return await self._gate.resume(made, ask["request"], answer)
            case {"text": text, "status": status}:
                return Refuse(text, status)
        if not (ruling or request.tool):
            reason = NO_SUCH_TOOL.format(tool=made.tool)
            status = status_of({"decision": "deny", "code": "gate_error", "reason": reason})
            return Refuse(NOT_RUN.format(reason=reason), status)
        return Run()  # It is judged once more as it starts, so one with no ruling gets no further than any other.


def _model_call(made: ToolCall, context: object, tool: BaseTool | None) -> ModelCall:
    args = as_parsed(tool, made["args"])
    return ModelCall(made["id"] or "", made["name"], args, context=context, parse=partial(parse_edit_for, tool))


def _failure(request: ToolCallRequest, text: str, status: CallStatus | None = None) -> ToolMessage:
    result = error_result(request.tool_call, text, status)
    if request.tool and request.tool.return_direct:
        result.additional_kwargs[NAME] = True
    return result
