"""What a Pydantic schema has made of arguments, as dicts and lists that can be compared field by field."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from .._json import plain

Place = tuple[str | int, ...]
"""The keys and indices that lead to a value."""

FieldsOf = Callable[[BaseModel], dict[str, object]]

ABSENT = object()


def fields_of(model: BaseModel) -> dict[str, object]:
    """A None that it was not given stays out, since its tool may tell the two apart."""
    return {name: value for name, value in model if value is not None or name in model.model_fields_set}


def opened(value: object, fields_of: FieldsOf = fields_of, within: tuple[int, ...] = ()) -> Any:
    """A copy in which each model is a dict, by the names that the agent's model knows. Other objects are shared."""

    def inner(item: object) -> Any:
        return opened(item, fields_of, (*within, id(value)))

    if id(value) in within:  # A validator may give a record that refers back to itself.
        return value
    if isinstance(value, RootModel):
        return inner(value.root)
    if isinstance(value, BaseModel):
        aliases = {name: field.alias for name, field in type(value).model_fields.items()}
        return {aliases.get(name) or name: inner(item) for name, item in fields_of(value).items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: inner(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {str(to_jsonable_python(key, fallback=str)): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [inner(item) for item in value]
    return frozenset(value) if isinstance(value, set) else value


def as_json(value: object) -> Any:
    """As Pydantic writes it, but a decimal is a number, as in `Session.wrap`, and a set is alike in every process."""
    value = opened(value)
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(as_json, value), key=repr)
    return plain(value) if isinstance(value, Decimal) else to_jsonable_python(value)


def differences(one: object, other: object, place: Place = ()) -> Iterator[tuple[Place, object]]:
    """Each place at which two opened values differ, with what the first has there."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            yield from differences(one.get(key, ABSENT), other.get(key, ABSENT), (*place, key))
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, item in enumerate(one):
            yield from differences(item, other[index], (*place, index))
    elif not _is_same(one, other):
        yield place, one


def _is_same(one: object, other: object) -> bool:
    """A rule tells `true` from 1, though Python does not."""
    if one is other:
        return True
    with suppress(Exception):  # An object of the user's may refuse to be compared.
        return isinstance(one, bool) == isinstance(other, bool) and (one == other) is True
    return False
