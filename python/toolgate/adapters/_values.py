"""What a Pydantic schema has made of arguments, as dicts and lists that can be compared field by field."""

import dataclasses
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import AliasChoices, BaseModel, RootModel, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from .._json import plain
from ._places import is_same

HIDDEN: Any = object()
"""The key of what tells two models with the same fields apart: their classes and private attributes."""


class _Cycle(Exception):
    """Its argument is an object that was found inside itself."""


def fields_of(model: BaseModel, *, with_drawn: bool = True) -> dict[str, object]:
    """A None that it was not given stays out, since its tool may tell the two apart."""

    def counts(name: str, field: FieldInfo) -> bool:
        if name in model.model_fields_set:
            return True
        return vars(model).get(name) is not None and (with_drawn or not field.default_factory)

    return {name: vars(model).get(name) for name, field in type(model).model_fields.items() if counts(name, field)}


def opened(value: object, *, with_drawn: bool = True) -> Any:
    """A copy in which each model is a dict, by the names in its JSON schema. Other objects are shared.

    A field is drawn if a `default_factory` has made it.
    """

    def copy_of(item: object, within: tuple[int, ...]) -> Any:
        if id(item) in within:
            raise _Cycle(item)

        def copy_of_part(part: object) -> Any:
            try:
                return copy_of(part, (*within, id(item)))
            except _Cycle as cycle:
                if cycle.args[0] is not item:
                    raise
                return part  # It leads back here, as the orders of a customer may, so it stays whole.

        parts = _parts_of(item, with_drawn)
        if isinstance(parts, dict):
            return {key: part if key is HIDDEN else copy_of_part(part) for key, part in parts.items()}
        return list(map(copy_of_part, parts)) if isinstance(parts, list) else parts

    return copy_of(value, ())


def _parts_of(value: object, with_drawn: bool) -> object:
    if isinstance(value, RootModel):
        return _parts_of(value.root, with_drawn)
    if isinstance(value, BaseModel):
        names = _names_in_schema(value)
        declared = {names[name]: item for name, item in fields_of(value, with_drawn=with_drawn).items()}
        hidden = {"class": type(value), **(value.__pydantic_private__ or {})}
        return {HIDDEN: hidden, **(value.model_extra or {}), **declared}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = _names_in_schema(value)
        fields = [field.name for field in dataclasses.fields(value) if hasattr(value, field.name)]
        return {HIDDEN: type(value), **{names.get(name, name): getattr(value, name) for name in fields}}
    if isinstance(value, dict):
        return {str(to_jsonable_python(key, fallback=str)): item for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value)
    return frozenset(value) if isinstance(value, set) else value


def _names_in_schema(model: object) -> dict[str, str]:
    """What its JSON schema calls each field. A dataclass that is not Pydantic's gives none."""
    names = {}
    for name, field in getattr(type(model), "__pydantic_fields__", {}).items():
        alias = field.validation_alias or field.alias
        choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
        names[name] = next((choice for choice in choices if isinstance(choice, str)), name)
    return names


def as_json(value: object) -> Any:
    """Writes an opened value as Pydantic would, but a decimal is a number and a set is alike in every process."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items() if key is not HIDDEN}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, frozenset):
        return sorted((as_json(opened(item)) for item in value), key=repr)
    return plain(value) if isinstance(value, Decimal) else to_jsonable_python(value)


def converts_to(default: object, made: object) -> bool:
    """Pydantic leaves a default as it is, so that of `path: Path = "a"` becomes a `Path` only once it is written."""
    if type(default) is type(made) or hasattr(made, "get_secret_value"):
        return False
    with suppress(Exception):
        return is_same(TypeAdapter(type(made)).validate_python(default), made)
    return False
