"""Calls that ran side by side would each be judged on the facts from before the others, so they take turns."""

from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import ContextVar

from ._waiting import result_of

_held: ContextVar[tuple[Future[None], ...]] = ContextVar("toolgate_turns", default=())


class Turns:
    """A lock across threads and event loops. Work that its holder starts does not wait for it."""

    def __init__(self) -> None:
        self._queue: list[Future[None]] = []  # Each use of it is one atomic operation.

    @property
    def is_held_here(self) -> bool:
        return any(turn in self._queue for turn in _held.get())

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        mine: Future[None] = Future()
        mine.set_running_or_notify_cancel()  # A task that is cancelled as it waits must not cancel this.
        self._queue.append(mine)
        queue = self._queue.copy()
        ahead = [] if self.is_held_here else queue[: queue.index(mine)]
        token = _held.set((*_held.get(), mine))
        try:
            for turn in ahead:
                await result_of(turn)
            yield
        finally:
            self._queue.remove(mine)
            mine.set_result(None)
            _held.reset(token)
