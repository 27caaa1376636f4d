"""Lets one coroutine serve plain and async callers. Under `block_on`, each wait blocks, and so nothing suspends."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from inspect import isawaitable
from typing import Any, TypeVar, cast

from ._errors import ToolgateError

T = TypeVar("T")
blocks = ContextVar("toolgate_blocks", default=False)


def block_on(work: Coroutine[Any, Any, T]) -> T:
    try:
        _with_blocking(True, work.send, None)
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("Work that was to block has suspended.")


async def call(function: Callable[..., Any], *args: object) -> Any:
    """Calls a user's function, plain or async. Nothing blocks in an event loop that it starts."""
    result = _with_blocking(False, function, *args)
    if isawaitable(result) and blocks.get():
        raise ToolgateError("bad_argument", f"{result!r} is async, so a plain function cannot wait for it.")
    return await result if isawaitable(result) else result


async def call_within(seconds: float | None, function: Callable[..., Any], *args: object) -> Any:
    """As `call`, for what may take long. In an event loop it holds nothing up, and gives None when the time is up."""

    async def apart() -> Any:
        result = await asyncio.to_thread(function, *args)
        return await result if isawaitable(result) else result

    with suppress(asyncio.TimeoutError):
        return await (call(function, *args) if blocks.get() else asyncio.wait_for(apart(), seconds))


def _with_blocking(is_on: bool, function: Callable[..., Any], *args: object) -> Any:
    token = blocks.set(is_on)
    try:
        return function(*args)
    finally:
        blocks.reset(token)
