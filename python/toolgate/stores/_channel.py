from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from .._channel import Channel


class StoredChannel(Channel):
    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        yield
