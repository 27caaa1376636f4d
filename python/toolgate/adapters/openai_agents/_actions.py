"""The SDK's kinds of local tool, each in the gate's terms: arguments in, a result out."""

import copy
import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import jsonschema  # type: ignore[import-untyped]
import referencing
from agents import (
    Agent,
    ApplyPatchEditor,
    ApplyPatchOperation,
    ApplyPatchResult,
    FunctionTool,
    RunContextWrapper,
    ShellActionRequest,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellExecutor,
    ShellResult,
    Tool,
    ToolInputGuardrailData,
    default_tool_error_function,
)
from agents.tool import (
    default_tool_timeout_error_message,
    invoke_function_tool,
    maybe_invoke_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from agents.util._approvals import parse_function_tool_arguments

from ..._errors import DeniedError, NothingDoneError, ToolgateError
from ..._waiting import call
from ...options import Args
from ...protocol import Budget
from .._calls import ToolsOptions
from .._subagent import Scope, subagent

# The SDK names a server that has no name by its command or URL, which may hold a secret.
UNNAMED_SERVER = re.compile(r"^(stdio|sse|streamable_http): |://")

SHELL_SCHEMA = {"properties": {"command": {"type": "string"}}, "required": ["command"]}
PATCH_SCHEMA = {
    "properties": {
        "type": {"enum": ["create_file", "update_file", "delete_file"]},
        "path": {"type": ["string", "array"], "items": {"type": "string"}, "minItems": 2, "maxItems": 2},
        "diff": {"type": "string"},
    },
    "required": ["type", "path"],
}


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
        fit_schema(edit, self._tool.params_json_schema)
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
        if isinstance(error, DeniedError | NothingDoneError):
            return self.refusal(f"{default_tool_error_function(self._context, error)} {error}")
        if self._failed and self._failed[1] is not None:
            return self.refusal(self._failed[1])
        raise error

    async def _invoke(self, own: FunctionTool, args: Args) -> Any:
        """The SDK turns a tool's error into words. Those are kept for the model, and the error is raised."""

        async def on_error(context: RunContextWrapper[Any], error: Exception) -> Any:
            words = maybe_invoke_function_tool_failure_error_function(function_tool=own, context=context, error=error)
            self._failed = error, await words
            return self._failed[1]

        async def on_timeout(context: RunContextWrapper[Any], error: Exception) -> str:
            words = default_tool_timeout_error_message(tool_name=own.name, timeout_seconds=own.timeout_seconds or 0)
            if own.timeout_error_function:
                words = await call(own.timeout_error_function, context, error)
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
        """The call's context, in which the model's own text gives way to an approver's edit."""
        if json.dumps(args_in(self._context.tool_arguments)) != json.dumps(args):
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


def shell_args(action: ShellActionRequest) -> Args:
    """Several commands become one text that gives each its own shell, so no quote can span two."""
    apart = "\n".join(f"bash -c {shlex.quote(command)}" for command in action.commands)
    limits = {"timeout_ms": action.timeout_ms, "max_output_length": action.max_output_length}
    command = action.commands[0] if len(action.commands) == 1 else apart
    return {"command": command} | {key: limit for key, limit in limits.items() if limit is not None}


@dataclass
class ShellAction(Action):
    executor: ShellExecutor
    request: ShellCommandRequest

    async def perform(self, args: Args) -> Any:
        data = self.request.data
        if args != shell_args(data.action):
            action = ShellActionRequest([args["command"]], args.get("timeout_ms"), args.get("max_output_length"))
            data = replace(data, action=action, raw=None)
        return await call(self.executor, replace(self.request, data=data))

    async def parse(self, edit: Args) -> Args:
        return fit_schema(edit, SHELL_SCHEMA)

    def refusal(self, text: str) -> ShellResult:
        return ShellResult([ShellCommandOutput(stderr=text, outcome=ShellCallOutcome("exit", exit_code=1))])

    def read(self, result: ShellResult | str) -> tuple[object, bool]:
        outputs = result.output if isinstance(result, ShellResult) else []
        return result, any(output.status == "timeout" or output.exit_code for output in outputs)


def patch_args(operation: ApplyPatchOperation) -> Args:
    """A move has both its places in `path`, so that a policy's `writes: path` misses neither."""
    path = [operation.path, operation.move_to] if operation.move_to else operation.path
    return {"type": operation.type, "path": path} | ({} if operation.diff is None else {"diff": operation.diff})


@dataclass
class PatchAction(Action):
    editor: ApplyPatchEditor
    context: RunContextWrapper[Any]
    id: str

    async def perform(self, args: Args) -> Any:
        path, move_to = (args["path"], None) if isinstance(args["path"], str) else args["path"]
        operation = ApplyPatchOperation(args["type"], path, args.get("diff"), self.context, move_to, self.id)
        return await call(getattr(self.editor, operation.type), operation)

    async def parse(self, edit: Args) -> Args:
        return fit_schema(edit, PATCH_SCHEMA)

    def refusal(self, text: str) -> ApplyPatchResult:
        return ApplyPatchResult("failed", text)

    def read(self, result: Any) -> tuple[object, bool]:
        status = result.get("status") if isinstance(result, dict) else getattr(result, "status", None)
        return result, status == "failed"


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


def args_in(arguments: str) -> Args | None:
    """None unless they are a JSON object."""
    return parse_function_tool_arguments(arguments)


def fit_schema(edit: Args, schema: dict[str, Any]) -> Args:
    try:
        # With a registry of its own, it fetches nothing that a server's schema refers to.
        jsonschema.validate(edit, schema, registry=referencing.Registry())
    except jsonschema.ValidationError as error:
        raise ValueError(f"At `{error.json_path}`, {error.message}.") from error
    return edit
