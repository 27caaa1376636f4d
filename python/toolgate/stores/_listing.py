"""Which requests to list across sessions, and the checks that keep a mistake from widening that."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, get_args

from .._errors import ToolgateError
from ..protocol import Pending

State = Literal["waiting", "approved", "overdue"]


class StoredPending(Pending):
    """A request, with the session that it is in."""

    session: str
    labels: dict[str, Any]


class PendingFilter(TypedDict, total=False):
    labels: Mapping[str, Any]
    """Only in sessions that have each of these labels, where 7 is not "7"."""
    request: str
    """Only the request with this token."""
    role: str
    """Only those that need this role."""
    state: State
    """Those that are `approved` have calls that nobody has claimed. Those that are `overdue` have had their time."""
    limit: int
    """At most this many."""
    after: StoredPending | None
    """The last of the page before, if there was one. It need not still wait."""


def check_filter(wanted: Mapping[str, Any]) -> None:
    """To a database, None would mean any. So a token that is missing by mistake would list everyone's requests."""
    for key, value in wanted.items():
        if key == "labels":
            is_valid, expected = isinstance(value, Mapping), "a mapping"
        elif key in ("request", "role"):
            is_valid, expected = isinstance(value, str), "a string"
        elif key == "state":
            is_valid, expected = value in get_args(State), f"one of: {', '.join(get_args(State))}"
        elif key == "limit":
            is_valid, expected = _is_count(value), "a whole number that is not negative"
        elif key == "after":
            is_valid, expected = value is None or _is_place(value), "the last of a page"
        else:
            known = ", ".join(PendingFilter.__annotations__)
            raise ToolgateError("bad_argument", f"Unknown filter `{key}`. Expected one of: {known}.")
        if not is_valid:
            raise ToolgateError("bad_argument", f"The filter's `{key}` must be {expected}.")


def select(requests: Iterable[StoredPending], wanted: PendingFilter) -> list[StoredPending]:
    """Filters by labels and role, orders and cuts, for a database that does not."""
    labels, after = wanted.get("labels", {}), wanted.get("after")
    found = [
        request
        for request in requests
        if all(key in request["labels"] and _same(request["labels"][key], labels[key]) for key in labels)
        and ("role" not in wanted or wanted["role"] == request["ask"].get("role"))
        and (not after or place_of(request) > place_of(after))
    ]
    if "limit" not in wanted and not after:
        return sorted(found, key=lambda request: request["at"])
    # A page has to end at a place that its last request can name.
    return sorted(found, key=place_of)[: wanted.get("limit")]


def place_of(request: StoredPending) -> tuple[int, str, str]:
    return request["at"], request["session"], request["request"]


def _same(one: object, other: object) -> bool:
    """Whether two JSON values are equal. To Python, True is 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 63


def _is_place(after: object) -> bool:
    if not isinstance(after, Mapping):
        return False
    return _is_count(after.get("at")) and all(isinstance(after.get(key), str) for key in ("session", "request"))
