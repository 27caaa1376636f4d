"""The gate for the OpenAI Agents SDK."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, cast

from ..._session import Session
from ...protocol import Budget, Pending, Resolve
from .._calls import Outcome, ToolsOptions
from .._history import untold_outcomes
from .._queued import run_approved, run_queued
from .._subagent import Scope
from ._version import UNSUPPORTED

try:
    from agents import Agent, FunctionTool, RunConfig, Tool, TResponseInputItem

    from ._actions import Child
    from ._agents import Team
    from ._queued import queued_tools
except ImportError as error:
    if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith("agents."):
        raise ImportError("This adapter needs the OpenAI Agents SDK. Install `toolgate[openai-agents]`.") from error
    raise ImportError(UNSUPPORTED) from error

__all__ = ["answer_queued", "as_subagent", "finish_queued", "gate", "outcome_messages"]

_Agent = TypeVar("_Agent", bound=Agent[Any])


def gate(scope: Scope, agent: _Agent, tools: ToolsOptions | None = None) -> _Agent:
    """A copy of an agent that is behind the gate, with its MCP tools and every agent that it hands off to.

    The model that a run's `RunConfig` names or provides is gated too.
    """
    team = Team(scope, tools)
    gated = team.copy_of(agent)
    team.check_options()
    return cast(_Agent, gated)


def as_subagent(
    agent: Agent[Any],
    tool_name: str | None = None,
    tool_description: str | None = None,
    *,
    profile: str | dict[str, Any] | None = None,
    budget: Budget | None = None,
    **settings: Any,
) -> FunctionTool:
    """Like `agent.as_tool`, whose settings it takes, but each run is a gated child of the agent that calls it."""

    def tool_under(scope: Scope, tools: ToolsOptions | None) -> FunctionTool:
        return Team(scope, tools).copy_of(agent).as_tool(tool_name, tool_description, **settings)

    ungated = agent.as_tool(tool_name, tool_description, **settings)
    return FunctionTool(
        ungated.name,
        ungated.description,
        ungated.params_json_schema,
        Child(agent, tool_under, profile, budget),
        is_enabled=ungated.is_enabled,
        needs_approval=ungated.needs_approval,
    )


async def answer_queued(
    session: Session,
    toolset: Sequence[Tool],
    answer: Resolve,
    *,
    tools: ToolsOptions | None = None,
    context: object = None,
    run_config: RunConfig | None = None,
) -> Outcome:
    """Answers a request that needs a role. If that approves it, the stored call runs, once."""
    return await run_queued(session, answer, queued_tools(session, toolset, tools, context, run_config), tools)


async def finish_queued(
    session: Session,
    toolset: Sequence[Tool],
    approved: Pending,
    *,
    tools: ToolsOptions | None = None,
    context: object = None,
    run_config: RunConfig | None = None,
) -> Outcome:
    """Runs a call that was approved and has not run. Of several workers that try at once, one runs it."""
    return await run_approved(session, approved, queued_tools(session, toolset, tools, context, run_config), tools)


async def outcome_messages(
    session: Session,
    history: Sequence[TResponseInputItem],
    *,
    outputs: Mapping[str, object] | None = None,
    for_client: bool = False,
) -> list[TResponseInputItem]:
    """What has become of this history's queued calls, unless it has heard. Add it before the user's next message."""
    news = await untold_outcomes(session, history, outputs, for_client)
    return [{"role": "user", "content": news}] if news else []
