"""A call of a tool in the gate's terms: arguments in, a result out. Function tools and sub-agents are here."""

import copy
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from agents import (
    Agent,
    FunctionTool,
    RunContextWrapper,
    Tool,
    ToolInputGuardrailData,
    default_tool_error_function,
)
from agents.tool import (
    default_tool_timeout_error_message,
    invoke_function_tool,
    maybe_invoke_function_tool_failure_error_function,
    resolve_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext

from ..._errors import ToolgateError
from ..._waiting import call
from ...options import Args
from ...protocol import Budget
from .._calls import TOLD, UNKNOWN, ToolsOptions
from .._subagent import Scope, subagent
from ._arguments import args_in, as_typed, dropped_by, fit_schema

# The SDK names a server that has no name by its command or URL, which may hold a secret.
UNNAMED_SERVER = re.compile(r"^(stdio|sse|streamable_http): |://")


class Action(ABC):
    """One call of a tool."""

    @abstractmethod
    async def perform(self, args: Args) -> Any:
        """Raises what the tool raises."""

    @abstractmethod
    async def parse(self, edit: Args) -> Args:
        """Raises for an approver's edit that the tool would not take from a model."""

    @abstractmethod
    def refusal(self, text: str) -> Any:
        """The result of a call that did not run."""

    def failure(self, error: Exception) -> Any:
        """The result of a call that raised."""
        raise error

    def read(self, result: Any) -> tuple[object, bool]:
        return result, False


class Words(str):
    """What a function tool gives in place of its output, and so is not held to its output schema."""


class FunctionAction(Action):
    def __init__(self, tool: FunctionTool, context: ToolContext[Any]) -> None:
        self._tool, self._context = tool, context
        self._failed: tuple[Exception, str | None] | None = None

    async def perform(self, args: Args) -> Any:
        return await self._invoke(self._tool, args)

    async def parse(self, edit: Args) -> Args:
        if (name := dropped_by(self._tool, edit)) is not None:
            raise ValueError(UNKNOWN.format(name=name))
        edit = fit_schema(edit, self._tool.params_json_schema)
        context = self._context_for(edit)
        agent = context.agent if isinstance(context.agent, Agent) else Agent("toolgate")  # A queued call has none.
        for guardrail in self._tool.tool_input_guardrails or ():
            verdict = await guardrail.run(ToolInputGuardrailData(context, agent))
            if verdict.behavior["type"] != "allow":
                raise ValueError(verdict.behavior.get("message", f"`{guardrail.get_name()}` turns them down."))
        return edit

    def refusal(self, text: str) -> str:
        return Words(text) if self._tool.output_json_schema else text

    def failure(self, error: Exception) -> str:
        if isinstance(error, TOLD):
            return self.refusal(f"{default_tool_error_function(self._context, error)} {error}")
        if self._failed and self._failed[1] is not None:
            return self._failed[1]
        raise error

    async def _invoke(self, own: FunctionTool, args: Args) -> Any:
        """The SDK turns a tool's error into words. Those are kept for the model, and the error is raised."""

        async def on_error(context: RunContextWrapper[Any], error: Exception) -> Any:
            if isinstance(error, TOLD):
                raise error
            words = await maybe_invoke_function_tool_failure_error_function(
                function_tool=own, context=context, error=error
            )
            # The SDK holds a tool's own words to its output schema, and excuses only the default ones.
            if words and resolve_function_tool_failure_error_function(own, context) is default_tool_error_function:
                words = self.refusal(words)
            self._failed = error, words
            return words

        async def on_timeout(context: RunContextWrapper[Any], error: Exception) -> str:
            default = default_tool_timeout_error_message(tool_name=own.name, timeout_seconds=own.timeout_seconds or 0)
            word = own.timeout_error_function
            words: str = await call(word, context, error) if word else self.refusal(default)
            self._failed = error, words
            return words

        tool = set_function_tool_failure_error_function(copy.copy(own), on_error)
        tool.timeout_error_function = on_timeout
        context = self._context_for(args)
        output = await invoke_function_tool(function_tool=tool, context=context, arguments=context.tool_arguments)
        if self._failed:
            raise self._failed[0]
        return output

    def _context_for(self, args: Args) -> ToolContext[Any]:
        """The call's context, with the arguments that were judged.

        A decorated function keeps the model's own text if it will make the same of that, and so sees what was left out.
        """
        written = args_in(self._context.tool_arguments) or {}
        if hasattr(self._tool, "__wrapped__"):
            written = as_typed(written, self._tool.params_json_schema)
        if json.dumps(written) != json.dumps(args):
            self._context.tool_arguments = json.dumps(args)
        return self._context


@dataclass(frozen=True, eq=False)
class Child:
    """What a tool of `as_subagent` has as its `on_invoke_tool`."""

    agent: Agent[Any]
    tool_under: Callable[[Scope, ToolsOptions | None], FunctionTool]
    profile: str | dict[str, Any] | None
    budget: Budget | None

    async def __call__(self, context: ToolContext[Any], arguments: str) -> NoReturn:
        raise ToolgateError("bad_argument", f"`{context.tool_name}` runs only in an agent that is behind `gate`.")


class ChildAction(FunctionAction):
    def __init__(
        self, tool: FunctionTool, context: ToolContext[Any], child: Child, parent: Scope, options: ToolsOptions | None
    ) -> None:
        super().__init__(tool, context)
        self._child, self._parent, self._options = child, parent, options

    async def perform(self, args: Args) -> Any:
        child = self._child
        async with subagent(self._parent, name=self._tool.name, profile=child.profile, budget=child.budget) as scope:
            return await self._invoke(child.tool_under(scope, self._options), args)


def function_action(
    tool: FunctionTool, context: ToolContext[Any], scope: Scope, options: ToolsOptions | None
) -> FunctionAction:
    child = child_of(tool)
    return ChildAction(tool, context, child, scope, options) if child else FunctionAction(tool, context)


def child_of(tool: Tool) -> Child | None:
    invoke = getattr(tool, "on_invoke_tool", None)
    return invoke if isinstance(invoke, Child) else None


def is_from_server(tool: Tool) -> bool:
    return isinstance(tool, FunctionTool) and tool._mcp_tool_binding is not None


def alias_of(tool: Tool) -> str | None:
    """The name that says where a tool is from: its namespace, or its MCP server and its name there."""
    if not isinstance(tool, FunctionTool):
        return None
    if tool._mcp_tool_binding:
        server, name = tool._mcp_tool_binding[:2]
        return name if UNNAMED_SERVER.search(server) else f"{server}/{name}"
    namespace = namespace_of(tool)
    return namespace and f"{namespace}/{tool.name}"


def namespace_of(tool: FunctionTool) -> str | None:
    return None if tool.qualified_name == tool.name else tool.qualified_name.removesuffix(f".{tool.name}")
