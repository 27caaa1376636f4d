"""Keeps a database's waits out of an event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from .._errors import ToolgateError
from .._waiting import blocks

T = TypeVar("T")


class Lane:
    """Does jobs in the order that they were started, and each to its end, even if nobody waits for it any more.

    A job has a thread of its own. In a pool, the jobs of one locked session could keep all other sessions waiting.
    """

    def __init__(self) -> None:
        self._last: Thread | None = None

    async def run(self, job: Callable[[], T]) -> T:
        return job() if blocks.get() else await asyncio.wrap_future(self._in_thread(job))

    def start(self, job: Callable[[], object]) -> None:
        """For cleaning up, which a task that is cancelled cannot wait for. Under `block_on` it is done at once."""
        if blocks.get():
            job()
        else:
            self._in_thread(job)

    def _in_thread(self, job: Callable[[], T]) -> Future[T]:
        ahead, outcome = self._last, Future[T]()
        outcome.set_running_or_notify_cancel()  # A task that is cancelled as it waits must not cancel this.

        def work() -> None:
            if ahead:
                ahead.join()
            try:
                outcome.set_result(job())
            except BaseException as error:
                outcome.set_exception(error)

        thread = Thread(target=work, name="toolgate store", daemon=False)
        try:
            thread.start()
        except RuntimeError as error:
            raise ToolgateError("store", f"The store has no thread to work in: {error}.") from error
        self._last = thread
        return outcome
