"""The two steps of a call that the driver leaves to others: asking the approver, and running the tool."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast
from uuid import uuid4

from ._channel import Channel, fail_closed
from ._driver import Driver
from ._errors import DeniedError, NothingDoneError, ToolgateError
from ._json import decode, encode
from ._waiting import call, call_within
from .options import Args
from .protocol import ROOT, Decision, Question, Resolve


class CallRun:
    """One call's way through the gate. `made` has the fields of a `call` event, but its `facts` may be a function."""

    def __init__(self, channel: Channel, made: Mapping[str, Any], defaults: Args | None = None) -> None:
        self.channel, self.call, self.defaults = channel, {"id": uuid4().hex, **made}, defaults
        self.agent, self.facts = self.call.pop("agent", None), self.call.pop("facts", None)

    async def admit(self, task: str = "run") -> Decision:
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
                progress = await self.go_on(progress, await self.answer(progress.detail))
            except BaseException as error:
                await self.settle("result", cancelled=True)
                progress = fail_closed(error, event)
        raise DeniedError(decode(progress))

    async def answer(self, question: Question) -> Resolve | None:
        """The approver's answer, or None if it did not come in time."""
        if not (approver := self.channel.host.get("approver")):
            return {"approve": False, "no_approver": True}
        ask, seconds = question["ask"], question["wait"] / 1000 if "wait" in question else None
        pending = {"request": ask["request"], "agent": self.agent or ROOT, "at": question["at"], "ask": ask}
        answer = await call_within(seconds, approver, {**pending, "call": decode(encode(self.call))})
        return cast(Resolve | None, answer if isinstance(answer, dict | None) else {"approve": answer is True})

    async def go_on(self, driver: Driver, answer: Resolve | None) -> Driver | str:
        event: Args = {**(answer or {"approve": False}), "event": "resolve"}
        if self.defaults and "args" in event:  # The tool will get these for whatever an edit leaves out.
            event["args"] = self.defaults | event["args"]
        reply: Args = {"event": event, "timed_out": answer is None, "args": self.call["args"]}
        if event.get("approve") and self.facts is not None:  # The world has moved on while the approver thought.
            await self.look_up_facts(event.get("args", self.call["args"]))
            event["facts"], reply["fresh_facts"] = self.call["facts"], True
        event["at"] = self.channel.now()
        return await self.channel.make(lambda: driver.resume(**reply))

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
        except BaseException:
            await self.settle("result", failed=True)
            raise
        await self.settle("result", output=output)
        return output

    async def settle(self, kind: str, **fields: object) -> Any:
        with suppress(ToolgateError):  # What the tool did stands, so a gate that fails now must not hide it.
            return await self.channel.send({"event": kind, "agent": self.agent, "id": self.call["id"], **fields})
