"""The two steps of a call that the driver leaves to others: asking the approver, and running the tool."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from typing import Any, cast
from uuid import uuid4

from ._channel import Channel, fail_closed
from ._driver import Driver
from ._errors import DeniedError, NothingDoneError, ToolgateError
from ._json import decode, encode
from ._waiting import call, call_within
from .options import Args
from .protocol import ROOT, Decision, Question, Resolve

# Not `GeneratorExit`, which the garbage collector may raise in the middle of another call into the module.
ENDINGS = (Exception, asyncio.CancelledError, KeyboardInterrupt, SystemExit)


class CallRun:
    """One call's way through the gate. `made` has the fields of a `call` event, but its `facts` may be a function."""

    def __init__(self, channel: Channel, made: Mapping[str, Any]) -> None:
        self.channel, self.call = channel, {"id": uuid4().hex, **made}
        self.agent, self.facts = self.call.pop("agent", None), self.call.pop("facts", None)
        self.turn = AsyncExitStack()

    async def see_through(self, tool: Callable[[Args], Any], task: str = "run") -> Any:
        async with self.turn:
            await self.admit(task)
            return await self.run(tool)

    async def admit(self, task: str) -> Decision:
        """Decides, asks and claims. It gives the allow, or raises the denial."""
        await self.look_up_facts(self.call["args"])
        event = {"event": "call", "agent": self.agent, **self.call}
        progress = await self.channel.drive(task=task, event=event, at=self.channel.now())
        while isinstance(progress, Driver):
            decision: Decision = progress.detail["ask"] if progress.step == "ask" else progress.detail
            self.call["args"] = decision.get("args", self.call["args"])
            if progress.step == "run":
                progress.close()  # The result goes by itself, and so reaches a stored session even after a trap.
                return decision
            try:
                await self.turn.aclose()  # No turn is held while a person thinks.
                progress = await self.go_on(progress, await self.answer(progress.detail))
            except ENDINGS as error:
                await self.settle("result", cancelled=True)
                progress = fail_closed(error, event)
        raise DeniedError(decode(progress))

    async def answer(self, question: Question) -> Resolve | None:
        """The approver's answer, or None if it did not come in time."""
        if not (approver := self.channel.host.get("approver")):
            return {"approve": False, "no_approver": True}
        ask, seconds = question["ask"], question["wait"] / 1000 if "wait" in question else None
        pending = {"request": ask.get("request"), "agent": self.agent or ROOT, "at": question["at"], "ask": ask}
        answer = await call_within(seconds, approver, {**pending, "call": decode(encode(self.call))}, too_late={})
        if not isinstance(answer, bool | dict):
            raise ToolgateError("bad_argument", f"An approver has to give True, False or a dict, not {answer!r}.")
        return cast(Resolve | None, {"approve": answer} if isinstance(answer, bool) else answer or None)

    async def go_on(self, driver: Driver, answer: Resolve | None) -> Driver | str:
        event: Args = {**(answer or {"approve": False}), "event": "resolve"}
        reply: Args = {"event": event, "timed_out": answer is None, "args": self.call["args"]}
        if event.get("approve") and self.facts is not None:  # The world has moved on while the approver thought.
            await self.take_turn()
            await self.look_up_facts(self.call["args"] if event.get("args") is None else event["args"])
            event["facts"], reply["fresh_facts"] = self.call["facts"], True
        event["at"] = self.channel.now()
        return await self.channel.make(lambda: driver.resume(**reply))

    async def take_turn(self) -> None:
        """Until its result, so that a call whose facts are looked up is judged on what those before it did."""
        if callable(self.facts):
            await self.turn.enter_async_context(self.channel.turns_of(self.call["tool"]).take())

    async def look_up_facts(self, args: Args) -> None:
        if self.facts is not None:
            self.call["facts"] = await call(self.facts, args) if callable(self.facts) else self.facts

    async def run(self, tool: Callable[[Args], Any]) -> Any:
        """Runs a call that has been admitted, with the arguments that were approved, and reports how it ended."""
        try:
            output = await call(tool, self.call["args"])
        except NothingDoneError:
            await self.settle("give_back")
            raise
        except ENDINGS:
            await self.settle("result", failed=True)
            raise
        await self.settle("result", output=output)
        return output

    async def settle(self, kind: str, **fields: object) -> Any:
        with suppress(ToolgateError):  # What the tool did stands, so a gate that fails now must not hide it.
            return await self.channel.send({"event": kind, "agent": self.agent, "id": self.call["id"], **fields})
