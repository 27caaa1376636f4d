"""A tool's arguments, names and output, between Pydantic AI's objects and the gate's JSON."""

import dataclasses
from contextlib import suppress
from typing import Any

from pydantic_ai import ModelRetry, RunContext, ToolReturn
from pydantic_ai.toolsets import PrefixedToolset, RenamedToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_json

from ..._waiting import call
from ...options import Args
from .._spelling import spell_out
from .._values import as_json, opened


@dataclasses.dataclass(frozen=True)
class BoundTool:
    """A tool with the context of one call."""

    tool: ToolsetTool[Any]
    ctx: RunContext[Any]

    def judged(self, written: Args, validated: Args) -> Args:
        """The arguments that the gate judges, stores and shows, from which the schema can make the tool's again."""
        values = self._fields_in(validated)
        # A tool that has only a JSON schema, as an MCP server's does, fills in its defaults later.
        defaults = {name: it.get("default") for name, it in self._properties.items() if isinstance(it, dict)}
        unfilled = {name: default for name, default in defaults.items() if name not in values and default is not None}
        return unfilled | self._spelt_out(written, values)

    async def validate(self, args: Args) -> Args:
        """What the tool is to get for arguments that did not come from the model."""
        validated = self._by_schema(args)
        if self.tool.args_validator_func:
            approved = dataclasses.replace(self.ctx, tool_call_approved=True)
            await call(lambda: self.tool.args_validator_func(approved, **validated))  # type: ignore[misc]
        return validated

    async def parse_edit(self, edit: Args) -> Args:
        return self.judged(edit, await self.validate(edit))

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

    def _spelt_out(self, written: Args, values: Args) -> Args:
        with suppress(Exception):
            start = written if self._fits(written) else as_json(values)  # Otherwise a hook has repaired them.
            if (spelling := spell_out(start, values, self._remake)).is_faithful:
                return spelling.args
        name = self.tool.tool_def.name
        raise ModelRetry(f"A hook gave `{name}` arguments that its schema would not make, so they cannot be judged.")

    def _fits(self, args: Args) -> bool:
        with suppress(Exception):  # A validator may raise anything.
            self._by_schema(args)
            return True
        return False

    def _remake(self, args: Args) -> Args:
        return self._fields_in(self._by_schema(args))

    def _fields_in(self, validated: Args) -> Args:
        """The fields of a tool's only parameter are its arguments, if that is a model or like one."""
        values: Args = opened(validated)
        if len(values) == 1 and not values.keys() & self._properties:
            [only] = values.values()
            if isinstance(only, dict):
                return only
        return values

    def _by_schema(self, args: Args) -> Args:
        validated: Args = self.tool.args_validator.validate_json(to_json(args), context=self.ctx.validation_context)
        return validated


def bind(ctx: RunContext[Any], name: str) -> BoundTool:
    assert ctx.tool_manager and ctx.tool_manager.tools, "A hook about a tool comes in a step that has it."
    return BoundTool(ctx.tool_manager.tools[name], ctx)


def read_output(result: object) -> tuple[object, bool]:
    """A tool reports failure by raising, so what it returns is its output."""
    return result.return_value if isinstance(result, ToolReturn) else result, False
