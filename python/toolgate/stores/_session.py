from typing import TYPE_CHECKING

from .._session import Session
from ..options import HostOptions, SessionOptions

if TYPE_CHECKING:
    from .._policy import Policy


class StoredSession(Session):
    pass


class Store:
    def _begin(self, policy: "Policy", options: SessionOptions) -> StoredSession:
        raise NotImplementedError

    def _resume(self, policy: "Policy", id: str, options: HostOptions) -> StoredSession:
        raise NotImplementedError
