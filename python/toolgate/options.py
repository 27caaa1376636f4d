"""The keyword arguments of sessions and calls. docs/python.md describes each."""

from collections.abc import Awaitable, Callable, Mapping
from difflib import get_close_matches
from os import PathLike
from typing import Any, TypedDict, TypeVar, cast

from ._errors import ToolgateError
from .protocol import CallDescription, Context, DecisionNews, Pending, RequestNews, Resolve

Args = dict[str, Any]
Approver = Callable[[Pending], bool | Resolve | Awaitable[bool | Resolve]]
Facts = Args | Callable[[Args], Args | Awaitable[Args]]
Options = TypeVar("Options", bound=Mapping[str, object])


class HostOptions(TypedDict, total=False):
    """What this process brings to a session. None of it is in a snapshot or a store."""

    approver: Approver | None
    log: str | PathLike[str] | None
    on_decision: Callable[[DecisionNews], object] | None
    on_request: Callable[[RequestNews], object] | None
    clock: Callable[[], float] | None
    local_files: bool


class SessionOptions(Context, HostOptions):
    """Those, and the context that the session keeps."""


class CallOptions(CallDescription, total=False):
    """What you know about the calls of a wrapped function."""

    agent: str | None
    facts: Facts | None
    skip: list[str] | tuple[str, ...]


def checked(options: Options, kind: type) -> Options:
    """Refuses a name that `kind` lacks, and takes None for an option that was left out."""
    for name in options.keys() - kind.__annotations__.keys():
        hints = [f" Did you mean `{it}`?" for it in get_close_matches(name, kind.__annotations__, n=1)]
        raise ToolgateError("bad_argument", f"There is no option `{name}` here.{''.join(hints)}")
    return cast(Options, {name: value for name, value in options.items() if value is not None})
