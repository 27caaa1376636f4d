"""The model's side: what it is sent, and what is made of its reply."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from dataclasses import replace
from typing import Any

from agents import (
    AgentOutputSchemaBase,
    Handoff,
    ItemHelpers,
    Model,
    ModelBehaviorError,
    ModelResponse,
    ModelSettings,
    ModelTracing,
    ProgrammaticToolCallingTool,
    Tool,
    ToolSearchTool,
    TResponseInputItem,
    Usage as SdkUsage,
)
from agents.items import TResponseOutputItem, TResponseStreamEvent
from agents.tool import has_responses_tool_search_surface
from openai.types.responses import ResponseCompletedEvent, ResponseFailedEvent, ResponseIncompleteEvent, ResponseUsage

from ..._errors import ToolgateError
from ...protocol import GO_ON, UNANSWERED, Usage
from .._gate import Gate, Turn
from ._actions import alias_of
from ._handoffs import GatedHandoff
from ._progress import Progress

ENDS = ResponseCompletedEvent | ResponseIncompleteEvent | ResponseFailedEvent


class GatedModel:
    """Stands in for a model, for one turn. Whatever else the SDK asks of it is the model's own to answer."""

    def __init__(self, gate: Gate, progress: Progress, model: Model, selection: Model | str | None) -> None:
        self._gate, self._progress, self._model, self._selection = gate, progress, model, selection
        self._begun: tuple[object, Turn] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The SDK checks a request's settings by the kind of model."""
        return type(self._model)

    def _reports_dispatch(self, *, stream: bool) -> bool:
        """The SDK would wait for this very object to say that it has sent the request."""
        return False

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        turn, request = await self._begin(*args, **kwargs)
        name = self._name(request)
        try:
            reply = await self._model.get_response(**request)
        except (asyncio.CancelledError, ModelBehaviorError) as error:
            # The SDK raises for an incomplete reply, and keeps its usage with the error.
            if usage := getattr(error, "_terminal_usage", None):
                await self._gate.charge(turn, name, _usage_of(usage))
            else:
                await self._gate.cut_short(turn, name)
            raise
        if await self._finish(turn, name, reply.output, reply.usage):
            reply.end_turn = False
        return reply

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[TResponseStreamEvent]:
        turn, request = await self._begin(*args, **kwargs)
        name = self._name(request)
        done: list[TResponseOutputItem] = []
        output_chars, is_aborted, is_charged = 0, False, False
        events = self._model.stream_response(**request)
        try:
            async for event in events:
                if event.type == "response.created":
                    name = name or event.response.model
                elif event.type == "response.output_item.done":
                    done.append(event.item)
                elif event.type.endswith(".delta"):
                    output_chars += len(getattr(event, "delta", ""))
                elif isinstance(event, ENDS) and (event.type == "response.completed" or event.response.usage):
                    is_charged, reply = True, event.response
                    goes_on = await self._finish(turn, name or reply.model, reply.output or done, reply.usage)
                    if goes_on and event.type == "response.completed":
                        event = Model.with_turn_decision(event, end_turn=False)
                yield event
        except (asyncio.CancelledError, GeneratorExit):
            is_aborted = True
            raise
        finally:
            if (is_aborted or output_chars) and not is_charged:
                await self._gate.cut_short(turn, name, output_chars)
            if isinstance(events, AsyncGenerator):
                await events.aclose()

    async def _begin(
        self,
        system_instructions: str | None,
        input: str | list[TResponseInputItem],
        model_settings: ModelSettings,
        tools: list[Tool],
        output_schema: AgentOutputSchemaBase | None,
        handoffs: list[Handoff],
        tracing: ModelTracing,
        **rest: Any,
    ) -> tuple[Turn, dict[str, Any]]:
        """Asks the gate for a turn, and gives the request as it has to be in that turn."""
        if not all(isinstance(handoff.on_invoke_handoff, GatedHandoff) for handoff in handoffs):
            raise ToolgateError("bad_argument", "A handoff was added while the turn was being prepared.")
        items: list[Any] = [_said(input)] if isinstance(input, str) else list(_with_results(input))
        # A retry is the same turn, and has to bring the same warnings.
        if not (self._begun and self._begun[0] is input):
            self._begun = input, await self._turn(system_instructions, items)
        turn = self._begun[1]
        return turn, {
            "system_instructions": system_instructions,
            "input": [*items, _said(turn.note)] if turn.note else items,
            "model_settings": replace(model_settings, tool_choice=None) if turn.explains else model_settings,
            "tools": self._offered(turn, tools),
            "output_schema": None if turn.explains else output_schema,
            "handoffs": [handoff for handoff in handoffs if self._gate.offers(turn, handoff.tool_name)],
            "tracing": tracing,
            **rest,
        }

    async def _turn(self, instructions: str | None, items: list[Any]) -> Turn:
        from_user, self._progress.user_spoke = self._progress.user_spoke, False
        has_explained, self._progress.has_explained = self._progress.has_explained, False
        answered = [item["call_id"] for item in items if item.get("type", "").endswith("_output") and "call_id" in item]
        turn = await self._gate.turn([instructions, items], from_user=from_user, answered=answered)
        if has_explained and not (from_user or turn.explains):
            return replace(turn, note=f"{turn.note}\n\n{GO_ON}".strip())
        return turn

    def _offered(self, turn: Turn, tools: list[Tool]) -> list[Tool]:
        """Tools are withheld here and not by `is_enabled`, so that a call of one still reaches the gate."""
        offered = [tool for tool in tools if self._gate.offers(turn, tool.name, alias_of(tool))]
        # The SDK rejects a request in which one of these is left with nothing to reach.
        if has_responses_tool_search_surface(tools) and not has_responses_tool_search_surface(offered):
            offered = [tool for tool in offered if not isinstance(tool, ToolSearchTool)]
        if any(map(_is_for_programs, tools)) and not any(map(_is_for_programs, offered)):
            offered = [tool for tool in offered if not isinstance(tool, ProgrammaticToolCallingTool)]
        return offered

    def _name(self, request: dict[str, Any]) -> str | None:
        """The name to price a reply by. If a stored prompt chooses the model, only a streamed reply can tell."""
        if request.get("prompt") and self._selection is None:
            return None
        names = [getattr(self._model, "model", None), self._selection]
        return next((name for name in names if isinstance(name, str)), None)

    async def _finish(
        self,
        turn: Turn,
        name: str | None,
        output: Sequence[TResponseOutputItem],
        usage: SdkUsage | ResponseUsage | None,
    ) -> bool:
        """Charges a reply, and says whether it is an explanation, which must not end the run."""
        text = "".join(ItemHelpers.extract_text(item) or "" for item in output)
        calls = [getattr(item, "arguments", None) for item in output]
        await self._gate.charge(turn, name, _usage_of(usage or SdkUsage()), text, calls)
        for item in output:
            # Some providers write nothing for no arguments, and the SDK would pause for that without asking the gate.
            if item.type == "function_call" and not item.arguments.strip():
                item.arguments = "{}"
        if turn.explains and not any(hasattr(item, "call_id") for item in output):
            self._progress.has_explained = True
            return True
        return False


def _with_results(items: list[Any]) -> Iterator[Any]:
    """Gives a result to each paused call that the user has talked past, since no model accepts one without."""
    answered = {item["call_id"] for item in items if item.get("type") == "function_call_output"}
    waiting: list[str] = []
    for item in items:
        if item.get("type") == "function_call" and item["call_id"] not in answered:
            waiting.append(item["call_id"])
        elif item.get("role") == "user":
            yield from ({"type": "function_call_output", "call_id": id, "output": UNANSWERED} for id in waiting)
            waiting = []
        yield item


def _usage_of(usage: SdkUsage | ResponseUsage) -> Usage:
    counts = Usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
    counts["cached_tokens"] = getattr(usage.input_tokens_details, "cached_tokens", None) or 0
    if written := getattr(usage.input_tokens_details, "cache_write_tokens", None):
        counts["cache_write_tokens"] = written
    return counts


def _is_for_programs(tool: Tool) -> bool:
    callers = getattr(tool, "allowed_callers", None) or getattr(tool, "tool_config", {}).get("allowed_callers")
    return "programmatic" in (callers or ())


def _said(text: str) -> TResponseInputItem:
    return {"role": "user", "content": text}
