"""Keeps a database's waits out of an event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from .._errors import ToolgateError
from .._waiting import blocks, in_thread

T = TypeVar("T")


class Lane:
    """Does jobs in the order that they were started, and each to its end, even if nobody waits for it any more."""

    def __init__(self) -> None:
        self._last: Future[Any] | None = None

    async def run(self, job: Callable[[], T]) -> T:
        return job() if blocks.get() else await asyncio.wrap_future(self._in_thread(job))

    def start(self, job: Callable[[], object]) -> None:
        """For cleaning up, which a task that is cancelled cannot wait for. Under `block_on` it is done at once."""
        if blocks.get():
            job()
        else:
            self._in_thread(job)

    def _in_thread(self, job: Callable[[], T]) -> Future[T]:
        ahead = self._last

        def in_turn() -> T:
            if ahead:
                wait([ahead])
            return job()

        try:
            self._last = outcome = in_thread(in_turn, daemon=False)
        except RuntimeError as error:
            raise ToolgateError("store", f"The store has no thread to work in: {error}.") from error
        return outcome
