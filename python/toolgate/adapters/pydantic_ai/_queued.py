"""Runs the calls that needed a role, outside any run of an agent."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from pydantic_ai import AbstractToolset, CombinedToolset, FunctionToolset, RunContext, RunUsage, Tool
from pydantic_ai.models.function import FunctionModel

from ..._errors import ToolgateError
from ..._session import Session
from ...options import Args
from ...protocol import Call, Pending, Resolve
from .._calls import Outcome, ToolsOptions
from .._queued import QueuedTools, Runner, run_approved, run_queued
from ._tools import BoundTool, read_output

Tools = Sequence[Tool[Any] | Callable[..., Any] | AbstractToolset[Any]]


async def answer_queued(
    session: Session, toolset: Tools, answer: Resolve, *, tools: ToolsOptions | None = None, deps: object = None
) -> Outcome:
    """Answers a request that needs a role. If that approves it, the stored call runs, once.

    `toolset` lists functions, tools and toolsets, as `agent.toolsets` does. `tools` are the options that `gate` had.
    """
    async with _opened(toolset, deps) as opened:
        return await run_queued(session, answer, opened, tools)


async def finish_queued(
    session: Session, toolset: Tools, approved: Pending, *, tools: ToolsOptions | None = None, deps: object = None
) -> Outcome:
    """Runs a call that was approved and has not run. Of several workers that try at once, one runs it."""
    async with _opened(toolset, deps) as opened:
        return await run_approved(session, approved, opened, tools)


@asynccontextmanager
async def _opened(given: Tools, deps: object) -> AsyncIterator[QueuedTools]:
    ctx = RunContext(deps=deps, model=FunctionModel(_no_model), usage=RunUsage())
    toolsets = [it if isinstance(it, AbstractToolset) else FunctionToolset([it]) for it in given]
    async with await CombinedToolset(toolsets).for_run(ctx) as entered:
        toolset = await entered.for_run_step(ctx)
        tools = {name: it for name, it in (await toolset.get_tools(ctx)).items() if it.tool_def.kind != "external"}

        def runner(call: Call, deps: object) -> Runner:
            name = call["tool"]
            own = replace(ctx, deps=deps, tool_name=name, tool_call_id=call["id"], tool_call_approved=True)
            tool = BoundTool(tools[name], own)

            async def run(args: Args) -> Any:
                return await toolset.call_tool(name, await tool.validate(args), own, tool.tool)

            return Runner(tool.parse_edit, run, read_output)

        yield QueuedTools(tools, runner, deps, "deps")


def _no_model(*_: object) -> Any:
    raise ToolgateError("bad_argument", "A queued call runs outside its agent's run, so `ctx.model` is no model.")
