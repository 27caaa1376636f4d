"""What a tool's Pydantic schema makes of arguments. That is what the tool gets, and so what the gate judges."""

from copy import deepcopy
from functools import lru_cache
from typing import Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError, create_model

from ..._json import encode
from ...options import Args
from .._spelling import spell_out
from .._values import fields_of, opened


def as_parsed(tool: BaseTool | None, written: Args) -> Args:
    """The arguments with their defaults and conversions, and without those that the tool would not get."""
    if not (schema := _schema_of(tool)):
        return written

    def make(args: Args) -> Args:
        parsed = schema.model_validate(deepcopy(args))  # A validator may change its input.
        # The model knows an argument by its name, and only a nested field by its alias.
        by_name = (parsed.model_extra or {}) | fields_of(parsed, with_drawn=False)
        values: Args = opened(by_name, with_drawn=False)  # LangChain draws those again for the tool.
        return values

    try:
        values = make(written)
    except Exception:
        return written  # LangChain meets the same fault, and runs nothing.
    return spell_out(written, values, make).args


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
