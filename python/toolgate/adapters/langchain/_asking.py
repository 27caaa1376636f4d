"""Puts an ask to the user as an interrupt, in the shape that LangChain gives its own for a single call."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import set_config_context
from langgraph.types import interrupt

from ..._errors import ToolgateError
from ...protocol import Decision, Resolve
from .._calls import ModelCall, parse_edit


async def ask_user(call: ModelCall, ask: Decision, config: RunnableConfig) -> Resolve:
    """Pauses the run. When that resumes, its node starts over, and this gives the answer."""
    question = {
        "type": "tool_approval",
        "tool_call_id": call.id,
        "name": call.tool,
        "args": call.args,
        "description": " ".join([ask["reason"], *(concern["reason"] for concern in ask.get("also", []))]),
        "ask": ask,
    }
    while True:
        # On Python 3.10, LangGraph does not hand an async node's config to `interrupt`.
        with set_config_context(config) as context:
            answer = _answer_in(context.run(interrupt, question), call.tool)
        try:
            if "args" in answer:
                answer["args"] = await parse_edit(call, answer["args"])
            return answer
        except ToolgateError as error:
            # The request has not been spent, so the run pauses for it again.
            question = {**question, "error": str(error)}


def _answer_in(decision: Any, tool: str) -> Resolve:
    """Reads one of LangChain's decisions. Whatever is not understood refuses, and so does an edit to another tool."""
    match decision:
        case {"decisions": [only]}:  # The form that its human-in-the-loop middleware takes.
            return _answer_in(only, tool)
        case {"type": "approve" | "edit", "edited_action": action} if action:
            if isinstance(action, dict) and "args" in action and action.get("name", tool) == tool:
                return {"approve": True, "args": action["args"]}
        case {"type": "approve", "args": args} if args:  # Whoever sends arguments has not approved the model's.
            return {"approve": True, "args": args, "remember": decision.get("remember")}
        case {"type": "approve"}:
            return {"approve": True, "remember": decision.get("remember")}
        case {"message": str(message)}:
            return {"approve": False, "reason": message}
    return {"approve": False}
