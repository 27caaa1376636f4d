"""What a tool's Pydantic schema makes of arguments. That is what the tool gets, and so what the gate judges."""

import json
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from typing import Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError, create_model

from ..._json import encode
from ...options import Args


def as_parsed(tool: BaseTool | None, written: Args) -> Args:
    """The arguments with their defaults and conversions, and without those that the tool would not get.

    A queued tool is run on these, so a field stays as written if the schema would make something else of it the next
    time, as one does that turns euros into cents.
    """
    if not (schema := _schema_of(tool)):
        return written
    try:
        parsed = schema.model_validate(deepcopy(written))  # A validator may change its input.
    except Exception:
        return written  # LangChain meets the same fault, and runs nothing.
    drawn, values, args = _drawn_in(parsed), dict(_fields_of(parsed)), written
    for name in {**values, **written}:
        with suppress(Exception):  # A validator may raise anything at its own output.
            if name in values:
                trial = {**args, name: json.loads(encode(_plain(values[name])))}
            else:
                trial = {key: value for key, value in args.items() if key != name}
            if encode(trial) == encode(args):
                continue
            if schema.model_validate(deepcopy(trial)).model_dump(exclude=drawn) == parsed.model_dump(exclude=drawn):
                args = trial
    return args


def parse_edit_for(tool: BaseTool | None, edit: Args) -> Args:
    """Raises unless an approver's edit fits the schema with no coercion."""
    try:
        if schema := _schema_of(tool):
            schema.model_validate_json(encode(edit), strict=True)
    except ValidationError as error:
        raise ValueError(" ".join(f"{'.'.join(map(str, it['loc']))}: {it['msg']}." for it in error.errors())) from error
    return as_parsed(tool, edit)


def _schema_of(tool: BaseTool | None) -> type[BaseModel] | None:
    if tool and isinstance(schema := tool.args_schema, type) and issubclass(schema, BaseModel):
        return _with_optional(schema, frozenset(schema.model_fields.keys() - tool.args.keys()))
    return None


@lru_cache(maxsize=256)
def _with_optional(schema: type[BaseModel], injected: frozenset[str]) -> type[BaseModel]:
    fields: Args = dict.fromkeys(injected, (Any, None))
    return create_model(schema.__name__, __base__=schema, **fields) if fields else schema


def _drawn_in(model: BaseModel) -> set[str]:
    """The fields whose defaults were made by a function, which may give another value each time."""
    fields = type(model).model_fields
    return {name for name, field in fields.items() if field.default_factory} - model.model_fields_set


def _fields_of(model: BaseModel) -> Iterator[tuple[str, object]]:
    """A default of None stands for an argument that was left out, so it stays out."""
    drawn = _drawn_in(model)
    for name, value in model:
        if name in model.model_fields_set or not (value is None or name in drawn):
            yield name, value


def _plain(value: object) -> object:
    """The model knows a nested field by its alias, and an argument by its name."""
    if isinstance(value, BaseModel):
        aliases = {name: field.alias for name, field in type(value).model_fields.items()}
        return {aliases.get(name) or name: _plain(item) for name, item in _fields_of(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
