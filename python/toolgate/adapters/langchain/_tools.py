"""A LangChain tool's name and result, as the gate needs them."""

from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langgraph.types import Command


def name_of(tool: BaseTool | Mapping[str, Any]) -> str:
    """A provider's own tool may have only a `type`, or be known by its one key, as `{"google_search": {}}` is."""
    if isinstance(tool, BaseTool):
        return tool.name
    return str(tool.get("name") or tool.get("function", {}).get("name") or tool.get("type") or next(iter(tool), ""))


def read_result(call_id: str, result: object) -> tuple[object, bool]:
    """A call's output and whether it failed. A message's ids differ from call to call, which would hide a loop."""
    for message in _messages_in(result):
        if isinstance(message, ToolMessage) and message.tool_call_id == call_id:
            return message.content, message.status == "error"
    return result, False


def _messages_in(result: object) -> Iterator[object]:
    if isinstance(result, list):
        for part in result:
            yield from _messages_in(part)
    elif isinstance(result, Command):
        yield from _messages_in(result.update)
    elif isinstance(result, dict):
        messages = result.get("messages", [])
        yield from convert_to_messages(messages if isinstance(messages, list) else [messages])
    else:
        yield result
