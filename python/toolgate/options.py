"""The keyword arguments of sessions and calls. docs/python.md describes each."""

from collections.abc import Awaitable, Callable, Collection
from os import PathLike
from typing import Any, TypedDict

from .protocol import CallDescription, Context, DecisionNews, Pending, RequestNews, Resolve

Args = dict[str, Any]
Approver = Callable[[Pending], bool | Resolve | Awaitable[bool | Resolve]]


class HostOptions(TypedDict, total=False):
    approver: Approver | None
    log: str | PathLike[str]
    on_decision: Callable[[DecisionNews], object]
    on_request: Callable[[RequestNews], object]
    clock: Callable[[], float]
    local_files: bool


class SessionOptions(Context, HostOptions):
    """A session's context, which it keeps, and what this process brings to it."""


class CallOptions(CallDescription, total=False):
    agent: str | None
    facts: Args | Callable[[Args], Args | Awaitable[Args]]
    skip: Collection[str]
