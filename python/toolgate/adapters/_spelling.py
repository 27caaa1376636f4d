"""Spells out what a tool gets, in the arguments that the gate judges, stores and shows.

A queued tool is run on those arguments, so its schema has to make the same values of them again. Defaults and
conversions are therefore written into what the model wrote, and each change is kept only if the schema still gives
the tool's values. A field that turns euros into cents thus stays as written. So does an unsteady one, which comes
out differently each time, such as a random id. Neither hides the fields around it.
"""

import json
from collections.abc import Callable, Collection
from copy import deepcopy
from typing import Any, NamedTuple

from .._json import encode
from ..options import Args
from ._places import ABSENT, Place, absent_from, differences, overlap
from ._values import HIDDEN, as_json, converts_to

Field = tuple[str, ...]
"""A place without its indices, which all the items of a list share."""

Changes = dict[Field, dict[Place, object]]
"""For each field, its places with their new values."""

Make = Callable[[Args], Args]
"""Applies a tool's schema, and gives opened values."""

MAX_ROUNDS = 3


class Spelling(NamedTuple):
    args: Args
    missed: set[Place]
    """Where the schema makes something else of these than the tool gets."""


def spell_out(written: Args, values: Args, make: Make, steady: Collection[Place] = ()) -> Spelling:
    """The tool gets `values`. The places in `steady` were set by a hook, whatever the schema makes there."""
    first = make(written)

    def unsteady_by_now() -> set[Field]:
        changed = {_field_of(place) for place, _ in differences(first, make(written))}
        return changed - set(map(_field_of, steady))

    unsteady = unsteady_by_now()
    for _ in range(MAX_ROUNDS):
        spelling = _spell_steady(written, first, values, make, unsteady)
        # A field that reads the clock seems steady until that ticks, and from then on has spoilt every trial.
        if (found := unsteady_by_now()) <= unsteady:
            break
        unsteady |= found
    return spelling


def _spell_steady(written: Args, first: Args, values: Args, make: Make, unsteady: set[Field]) -> Spelling:
    """`first` is what the schema has made of `written`."""
    wanted = _without(unsteady, values)
    if unsteady and not wanted:  # Nothing is left that would show whether a change does harm.
        return Spelling(written, set())

    left_out = absent_from(written, wanted)

    def missed_in(made: Args) -> set[Place]:
        made = _without(unsteady, made)
        instead = dict(differences(made, wanted))
        return {
            place
            for place, value in differences(wanted, made)
            if not (converts_to(value, instead[place]) and any(overlap(place, it) for it in left_out))
        }

    changes: Changes = {}
    for place, value in differences(wanted, written):
        if HIDDEN not in place and _field_of(place) not in unsteady:
            changes.setdefault(_field_of(place), {})[place] = value
    removals = {field: change for field, change in changes.items() if all(it is ABSENT for it in change.values())}
    writes = {field: change for field, change in changes.items() if field not in removals}

    def check(args: Args) -> Spelling:
        return Spelling(args, missed_in(make(args)))

    # Removals go first, so that a key stays if the tool gets its value under another name.
    best, removals = _try_changes(Spelling(written, missed_in(first)), removals, check)
    best, writes = _try_changes(best, writes, check)
    if removals and writes:  # A schema may take one name only in place of the other.
        renamed, failed = _try_changes(best, removals | writes, check)
        if writes.keys() - failed.keys():
            return renamed
    return best


def _try_changes(best: Spelling, changes: Changes, check: Callable[[Args], Spelling]) -> tuple[Spelling, Changes]:
    """Makes those changes that spoil nothing, and gives back the others."""
    failed = dict(changes)
    batches = [list(changes)]
    while batches:
        if not (batch := batches.pop()):
            continue
        try:
            trial = check(_changed(best.args, [changes[field] for field in batch]))
        except Exception:  # A validator may raise anything at its own output.
            batches += _halves_of(batch)
            continue
        if at_fault := set(map(_field_of, trial.missed)).intersection(batch):
            batches.append([field for field in batch if field not in at_fault])
        elif trial.missed - best.missed:  # One of them has spoilt another field.
            batches += _halves_of(batch)
        else:
            best = trial
            for field in batch:
                del failed[field]
    return best, failed


def _halves_of(batch: list[Field]) -> list[list[Field]]:
    """The first half comes last, to be tried first. A field that fails alone is given up."""
    middle = len(batch) // 2
    return [batch[middle:], batch[:middle]] if middle else []


def _field_of(place: Place) -> Field:
    return tuple(step for step in place if not isinstance(step, int))


def _without(fields: set[Field], value: object, at: Field = ()) -> Any:
    if isinstance(value, dict):
        return {key: _without(fields, item, (*at, key)) for key, item in value.items() if (*at, key) not in fields}
    if isinstance(value, list):
        return [_without(fields, item, at) for item in value]
    return value


def _changed(args: Args, changes: list[dict[Place, object]]) -> Args:
    """Raises at a value that JSON cannot hold."""
    changed = deepcopy(args)
    for field in changes:
        for (*steps, last), value in field.items():
            holder: Any = changed
            for step in steps:
                holder = holder[step]
            if value is ABSENT:
                del holder[last]
            else:
                holder[last] = json.loads(encode(as_json(value)))
    return changed
