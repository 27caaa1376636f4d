"""Lets one coroutine serve plain and async callers. Under `block_on`, each wait blocks, and so nothing suspends."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from inspect import isawaitable, iscoroutinefunction
from threading import Thread
from typing import Any, TypeVar, cast

from ._errors import ToolgateError

T = TypeVar("T")
blocks = ContextVar("toolgate_blocks", default=False)


def block_on(work: Coroutine[Any, Any, T]) -> T:
    try:
        with_blocking(True, work.send, None)
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("Work that was to block has suspended.")


async def call(function: Callable[..., Any], *args: object) -> Any:
    """Calls a user's function, plain or async. Nothing blocks in an event loop that it starts."""
    result = with_blocking(False, function, *args)
    if isawaitable(result) and blocks.get():
        raise ToolgateError("bad_argument", f"{result!r} is async, so a plain function cannot wait for it.")
    return await result if isawaitable(result) else result


async def call_within(seconds: float | None, function: Callable[..., Any], *args: object, too_late: object) -> Any:
    """As `call`, for what may take long. In an event loop it holds nothing up, and gives `too_late` in the end."""
    if blocks.get():
        return await call(function, *args)
    task = asyncio.ensure_future(function(*args) if iscoroutinefunction(function) else _call_apart(function, *args))
    try:
        done, _ = await asyncio.wait([task], timeout=seconds)
    finally:
        task.cancel()
    return task.result() if done else too_late


def in_thread(job: Callable[[], T], *, daemon: bool) -> Future[T]:
    """A thread of its own, since jobs that wait for people or locks would fill any pool."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()  # A task that is cancelled as it waits must not cancel this.

    def work() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:  # asyncio cannot pass on a `StopIteration`, and would wait for ever.
            outcome.set_exception(RuntimeError(repr(error)) if isinstance(error, StopIteration) else error)

    Thread(target=copy_context().run, args=[work], name="toolgate", daemon=daemon).start()
    return outcome


async def result_of(future: Future[T]) -> T:
    return future.result() if blocks.get() else await asyncio.wrap_future(future)


async def _call_apart(function: Callable[..., Any], *args: object) -> Any:
    result = await result_of(in_thread(lambda: function(*args), daemon=True))
    return await result if isawaitable(result) else result


def with_blocking(is_on: bool, function: Callable[..., Any], *args: object) -> Any:
    token = blocks.set(is_on)
    try:
        return function(*args)
    finally:
        blocks.reset(token)
