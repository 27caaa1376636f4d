"""A session whose state is in a store, where any process can carry it on."""

import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from .._errors import ToolgateError
from .._run import CallRun
from .._session import Session
from .._waiting import block_on
from ..options import Args, Facts
from ..protocol import ALIAS_FACT, AnyAnswer, CounterStatus, Pending, Question, Receipt, RequestOutcome, Resolve
from ._channel import StoredChannel, turn_of_approved_call

Output = TypeVar("Output")

# A server resumes a session for each message, and would fill its log with the same line.
_logged_warnings: set[str] = set()


class StoredSession(Session):
    """Each event is one transaction, so nothing is locked between events, and there is nothing to close."""

    _channel: StoredChannel

    def __init__(self, channel: StoredChannel, receipt: Receipt) -> None:
        super().__init__(channel)
        self.id = channel.id
        """Its name in the store."""
        self.resumed = receipt.get("resumed", False)
        """Whether the store knew this id. If so, the session has the context that it began with."""
        self.warning = receipt.get("warning")
        """Set if it may not be under the policy that you expect, as when it last ran under another."""
        if self.warning and self.warning not in _logged_warnings:
            _logged_warnings.add(self.warning)
            logging.getLogger("toolgate").warning("Session %r: %s", self.id, self.warning)

    def close(self) -> None:
        pass

    async def send_async(self, event: Mapping[str, Any]) -> AnyAnswer:
        """As `send`, without holding up the event loop."""
        return cast(AnyAnswer, await self._channel.send(event))

    def snapshot(self) -> str:
        with self._channel.store._tables() as tables:
            snapshot: str | None = tables.read(self.id)["snapshot"]
        if snapshot is None:
            raise ToolgateError("store", f"The store has no session `{self.id}`.")
        return snapshot

    def usage(self) -> list[CounterStatus]:
        """How its policy's limits and budgets stand. One that the session cannot count is left out."""
        return cast(list[CounterStatus], block_on(self._channel.perform(task="usage", at=self._channel.now())))

    def outcomes(self) -> list[RequestOutcome]:
        """What has become of its latest requests that have ended, oldest first. Each `message` is for the model."""
        return cast(list[RequestOutcome], block_on(self._channel.perform(task="outcomes")))

    def finish(self, approved: Pending, tool: Callable[..., Output], *, facts: Facts | None = None) -> Output:
        """Runs a call that was approved elsewhere, as `tool(**args)`. With an async tool, await what this gives.

        The call is judged once more, and runs only on that approval. So of several workers that try, one runs it,
        and the others get a `DeniedError`. If the policy reads the call's facts, it needs fresh ones.
        """
        finishing = ApprovedCallRun(self._channel, approved, facts).finish(tool)
        return cast(Output, finishing if inspect.iscoroutinefunction(tool) else block_on(finishing))


class ApprovedCallRun(CallRun):
    def __init__(self, channel: StoredChannel, approved: Pending, facts: Facts | None) -> None:
        super().__init__(channel, {"args": {}, **approved["call"], "agent": approved["agent"], "facts": facts})
        self._alias = {key: value for key, value in approved["call"].get("facts", {}).items() if key == ALIAS_FACT}

    async def finish(self, tool: Callable[..., Any]) -> Any:
        if self.facts is None:
            await self._check_needs_no_facts()
        return await self.see_through(lambda args: tool(**args), "run_if_approved")

    async def look_up_facts(self, args: Args) -> None:
        if callable(self.facts):
            await self.turn.enter_async_context(turn_of_approved_call(self.channel, self.call["tool"]))
        await super().look_up_facts(args)
        self.call["facts"] = {**(self.call.get("facts") or {}), **self._alias}

    async def answer(self, question: Question) -> Resolve:
        return {"approve": False, "no_approver": True}

    async def _check_needs_no_facts(self) -> None:
        """The facts that were stored with it tell how things stood when it was approved."""
        event = {"event": "call", "agent": self.agent, **self.call, "facts": self._alias}
        if await self.channel.perform(task="reads_facts", event=event):
            message = f"The policy judges `{self.call['tool']}` by facts. Give `finish` the argument `facts`."
            raise ToolgateError("bad_argument", message)
