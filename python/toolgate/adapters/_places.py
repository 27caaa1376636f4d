"""Compares nested dicts and lists, place by place."""

from collections.abc import Iterator
from contextlib import suppress

Place = tuple[str | int, ...]
"""The keys and indices that lead to a value."""

ABSENT = object()


def differences(one: object, other: object, place: Place = ()) -> Iterator[tuple[Place, object]]:
    """Each place at which two values differ, with what the first has there."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            yield from differences(one.get(key, ABSENT), other.get(key, ABSENT), (*place, key))
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, item in enumerate(one):
            yield from differences(item, other[index], (*place, index))
    elif not is_same(one, other):
        yield place, one


def absent_from(one: object, other: object) -> list[Place]:
    """The places that only the second has."""
    return [place for place, value in differences(one, other) if value is ABSENT]


def overlap(one: Place, other: Place) -> bool:
    return one[: len(other)] == other[: len(one)]


def is_same(one: object, other: object) -> bool:
    """A rule tells `true` from 1, though Python does not."""
    if one is other:
        return True
    with suppress(Exception):  # An object of the user's may refuse to be compared.
        return isinstance(one, bool) == isinstance(other, bool) and (one == other) is True
    return False
