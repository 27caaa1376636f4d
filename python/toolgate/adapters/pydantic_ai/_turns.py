"""The model's side of a run: what each request may have, and what each reply costs."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai import ModelMessage, ModelResponse, ModelSettings, RequestUsage, RunContext, TextPart
from pydantic_ai.exceptions import FallbackExceptionGroup
from pydantic_ai.models import ModelRequestContext, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from ...protocol import Usage
from .._gate import Gate, Turn, model_to_price
from .._history import chars_of
from ._history import answered_in, content_of, own_message
from ._tools import bind


@dataclass
class Step:
    """One turn, which a fallback may try on several models."""

    turn: Turn
    history: list[ModelMessage]
    """The run's own list, which the framework ends with what it saw of a reply that was cut off."""
    awaited: str | None = None
    """The model that has the request, until its reply is charged."""
    charged: list[RequestUsage] = field(default_factory=list)


class ModelTurns:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._step = Step(Turn(explains=False, hidden=[], note="", input_chars=0), [])
        self.user_spoke = False

    @property
    def explains(self) -> bool:
        return self._step.turn.explains

    async def begin(self, ctx: RunContext[Any], request: ModelRequestContext) -> None:
        """Raises if the agent has to stop."""
        parameters = request.model_request_parameters
        self._gate.options.check_against([tool.name for tool in parameters.function_tools])
        from_user, self.user_spoke = self.user_spoke, False
        input = [[part.content for part in parameters.instruction_parts or ()], content_of(request.messages)]
        turn = await self._gate.turn(input, from_user=from_user, answered=answered_in(ctx.messages))
        self._step = Step(turn, ctx.messages)

    def prepare(self, ctx: RunContext[Any], request: ModelRequestContext) -> None:
        """Changes what is about to be sent, as the turn says. None of that goes into the history."""
        turn, parameters = self._step.turn, request.model_request_parameters
        self._step.awaited = request.model.model_name
        request.model_request_parameters = replace(
            parameters,
            function_tools=[it for it in parameters.function_tools if self._offers(ctx, turn, it.name)],
            native_tools=[it for it in parameters.native_tools if self._gate.offers(turn, it.kind)],
        )
        # A request that ends in a reply only takes up what the provider has suspended.
        if turn.note and not isinstance(request.messages[-1], ModelResponse):
            request.messages = [*request.messages, own_message(turn.note)]
        if turn.explains:
            _ask_for_explanation(request)

    async def charge(self, reply: ModelResponse) -> None:
        await self._charge_rejected(getattr(reply, "failed_attempts", None))
        if reply.state in ("incomplete", "interrupted"):
            await self._estimate(reply)
        else:
            model = self._take_model(reply)
            text = "".join(part.content for part in reply.parts if isinstance(part, TextPart))
            await self._charge(model, reply.usage, text, [call.args for call in reply.tool_calls])

    async def end(self, error: BaseException | None) -> None:
        """Charges for a request that the run has left unanswered, unless it failed before its reply began."""
        if isinstance(error, FallbackExceptionGroup):
            await self._charge_rejected(getattr(error, "attempts", None))
        if self._step.awaited is not None:
            last = self._step.history[-1]
            seen = last if isinstance(last, ModelResponse) else ModelResponse([])
            if seen.parts or not isinstance(error, Exception):
                await self._estimate(seen)

    async def _charge_rejected(self, attempts: Sequence[Any] | None) -> None:
        """A `FallbackModel` shows no hook the replies that it rejects. Version 2.54 keeps no record of them either."""
        for attempt in attempts or ():
            if (
                attempt.usage
                and attempt.usage.total_tokens
                and not any(attempt.usage is usage for usage in self._step.charged)
            ):
                await self._charge(attempt.model_name, attempt.usage)

    async def _charge(self, model: str | None, usage: RequestUsage, text: str = "", calls: object = None) -> None:
        self._step.charged.append(usage)
        await self._gate.charge(self._step.turn, model, _usage_of(usage), text, calls)

    async def _estimate(self, seen: ModelResponse) -> None:
        model = self._take_model(seen)
        await self._gate.cut_short(self._step.turn, model, chars_of(content_of([seen])))

    def _take_model(self, reply: ModelResponse) -> str | None:
        """Ends the wait for a reply, and gives the name to price it by. That of a `FallbackModel` lists several."""
        asked, self._step.awaited = self._step.awaited, None
        return model_to_price(None if asked and asked.startswith("fallback:") else asked, reply.model_name)

    def _offers(self, ctx: RunContext[Any], turn: Turn, name: str) -> bool:
        is_known = ctx.tool_manager and ctx.tool_manager.get_tool_def(name)
        return self._gate.offers(turn, name, bind(ctx, name).alias() if is_known else None)


def _ask_for_explanation(request: ModelRequestContext) -> None:
    """The reply is to be plain text, whatever the agent's output is."""
    request.model_request_parameters = replace(
        request.model_request_parameters,
        output_mode="text",
        output_tools=[],
        output_object=None,
        prompted_output_template=None,
        allow_text_output=not request.streaming,
    )
    request.model_settings = (request.model_settings or ModelSettings()).copy()
    request.model_settings.pop("tool_choice", None)
    if request.streaming:
        request.model = _AllowsText(request.model)


class _AllowsText(WrapperModel):
    """`run_stream` ends at the first text that a request allows. So only the provider learns that this one does."""

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncIterator[StreamedResponse]:
        allowing = replace(model_request_parameters, allow_text_output=True)
        async with self.wrapped.request_stream(messages, model_settings, allowing, run_context) as stream:
            stream.model_request_parameters = replace(stream.model_request_parameters, allow_text_output=False)
            yield stream


def _usage_of(usage: RequestUsage) -> Usage:
    return {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cached_tokens": usage.cache_read_tokens,
        "cache_write_tokens": usage.cache_write_tokens,
    }
