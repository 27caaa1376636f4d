"""What a model's reply costs, in an agent's turn or beside it."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langchain_core.outputs import LLMResult

from ...protocol import Usage
from .._gate import model_to_price
from .._subagent import Scope, agent_of

# The node of an agent's graph that makes its turns.
TURN_NODE = "model"


def name_of_model(model: object) -> str | None:
    return _first_text(*(getattr(model, key, None) for key in ("model_name", "model", "model_id")))


def name_to_price(reply: AIMessage, asked: str | None) -> str | None:
    answered = _first_text(reply.response_metadata.get("model_name"), reply.response_metadata.get("model"))
    return model_to_price(asked, answered)


def usage_of(reply: AIMessage) -> Usage:
    if not (tokens := reply.usage_metadata):
        return {}
    details: Mapping[str, Any] = tokens.get("input_token_details", {})

    def total(kind: str) -> int:
        return sum(count or 0 for key, count in details.items() if kind in key)

    # OpenAI's client puts a service tier before these names, and Anthropic's splits writes by how long they last.
    return {
        "input_tokens": tokens["input_tokens"],
        "output_tokens": tokens["output_tokens"],
        "cached_tokens": total("cache_read"),
        "cache_write_tokens": total("cache_creation") or total("ephemeral"),
    }


def side_calls(scope: Scope) -> BaseCallbackHandler:
    """A callback that charges the model calls that middleware and tools make by themselves, as for a summary.

        agent.invoke(input, {"callbacks": [side_calls(session)]})

    A call that your own `wrap_model_call` makes is charged only if its `metadata` has an `lc_source`.
    """
    return SideCalls(scope)


class SideCalls(BaseCallbackHandler):
    raise_error = True  # A call that cannot be charged must not pass for free.

    def __init__(self, scope: Scope) -> None:
        self._scope = agent_of(scope)
        # The model of each call that is under way.
        self._models: dict[UUID, str | None] = {}

    def on_chat_model_start(self, *_: object, run_id: UUID, metadata: dict[str, Any] | None = None, **__: Any) -> None:
        metadata = metadata or {}
        # LangChain's own middleware names itself, also where it calls a model within a turn.
        if metadata.get("langgraph_node") != TURN_NODE or metadata.get("lc_source"):
            self._models[run_id] = metadata.get("ls_model_name")

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._models.pop(run_id, None)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if run_id not in self._models:
            return
        asked, reply = self._models.pop(run_id), getattr(response.generations[0][0], "message", None)
        if isinstance(reply, AIMessage):
            charge = {"model": name_to_price(reply, asked), "usage": usage_of(reply), "aside": True}
            self._scope.session.send({"event": "response", "agent": self._scope.agent, **charge})


def _first_text(*values: object) -> str | None:
    return next((value for value in values if isinstance(value, str)), None)
