"""What this process remembers of a session, and a store cannot hold."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from .._session import Session
from ._calls import ToolOptions

if TYPE_CHECKING:
    from ._status import CallStatus

T = TypeVar("T")


@dataclass(frozen=True)
class Kept:
    """What a waiting call had, so that an answer in the same process need not bring it."""

    options: ToolOptions
    context: object


@dataclass
class Memory:
    kept: dict[str, Kept] = field(default_factory=dict)
    """By the request's token."""
    statuses: dict[str, "CallStatus"] = field(default_factory=dict)
    """By the call's id."""


def memory_of(session: Session) -> Memory:
    """It is an attribute, since a context may refer to the session, and a weak mapping would then keep both."""
    memory: Memory = vars(session).setdefault("_adapters_memory", Memory())
    return memory


def put_latest(entries: dict[str, T], key: str, value: T, most: int) -> None:
    entries[key] = value
    for oldest in list(entries)[:-most]:
        entries.pop(oldest, None)
