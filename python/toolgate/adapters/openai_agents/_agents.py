"""Gated copies of an agent and of those that it hands off to."""

import copy
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from agents import (
    Agent,
    AgentHookContext,
    AgentHooks,
    Handoff,
    Model,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    Tool,
    handoff,
)
from agents.sandbox import SandboxAgent

from ..._errors import ToolgateError
from .._calls import ToolsOptions
from .._gate import Gate
from .._subagent import Scope
from ._actions import child_of, is_from_server
from ._handoffs import GatedHandoff
from ._keeper import TO_KEEPER, mark_as_gated
from ._model import GatedModel
from ._progress import Progress
from ._sdk import check_private_parts, wrap_get_model
from ._tools import Toolbox, refuse_unreadable_calls, ungated
from ._version import UNSUPPORTED


class Team:
    """The agents that take turns in one conversation, and so are one agent to the session."""

    def __init__(self, scope: Scope, tools: ToolsOptions | None) -> None:
        check_private_parts()
        wrap_get_model(_get_model)
        self.gate, self.progress = Gate(scope, tools), Progress()
        self._toolbox = Toolbox(self.gate, tools)
        self._copies: dict[int, Agent[Any]] = {}

    def copy_of(self, agent: Agent[Any]) -> Agent[Any]:
        if member := _membership(agent):
            if member.team is self:
                return agent
            agent = member.original
        if id(agent) in self._copies:
            return self._copies[id(agent)]
        if isinstance(agent, SandboxAgent) or not isinstance(agent, Agent):
            raise ToolgateError("bad_argument", f"The gate cannot stand before a `{type(agent).__name__}`.")

        gated = self._copies[id(agent)] = copy.copy(agent)

        async def get_all_tools(run_context: RunContextWrapper[Any]) -> list[Tool]:
            self._gate_lists(gated)  # A hook may have added to them.
            return [self._toolbox.gated(tool) for tool in await type(gated).get_all_tools(gated, run_context)]

        gated.tools, gated.handoffs = list(agent.tools), list(agent.handoffs)
        gated.hooks = _Hooks(agent.hooks, self.progress)
        vars(gated).update(get_all_tools=get_all_tools, clone=_refuse_clone, _toolgate=_Membership(self, agent))
        self._gate_lists(gated)
        return gated

    def check_options(self) -> None:
        """Raises for a misspelt name. While a server may bring more tools, each is checked only as it is called."""
        agents = list(self._copies.values())
        for agent in agents:
            children = filter(None, map(child_of, agent.tools))
            for child in [child for child in children if not any(child.agent is known for known in agents)]:
                agents.append(child.agent)
        if not any(agent.mcp_servers for agent in agents):
            self.gate.options.check_against([name for agent in agents for name in _tool_names(agent)])

    def _gate_lists(self, gated: Agent[Any]) -> None:
        # The SDK adds an agent's own approvals to an MCP tool in each turn, and the gate has to come after that.
        gated.tools[:] = [ungated(tool) if is_from_server(tool) else self._toolbox.gated(tool) for tool in gated.tools]
        gated.handoffs[:] = [*(self._gated_handoff(it) for it in gated.handoffs if it is not TO_KEEPER), TO_KEEPER]

    def _gated_handoff(self, given: Agent[Any] | Handoff[Any, Any]) -> Handoff[Any, Any]:
        own = given if isinstance(given, Handoff) else handoff(self.copy_of(given))
        if isinstance(own.on_invoke_handoff, GatedHandoff) and own.on_invoke_handoff.gate is self.gate:
            return own
        gated, invoke = copy.copy(own), GatedHandoff(self.gate, self.progress, own, self.copy_of)
        gated.on_invoke_handoff, gated.failure_error_function = invoke, invoke.word_error
        # A saved state finds its agents by following these.
        if isinstance(target := own._agent_ref and own._agent_ref(), Agent):
            gated._agent_ref = weakref.ref(self.copy_of(target))
        return gated


@dataclass
class _Membership:
    team: Team
    original: Agent[Any]
    has_gated_model: bool = False


def _membership(agent: Agent[Any]) -> _Membership | None:
    return getattr(agent, "_toolgate", None)


def _tool_names(agent: Agent[Any]) -> Iterator[str]:
    yield from (tool.name for tool in agent.tools)
    yield from (target.tool_name for target in agent.handoffs if isinstance(target, Handoff))


def _refuse_clone(**_: object) -> NoReturn:
    raise ToolgateError("bad_argument", "A gated agent cannot be cloned. Clone it before `gate`.")


class _Hooks(AgentHooks[Any]):
    """An agent's own hooks, with the gate's checks before and after each model request."""

    def __init__(self, own: AgentHooks[Any] | None, progress: Progress) -> None:
        self._own, self._progress = own or AgentHooks[Any](), progress
        for name in dir(AgentHooks):
            if name.startswith("on_") and name not in vars(_Hooks):
                setattr(self, name, getattr(self._own, name))

    async def on_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        self._progress.note_start()
        await self._own.on_start(context, agent)

    async def on_llm_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        if not (member := _membership(agent)):
            raise ToolgateError("bad_argument", f"This copy of `{agent.name}` is not behind the gate.")
        if not member.has_gated_model:
            raise ToolgateError("bad_argument", f"The model of `{agent.name}` is not behind the gate. {UNSUPPORTED}")
        mark_as_gated(context)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)
        self._progress.note_input(context, input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        await self._own.on_llm_end(context, agent, response)
        refuse_unreadable_calls(context, agent, response)


def _get_model(own: Callable[[Agent[Any], RunConfig], Model], agent: Agent[Any], run_config: RunConfig) -> Any:
    """The model that the SDK chooses for a turn, which for a gated agent is put behind the gate."""
    model = own(agent, run_config)
    if not (member := _membership(agent)):
        return model
    member.has_gated_model = True
    return GatedModel(member.team.gate, member.team.progress, model, run_config.model or agent.model)
