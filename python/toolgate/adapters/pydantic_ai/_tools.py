"""A tool's arguments, names and output, between Pydantic AI's objects and the gate's JSON."""

import dataclasses
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import BaseModel
from pydantic_ai import RunContext, ToolReturn
from pydantic_ai.toolsets import PrefixedToolset, RenamedToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_json, to_jsonable_python

from ..._waiting import call
from ...options import Args


@dataclasses.dataclass(frozen=True)
class BoundTool:
    """A tool with the context of one call."""

    tool: ToolsetTool[Any]
    ctx: RunContext[Any]

    def judged(self, written: Args, validated: Args) -> Args:
        """The arguments that the gate judges, stores and shows, from which the schema can make the tool's again.

        They are the validated ones, with their defaults, unless the schema would make something else of them the
        next time. One that turns euros into cents, masks a secret or draws a random default has them as written.
        """
        with suppress(Exception):  # A validator may raise anything at its own output.
            plain = as_json(validated)
            # The fields of a tool's only parameter are its arguments, if that is a model.
            if len(plain) == 1 and not self._describes(*plain) and isinstance(only := next(iter(plain.values())), dict):
                plain = only
            if self._by_schema(plain) == validated and self._by_schema(written) == self._by_schema(written):
                return dict(plain)
        return written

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

    def _describes(self, name: str) -> bool:
        return name in self.tool.tool_def.parameters_json_schema.get("properties", {})

    def _by_schema(self, args: Args) -> Args:
        validated: Args = self.tool.args_validator.validate_json(to_json(args), context=self.ctx.validation_context)
        return validated


def bind(ctx: RunContext[Any], name: str) -> BoundTool:
    assert ctx.tool_manager and ctx.tool_manager.tools, "A hook about a tool comes in a step that has it."
    return BoundTool(ctx.tool_manager.tools[name], ctx)


def as_json(value: object) -> Any:
    """As Pydantic writes it, but a decimal is a number, as in `Session.wrap`, and a set is alike in every process."""
    if isinstance(value, BaseModel):
        return as_json(value.model_dump(by_alias=True))
    if isinstance(value, dict):
        return {str(to_jsonable_python(key)): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=repr)
    return float(value) if isinstance(value, Decimal) else to_jsonable_python(value)


def read_output(result: object) -> tuple[object, bool]:
    """A tool reports failure by raising, so what it returns is its output."""
    return result.return_value if isinstance(result, ToolReturn) else result, False
