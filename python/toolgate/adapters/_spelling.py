"""Spells out what a tool gets, in the arguments that the gate judges, stores and shows.

A queued tool is run on those arguments, so its schema has to make the same values of them again. Defaults and
conversions are therefore written into what the model wrote, all at once or else field by field, and each change is
kept only if the schema still gives the tool's values. A field that turns euros into cents thus stays as written. So
does one that comes out differently each time, such as a random id, and neither hides the fields around it.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

from .._json import encode
from ..options import Args
from ._values import ABSENT, Place, as_json, differences

Field = tuple[str, ...]
"""A place without its indices, which all the items of a list share."""

Changes = dict[Place, object]


class Spelling(NamedTuple):
    args: Args
    is_faithful: bool
    """It is not if the tool gets a value that its schema would not make, as a hook may give it."""


def spell_out(written: Args, values: Args, make: Callable[[Args], Args]) -> Spelling:
    """The tool gets `values`, and `make` applies its schema. Both give opened values."""
    unsteady = {_field_of(place) for place, _ in differences(make(written), make(written))}
    wanted = _without(unsteady, values)

    def missed_by(args: Args) -> set[Place]:
        return {place for place, _ in differences(wanted, _without(unsteady, make(args)))}

    changes = dict(differences(wanted, written))
    if unsteady:  # An argument that seems to go unused may be what such a field is made of.
        changes = {place: value for place, value in changes.items() if value is not ABSENT}

    with suppress(Exception):  # A validator may raise anything at its own output.
        if not missed_by(whole := _changed(written, changes)):
            return Spelling(whole, is_faithful=True)
    args, missed = written, missed_by(written)
    for some in _by_field(changes):
        with suppress(Exception):
            trial = _changed(args, some)
            if (still_missed := missed_by(trial)) <= missed:
                args, missed = trial, still_missed
    return Spelling(args, is_faithful=not missed)


def _field_of(place: Place) -> Field:
    return tuple(step for step in place if isinstance(step, str))


def _by_field(changes: Changes) -> list[Changes]:
    groups: dict[Field, Changes] = {}
    for place, value in changes.items():
        groups.setdefault(_field_of(place), {})[place] = value
    return list(groups.values())


def _without(fields: set[Field], value: object, at: Field = ()) -> Any:
    if isinstance(value, dict):
        return {key: _without(fields, item, (*at, key)) for key, item in value.items() if (*at, key) not in fields}
    if isinstance(value, list):
        return [_without(fields, item, at) for item in value]
    return value


def _changed(args: Args, changes: Changes) -> Args:
    """Raises at a value that JSON cannot hold."""
    changed = deepcopy(args)
    for (*steps, last), value in changes.items():
        holder: Any = changed
        for step in steps:
            holder = holder[step]
        if value is ABSENT:
            del holder[last]
        else:
            holder[last] = json.loads(encode(as_json(value)))
    return changed
