"""A LangChain tool's name, schema and result, as the gate needs them."""

from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from ..._json import encode
from ...options import Args


def name_of(tool: BaseTool | Mapping[str, Any]) -> str:
    """A provider's own tool may have only a `type`, or be known by its one key, as `{"google_search": {}}` is."""
    if isinstance(tool, BaseTool):
        return tool.name
    return str(tool.get("name") or tool.get("function", {}).get("name") or tool.get("type") or next(iter(tool), ""))


def check_edit(tool: BaseTool | None, edit: Args) -> Args:
    """Raises unless the edit fits as it is, since the tool would get another value than was approved."""
    schema = tool.args_schema if tool else None
    if not (tool and isinstance(schema, type) and issubclass(schema, BaseModel)):
        return edit
    injected = {(field,) for field in schema.model_fields.keys() - tool.args.keys()}
    try:
        schema.model_validate_json(encode(edit), strict=True)
    except ValidationError as error:
        faults = [fault for fault in error.errors() if fault["loc"] not in injected]
        if faults:
            raise ValueError(" ".join(f"{'.'.join(map(str, it['loc']))}: {it['msg']}." for it in faults)) from error
    return edit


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
