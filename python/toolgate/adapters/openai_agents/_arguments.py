"""A call's arguments, by its tool's JSON schema. No validator of the user's runs before a call is allowed."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import jsonschema  # type: ignore[import-untyped]
import referencing
from agents import FunctionTool
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from ...options import Args

Schema = dict[str, Any]

SCALARS: dict[str, TypeAdapter[Any]] = {
    "boolean": TypeAdapter(bool),
    "integer": TypeAdapter(int),
    "number": TypeAdapter(FiniteFloat),
}
TYPES = {"null": type(None), "boolean": bool, "integer": int, "string": str, "array": list, "object": dict}


def args_in(arguments: str) -> Args | None:
    """None unless they are a JSON object."""
    with suppress(ValueError):
        args = json.loads(arguments, parse_constant=_refuse_constant)
        return args if isinstance(args, dict) else None
    return None


def as_typed(args: Args, schema: Schema) -> Args:
    """With the schema's defaults, and with what Pydantic makes of `"600"` for a number or `"no"` for a boolean."""
    typed: Args = _typed(args, schema | {"type": "object"}, schema)
    return typed


def dropped_by(tool: FunctionTool, args: Args) -> str | None:
    """The first argument, at any depth, that a decorated function does not take. The SDK drops it without a word."""
    if not hasattr(tool, "__wrapped__"):
        return None
    schema = tool.params_json_schema
    return next(_unknown(args, schema | {"type": "object"}, schema), None)


def fit_schema(edit: Args, schema: Schema) -> Args:
    """Raises unless an approver's edit fits as it is, and gives it with its defaults."""
    try:
        # With a registry of its own, it fetches nothing that a server's schema refers to.
        jsonschema.validate(edit, schema, registry=referencing.Registry())
    except jsonschema.ValidationError as error:
        raise ValueError(f"At `{error.json_path}`, {error.message}.") from error
    return as_typed(edit, schema)


def _typed(value: object, schema: object, root: Schema) -> Any:
    choices = list(_choices(schema, root))
    fitting = _fitting(value, choices)
    if not fitting:
        for kind in (choice["type"] for choice in choices if choice["type"] in SCALARS):
            with suppress(ValidationError):
                return SCALARS[kind].validate_python(value)
    if len(fitting) != 1:
        return value  # The tool will reject it, or only the tool can tell which of several models it is.
    if isinstance(value, list):
        return [_typed(item, fitting[0].get("items"), root) for item in value]
    if isinstance(value, dict):
        fields, others = fitting[0].get("properties", {}), fitting[0].get("additionalProperties")
        given = {name: _typed(item, fields.get(name, others), root) for name, item in value.items()}
        return given | {name: it["default"] for name, it in fields.items() if name not in given and _has_default(it)}
    return value


def _unknown(value: object, schema: object, root: Schema) -> Iterator[str]:
    """It gives none if any of the schema's alternatives has them all."""
    found = [list(_unknown_to(choice, value, root)) for choice in _fitting(value, list(_choices(schema, root)))]
    yield from min(found, key=len, default=())


def _unknown_to(choice: Schema, value: object, root: Schema) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _unknown(item, choice.get("items"), root)
    elif isinstance(value, dict):
        fields, others = choice.get("properties", {}), choice.get("additionalProperties")
        for name, item in value.items():
            if "properties" in choice and name not in fields and not others:
                yield name
            else:
                yield from (f"{name}.{inner}" for inner in _unknown(item, fields.get(name, others), root))


def _fitting(value: object, choices: list[Schema]) -> list[Schema]:
    """The alternatives of a value's type. Of several models, those remain whose tags it does not contradict."""
    of_type = [choice for choice in choices if _has_type(value, choice.get("type"))]
    if not isinstance(value, dict):
        return of_type
    return [choice for choice in of_type if _has_tags(value, choice)] or of_type


def _has_tags(value: Args, model: Schema) -> bool:
    for name, field in model.get("properties", {}).items():
        if name in value and isinstance(field, dict):
            tags = [field["const"]] if "const" in field else field.get("enum")
            if tags and value[name] not in tags:
                return False
    return True


def _choices(schema: object, root: Schema, followed: tuple[str, ...] = ()) -> Iterator[Schema]:
    """The alternatives in a schema, each of one type at most."""
    if not isinstance(schema, dict) or schema.get("$ref") in followed:
        yield {}
    elif reference := schema.get("$ref"):
        yield from _choices(root.get("$defs", {}).get(reference.removeprefix("#/$defs/")), root, (*followed, reference))
    elif isinstance(schema.get("type"), list):
        yield from (schema | {"type": kind} for kind in schema["type"])
    elif "type" not in schema and (alternatives := schema.get("anyOf") or schema.get("oneOf")):
        for alternative in alternatives:
            yield from _choices(alternative, root, followed)
    else:
        yield schema


def _has_type(value: object, kind: str | None) -> bool:
    if kind == "number":
        return type(value) in (int, float)
    return kind is None or type(value) is TYPES.get(kind)


def _has_default(field: object) -> bool:
    """A null stands for an argument that was left out, a secret's default is shown as stars, and JSON has no `inf`."""
    if not isinstance(field, dict) or field.get("writeOnly"):
        return False
    default = field.get("default")
    return math.isfinite(default) if isinstance(default, float) else default is not None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}.")
