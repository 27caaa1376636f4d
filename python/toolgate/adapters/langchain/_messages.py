"""What the gate reads in a history, and what it adds to one."""

from collections.abc import Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from ...protocol import UNANSWERED
from .._history import is_news
from .._status import CallStatus

NAME = "toolgate"


def own_message(text: str) -> HumanMessage:
    return HumanMessage(text, additional_kwargs={NAME: True})


def error_result(call: ToolCall, text: str, status: CallStatus | None = None) -> ToolMessage:
    metadata = {NAME: status} if status else {}
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error", response_metadata=metadata)


def has_user_spoken(messages: Sequence[BaseMessage]) -> bool:
    """Whether a person has said something since the last reply or result."""
    latest = takewhile(lambda message: not isinstance(message, AIMessage | ToolMessage), reversed(messages))
    return any(map(_is_from_user, latest))


def _is_from_user(message: BaseMessage) -> bool:
    """Neither the gate's own words, nor what LangChain marks as no person's, such as a summary."""
    marks = message.additional_kwargs
    return isinstance(message, HumanMessage) and not (NAME in marks or "lc_source" in marks or is_news(message.content))


def readable(message: BaseMessage) -> object:
    """The parts that a model reads."""
    return [message.content, message.tool_calls if isinstance(message, AIMessage) else None]


def answered_in(messages: Sequence[BaseMessage]) -> list[str]:
    return [message.tool_call_id for message in messages if isinstance(message, ToolMessage)]


def open_calls(messages: Sequence[BaseMessage]) -> list[ToolCall]:
    """The calls of the last reply that have no result. Providers reuse ids, so only a later result counts."""
    answered = set()
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            return [call for call in message.tool_calls if call["id"] not in answered]
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
    return []


def succeeded_in(messages: Sequence[BaseMessage]) -> set[str]:
    """The ids of the last reply's calls that have a result which is no error."""
    latest = takewhile(lambda message: not isinstance(message, AIMessage), reversed(messages))
    return {it.tool_call_id for it in latest if isinstance(it, ToolMessage) and it.status != "error"}


def with_results(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """A user who speaks in place of answering leaves a paused call with no result, which no model accepts."""
    whole: list[AnyMessage] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            whole += [error_result(call, UNANSWERED) for call in open_calls(whole)]
        whole.append(message)
    return whole
