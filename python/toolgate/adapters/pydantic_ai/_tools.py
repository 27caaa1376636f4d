"""A tool's arguments, names and output, between Pydantic AI's objects and the gate's JSON."""

import dataclasses
from contextlib import suppress
from functools import cached_property
from typing import Any

from pydantic_ai import ModelRetry, RunContext, Tool, ToolReturn
from pydantic_ai.toolsets import (
    AbstractToolset,
    FunctionToolset,
    PrefixedToolset,
    RenamedToolset,
    ToolsetTool,
    WrapperToolset,
)
from pydantic_core import to_json

from ..._waiting import call
from ...options import Args
from .._places import ABSENT, differences, overlap
from .._spelling import spell_out
from .._values import HIDDEN, as_json, opened


@dataclasses.dataclass
class Validation:
    """What a tool's schema was given and what it made, both opened. Hooks come before it and after."""

    written: Args
    made: Args | None = None


@dataclasses.dataclass(frozen=True)
class BoundTool:
    """A tool with the context of one call."""

    tool: ToolsetTool[Any]
    ctx: RunContext[Any]

    def judged(self, validation: Validation, validated: Args) -> Args:
        """The arguments that the gate judges, stores and shows, from which the schema can make the tool's again."""
        values = self._fields_in(opened(validated), validation.written)
        # A tool that has only a JSON schema, as an MCP server's does, fills in its defaults later.
        defaults = {name: it.get("default") for name, it in self._properties.items() if isinstance(it, dict)}
        unfilled = {name: default for name, default in defaults.items() if name not in values and default is not None}
        return unfilled | self._spelt_out(validation, values)

    async def validate(self, args: Args) -> Args:
        """What the tool is to get for arguments that did not come from the model."""
        validated = self._by_schema(args)
        if self.tool.args_validator_func:
            approved = dataclasses.replace(self.ctx, tool_call_approved=True)
            await call(lambda: self.tool.args_validator_func(approved, **validated))  # type: ignore[misc]
        return validated

    async def parse_edit(self, edit: Args) -> Args:
        validated = await self.validate(edit)
        return self.judged(Validation(edit, opened(validated)), validated)

    def alias(self) -> str | None:
        """Its name before any prefix or renaming, after the id of its toolset, as in `my-db/drop-table`."""
        name, toolset = self.tool.tool_def.name, self.tool.toolset
        while isinstance(toolset, WrapperToolset):
            if isinstance(toolset, PrefixedToolset):
                name = name.removeprefix(f"{toolset.prefix}_")
            elif isinstance(toolset, RenamedToolset):
                name = toolset.name_map.get(name, name)
            toolset = toolset.wrapped
        if toolset.id and not toolset.id.startswith("<"):  # The framework's own ids are like `<agent>`.
            return f"{toolset.id}/{name}"
        return None if name == self.tool.tool_def.name else name

    @property
    def _properties(self) -> Args:
        return dict(self.tool.tool_def.parameters_json_schema.get("properties", {}))

    def _spelt_out(self, validation: Validation, values: Args) -> Args:
        """Whatever a hook has changed has to show in the arguments, or the tool would get what was never judged."""
        with suppress(Exception):
            written, made = validation.written, validation.made
            if not self._fits(written):  # A hook for the error has repaired them.
                written, made = as_json(values), None
            if list(written) == [self._lone_parameter] and not written.keys() & self._properties:
                [written] = written.values()  # The framework also takes them under that parameter's name.
            unhooked = ABSENT if made is None else self._fields_in(made, written)
            changed = [place for place, _ in differences(values, unhooked)]
            args, missed = spell_out(written, values, self._remake, changed)
            if not any(overlap(one, other) for one in changed for other in missed):
                return args
        name = self.tool.tool_def.name
        raise ModelRetry(f"A hook gave `{name}` arguments that its schema would not make, so they cannot be judged.")

    def _fits(self, args: Args) -> bool:
        with suppress(Exception):  # A validator may raise anything.
            self._by_schema(args)
            return True
        return False

    def _remake(self, args: Args) -> Args:
        return self._fields_in(opened(self._by_schema(args)), args)

    def _fields_in(self, values: Args, written: Args) -> Args:
        """The fields of a tool's only parameter are its arguments, if that is a model or like one."""
        if len(values) != 1:
            return values
        [(name, only)] = values.items()
        if not isinstance(only, dict):
            return values
        if self._function:
            return only if name == self._lone_parameter else values
        # A toolset of one's own does not say how it validates, but only a validator makes a model or adds a name.
        is_parameter = HIDDEN in only or name not in written
        return only if is_parameter and name not in self._properties else values

    @property
    def _lone_parameter(self) -> str | None:
        return self._function.function_schema.single_arg_name if self._function else None

    @cached_property
    def _function(self) -> Tool[Any] | None:
        """The tool as it was declared, under whatever name, if it is in a toolset of functions."""
        toolsets: list[AbstractToolset[Any]] = []
        self.tool.toolset.apply(toolsets.append)
        tools = [tool for it in toolsets if isinstance(it, FunctionToolset) for tool in it.tools.values()]
        return next((tool for tool in tools if tool.function_schema.validator is self.tool.args_validator), None)

    def _by_schema(self, args: Args) -> Args:
        validated: Args = self.tool.args_validator.validate_json(to_json(args), context=self.ctx.validation_context)
        return validated


def bind(ctx: RunContext[Any], name: str) -> BoundTool:
    assert ctx.tool_manager and ctx.tool_manager.tools, "A hook about a tool comes in a step that has it."
    return BoundTool(ctx.tool_manager.tools[name], ctx)


def read_output(result: object) -> tuple[object, bool]:
    """A tool reports failure by raising, so what it returns is its output."""
    return result.return_value if isinstance(result, ToolReturn) else result, False
