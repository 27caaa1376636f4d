"""What the gate saves with a run.

The record of approvals is the one part of a `RunState` that a tool can both write and read. So a text goes there as
the message that rejects a call which nobody made, by an agent that never runs. Only a gated agent leads to that one,
and so the SDK refuses to restore the state with the ungated original, which would run approved calls unjudged.
"""

from typing import Any

from agents import Agent, RunContextWrapper, ToolApprovalItem, handoff

NAME = "toolgate_keeper"
_KEEPER = Agent[Any](NAME)
TO_KEEPER = handoff(_KEEPER, is_enabled=False)


def mark_as_gated(context: RunContextWrapper[Any]) -> None:
    context.reject_tool(_call(NAME))


def keep_token(context: RunContextWrapper[Any], id: str, token: str) -> None:
    context.reject_tool(_call(f"{NAME}:{id}"), rejection_message=token)


def kept_token(context: RunContextWrapper[Any], id: str) -> str | None:
    return context.get_rejection_message(NAME, f"{NAME}:{id}", existing_pending=_call(f"{NAME}:{id}"))


def _call(id: str) -> ToolApprovalItem:
    item = {"type": "function_call", "name": NAME, "call_id": id, "arguments": "{}"}
    return ToolApprovalItem(_KEEPER, item, tool_name=NAME)
