"""What the gate reads in a message history, and what it leaves there."""

from collections.abc import Mapping, Sequence

from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from ..._session import Session
from ...protocol import GO_ON
from .._history import is_news, untold_outcomes

KEY = "toolgate"
"""The gate's key in any metadata. In a reply's, it has the token of each paused call, by the call's id."""


async def outcome_messages(
    session: Session,
    history: Sequence[ModelMessage],
    *,
    outputs: Mapping[str, object] | None = None,
    for_client: bool = False,
) -> list[ModelMessage]:
    """A message that tells the model what has become of its queued calls, or none if it has heard.

    Add it to the history before the user's next prompt, and keep it.
    """
    news = await untold_outcomes(session, content_of(history), outputs, for_client)
    return [own_message(news)] if news else []


def own_message(text: str) -> ModelRequest:
    return ModelRequest([UserPromptPart(text)], metadata={KEY: True})


def content_of(messages: Sequence[ModelMessage]) -> list[object]:
    """What a model reads of these messages, without their ids and metadata."""
    return [getattr(part, field, None) for it in messages for part in it.parts for field in ("content", "args")]


def ends_with_user(messages: Sequence[ModelMessage]) -> bool:
    """Merging messages drops their metadata, so the gate's own are known by their words."""
    last = messages[-1].parts[-1] if messages and messages[-1].parts else None
    return isinstance(last, UserPromptPart) and last.content != GO_ON and not is_news(last.content)


def answered_in(messages: Sequence[ModelMessage]) -> list[str]:
    parts = (part for message in messages for part in message.parts)
    return [part.tool_call_id for part in parts if isinstance(part, ToolReturnPart | RetryPromptPart)]


def paused_in(messages: Sequence[ModelMessage]) -> dict[str, tuple[ToolCallPart, str]]:
    """The calls of the last reply that the gate paused and that have no result, with their tokens, by id."""
    for index, reply in reversed(list(enumerate(messages))):
        if isinstance(reply, ModelResponse):
            tokens, answered = _tokens_in(reply), answered_in(messages[index:])
            calls = {call.tool_call_id: call for call in reply.tool_calls if call.tool_call_id not in answered}
            return {id: (call, tokens[id]) for id, call in calls.items() if id in tokens}
    return {}


def keep_token(messages: Sequence[ModelMessage], id: str, token: str) -> None:
    if reply := next((it for it in reversed(messages) if isinstance(it, ModelResponse)), None):
        reply.metadata = {**(reply.metadata or {}), KEY: {**_tokens_in(reply), id: token}}


def _tokens_in(reply: ModelResponse) -> dict[str, str]:
    """A history may come from a client, so this can be anything."""
    tokens = (reply.metadata or {}).get(KEY)
    return {id: it for id, it in tokens.items() if isinstance(it, str)} if isinstance(tokens, dict) else {}
