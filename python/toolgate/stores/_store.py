"""What the stores share, and what each must bring."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from importlib import resources
from typing import TYPE_CHECKING, Any, Protocol, cast
from uuid import uuid4

from typing_extensions import Self, Unpack

from .._errors import ToolgateError
from .._json import encode
from .._waiting import block_on
from ..options import HostOptions, SessionOptions
from ..protocol import Change, WantedRecords, WantedRequests
from ._channel import StoredChannel
from ._listing import PendingFilter, StoredPending, check_filter
from ._session import StoredSession

if TYPE_CHECKING:
    from .._policy import Policy


class Tables(Protocol):
    """A store's tables, through one connection. `open` and `read` give the fields that answer those steps."""

    def open(self, id: str) -> dict[str, Any]: ...
    def read(self, id: str) -> dict[str, Any]: ...
    def requests(self, id: str, wanted: WantedRequests) -> list[tuple[str, str]]: ...
    def records(self, wanted: WantedRecords) -> list[str | None]: ...
    def save(self, id: str, change: Change) -> None: ...
    def commit(self) -> None: ...
    def pending(self, wanted: PendingFilter) -> list[StoredPending]: ...
    def sessions(self) -> list[str]: ...
    def log(self, id: str) -> list[str]: ...
    def prune(self, idle_ms: int) -> int: ...


class Store(ABC):
    """Keeps sessions, their logs and what they share. Any number of threads and processes may use one."""

    _files: Sequence[str] = ()
    """What its sessions protect from their agents."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None:
        """Ends the connections that it has made. From then on, its sessions deny every call."""

    def pending(self, **wanted: Unpack[PendingFilter]) -> list[StoredPending]:
        """The requests that wait, or are in another `state`, across sessions, oldest first."""
        check_filter(wanted)
        wanted["labels"] = json.loads(encode(dict(wanted.get("labels", {}))))
        with self._tables() as tables:
            return tables.pending(wanted)

    def sessions(self) -> list[str]:
        """The ids of all sessions, the most recently active first."""
        with self._tables() as tables:
            return tables.sessions()

    def log(self, id: str) -> list[str]:
        """The lines of a session's audit log, in order."""
        with self._tables() as tables:
            return tables.log(_checked(id))

    def prune(self, idle: timedelta) -> int:
        """Deletes the sessions that have been idle this long, logs and all, and counts them."""
        if not isinstance(idle, timedelta) or idle < timedelta(0):
            raise ToolgateError("bad_argument", f"The idle time must be a timedelta of 0 or more, not {idle!r}.")
        with self._tables(takes_long=True) as tables:
            return tables.prune(idle // timedelta(milliseconds=1))

    def _begin(self, policy: "Policy", options: SessionOptions) -> StoredSession:
        id = uuid4().hex if options.get("id") is None else _checked(options["id"])
        channel = StoredChannel(policy, self, id, options)
        return StoredSession(channel, block_on(channel.begin({**options, "id": id}, [*policy._files, *self._files])))

    def _resume(self, policy: "Policy", id: str, options: HostOptions) -> StoredSession:
        channel = StoredChannel(policy, self, _checked(id), options)
        return StoredSession(channel, block_on(channel.perform(task="join")))

    @abstractmethod
    def _tables(self, takes_long: bool = False) -> AbstractContextManager[Tables]:
        """Lends a connection, and undoes what is not committed. A fault of the database is a `ToolgateError`."""

    @abstractmethod
    def _exclusive(self) -> AbstractContextManager[None]:
        """Holds the store's one turn, which keeps no event waiting. Another thread may end the block."""


@contextmanager
def faults_of(database: str, kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, kind) as error:
        raise ToolgateError("store", f"{database} failed: {str(error).strip().rstrip('.')}.") from error


def schema(name: str) -> str:
    """One of the Rust host's files, put here by the build."""
    return resources.files("toolgate.stores").joinpath(name).read_text("utf-8")


def listed(session: str, labels: str, body: str) -> StoredPending:
    return cast(StoredPending, {"session": session, "labels": json.loads(labels), **json.loads(body)})


def _checked(id: object) -> str:
    if not isinstance(id, str):
        raise ToolgateError("bad_argument", f"A session's id must be a string, not {id!r}.")
    return id
