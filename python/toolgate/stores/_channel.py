"""The channel of a session in a store. It takes the driver's steps that lock, read and write."""

from asyncio import CancelledError
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from .._channel import Channel
from .._driver import Driver, advance
from .._errors import ToolgateError
from .._reporting import tell
from .._turns import Turns
from ..options import HostOptions
from ._lane import Lane

if TYPE_CHECKING:
    from .._policy import Policy
    from ._store import Store

Progress = Driver | str

# Facts reach across conversations and tools, so the calls that were approved elsewhere have one queue for all.
_approved_calls = Turns()


class StoredChannel(Channel):
    def __init__(self, policy: "Policy", store: "Store", id: str, host: HostOptions) -> None:
        if "log" in host:
            raise ToolgateError("bad_argument", "A stored session takes no `log`. Read it with `store.log(id)`.")
        super().__init__(policy._handle(), host)
        self.policy, self.store, self.id = policy, store, id
        self._lane = Lane()

    def start(self, fields: dict[str, object]) -> Progress:
        policy = self.policy._handle()
        return advance(policy.instance, {"drive": {"policy": policy.number, **fields}})

    async def make(self, move: Callable[[], Progress]) -> Progress:
        errand = Errand(self)
        try:
            return await self._lane.run(lambda: errand.follow(move()))
        except CancelledError:
            self._lane.start(errand.abandon)
            raise
        finally:
            # Listeners hear in the caller's thread, with nothing locked, since they may use the session themselves.
            errand.tell()

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        """Keeps every other such block on this store waiting, in any process. Events go on meanwhile."""
        lane, turn = Lane(), ExitStack()
        try:
            await lane.run(lambda: turn.enter_context(self.store._exclusive()))
            yield
        finally:
            lane.start(turn.close)


@asynccontextmanager
async def turn_of_approved_call(channel: Channel, tool: str) -> AsyncIterator[None]:
    """The turn of this process, then of the store's other processes, then of the conversation."""
    async with AsyncExitStack() as turns:
        if not _approved_calls.is_held_here:
            await turns.enter_async_context(_approved_calls.take())
            if isinstance(channel, StoredChannel):
                await turns.enter_async_context(channel.exclusive())
        await turns.enter_async_context(channel.turns_of(tool).take())
        yield


class Errand:
    """Takes a driver through the store, until it asks, runs or is done."""

    def __init__(self, channel: StoredChannel) -> None:
        self._channel, self._store, self._id = channel, channel.store, channel.id
        self._news: deque[dict[str, Any]] = deque()
        self._reached: Progress | None = None

    def follow(self, progress: Progress) -> Progress:
        while isinstance(progress, Driver) and progress.step not in ("ask", "run"):
            driver = progress
            try:
                progress = self._take_step(driver)
            except BaseException:
                driver.close()
                raise
        self._reached = progress
        return progress

    def abandon(self) -> None:
        """With its caller gone, a call that was claimed gives back its share of limits, and an ask is cancelled."""
        try:
            if isinstance(driver := self._reached, Driver):
                ending = {"event": "give_back"} if driver.step == "run" else {"event": "result", "cancelled": True}
                self.follow(driver.resume(event={**ending, "id": "", "at": self._channel.now()}))
        finally:
            self.tell()

    def tell(self) -> None:
        with suppress(IndexError):  # After a cancellation, two threads may be here.
            while True:
                tell(self._channel.host, [self._news.popleft()])

    def _take_step(self, driver: Driver) -> Progress:
        if driver.step == "open":
            return self._transact(driver)
        if driver.step == "tell":
            self._news.extend(driver.detail)
            return driver.resume()
        with self._store._tables() as tables:
            reply = tables.read(self._id) if driver.step == "read" else {"records": tables.records(driver.detail)}
        return driver.resume(**reply, in_parts=True)

    def _transact(self, driver: Driver) -> Progress:
        with self._store._tables() as tables:
            progress = driver.resume(**tables.open(self._id), in_parts=True)
            while isinstance(progress, Driver) and driver.step in ("requests", "records"):
                if driver.step == "requests":
                    progress = driver.resume(requests=tables.requests(self._id, driver.detail))
                else:
                    progress = driver.resume(records=tables.records(driver.detail))
            if not isinstance(progress, Driver):
                return progress
            if driver.step == "save":
                tables.save(self._id, driver.detail)
            tables.commit()
        # The driver goes on, and so can give an allow, only once the store has committed.
        return driver.resume()
