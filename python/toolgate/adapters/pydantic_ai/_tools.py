"""A tool's arguments, names and output, between Pydantic AI's objects and the gate's JSON."""

import dataclasses
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_ai import ModelRetry, RunContext, ToolReturn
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
        """The arguments that the gate judges, stores and shows, from which the schema can make the tool's again."""
        values = self._fields_in(validated)
        # A tool that has only a JSON schema, as an MCP server's does, fills in its defaults later.
        defaults = {name: it.get("default") for name, it in self._properties.items() if isinstance(it, dict)}
        unfilled = {name: default for name, default in defaults.items() if name not in values and default is not None}
        return unfilled | self._as_plain(written, values)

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

    def _as_plain(self, written: Args, values: Args) -> Args:
        """The validated values, but for any that the schema would make something else of the next time.

        One that it turns from euros into cents, masks as a secret or draws at random stays as written.
        """
        try:
            made, again = self._remake(written), self._remake(written)
        except Exception:
            return self._as_repaired(values)
        steady = [name for name, value in made.items() if (value == again[name]) is True]
        with suppress(Exception):  # A validator may raise anything at its own output.
            if steady == list(made) and self._remake(plain := as_json(values)) == values:
                return dict(plain)
        args = written
        for name in steady:
            with suppress(Exception):
                trial, wanted = args | {name: as_json(values[name])}, made | {name: values[name]}
                remade = self._remake(trial)
                if all(remade[it] == wanted[it] for it in steady):
                    args, made = trial, wanted
        return args

    def _as_repaired(self, values: Args) -> Args:
        """What the model wrote does not fit the schema, so a hook has made these, and nothing else can stand in."""
        with suppress(Exception):
            if self._remake(plain := as_json(values)) == values:
                return dict(plain)
        name = self.tool.tool_def.name
        raise ModelRetry(f"The arguments do not fit the schema of `{name}`, and their repair cannot be judged.")

    def _remake(self, args: Args) -> Args:
        return self._fields_in(self._by_schema(args))

    def _fields_in(self, validated: Args) -> Args:
        """The fields of a tool's only parameter are its arguments, if that is a model or like one."""
        if len(validated) == 1 and not validated.keys() & self._properties:
            [only] = validated.values()
            if isinstance(fields := _opened(only), dict):
                return fields
        return validated

    def _by_schema(self, args: Args) -> Args:
        validated: Args = self.tool.args_validator.validate_json(to_json(args), context=self.ctx.validation_context)
        return validated


def bind(ctx: RunContext[Any], name: str) -> BoundTool:
    assert ctx.tool_manager and ctx.tool_manager.tools, "A hook about a tool comes in a step that has it."
    return BoundTool(ctx.tool_manager.tools[name], ctx)


def as_json(value: object) -> Any:
    """As Pydantic writes it, but a decimal is a number, as in `Session.wrap`, and a set is alike in every process."""
    value = _opened(value)
    if isinstance(value, dict):
        return {str(to_jsonable_python(key)): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=repr)
    return float(value) if isinstance(value, Decimal) else to_jsonable_python(value)


def _opened(value: object) -> object:
    """A model as a dict. A None that it was not given stays out, since its tool may tell the two apart."""
    if isinstance(value, RootModel):
        return _opened(value.root)
    if isinstance(value, BaseModel):
        aliases = {name: field.alias for name, field in type(value).model_fields.items()}
        given = value.model_fields_set
        return {aliases.get(name) or name: item for name, item in value if item is not None or name in given}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


def read_output(result: object) -> tuple[object, bool]:
    """A tool reports failure by raising, so what it returns is its output."""
    return result.return_value if isinstance(result, ToolReturn) else result, False
