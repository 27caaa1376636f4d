"""Carries a session's events to the module, with all that this process knows. The stores extend it with their steps."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import Any
from uuid import uuid4

from . import _cache
from ._driver import SYSTEM, Driver, advance
from ._errors import ToolgateError
from ._json import decode, encode
from ._module import Handle, lock
from ._output import digestible
from ._reporting import LogFile, tell
from ._turns import Turns
from .options import HostOptions
from .protocol import CANNOT, DECIDED_EVENTS


class Channel:
    def __init__(self, handle: Handle, host: HostOptions) -> None:
        self.handle, self.host = handle, host
        self._log = LogFile(path) if (path := host.get("log")) else None
        self._turns: dict[str, Turns] = {}

    def turns_of(self, tool: str) -> Turns:
        return self._turns.setdefault(tool, Turns())

    def now(self) -> int:
        clock = self.host.get("clock")
        return int(clock() if clock else time.time() * 1000)

    async def begin(self, options: Mapping[str, Any], protect: Sequence[str]) -> Any:
        context = {key: value for key, value in options.items() if key not in HostOptions.__annotations__}
        if self._log:  # Sessions may share a log, where their ids keep their chains apart.
            context, protect = {"id": uuid4().hex, **context}, [*protect, self._log.path]
        machine = {"cwd": os.getcwd(), "home": os.path.expanduser("~"), "protect": [*protect, *_cache.TO_PROTECT]}
        if not options and not machine["protect"]:
            return None  # Its context stays empty, as under `toolgate eval`.
        return await self.perform(event={"event": "start", **context}, machine=machine)

    async def send(self, event: Mapping[str, Any], **fields: object) -> Any:
        event = dict(event)
        if event.get("event") == "result" and "output" in event:
            fields["output"] = digestible(event.pop("output"))
        if event.get("event") == "response" and isinstance(event.get("text"), str):
            # A reply that was cut off can end in half a character, and its usage still has to count.
            event["text"] = event["text"].encode(errors="replace").decode()
        return await self.perform(event=event, at=self.now(), **fields)

    async def perform(self, **fields: object) -> Any:
        """Drives a task that neither asks nor runs, and gives what it ends in."""
        return decode(str(await self.drive(**fields)))

    async def drive(self, **fields: Any) -> Driver | str:
        fields["disk"] = SYSTEM if self.host.get("local_files", True) else None
        fields["listens"] = "on_decision" in self.host or "on_request" in self.host
        try:
            return await self.make(lambda: self.start(fields))
        except ToolgateError as error:
            is_query = fields.get("task") in ("reads_facts", "explain")
            return fail_closed(error, None if is_query else fields.get("event") or fields.get("text"))

    def start(self, fields: dict[str, object]) -> Driver | str:
        home = {"session": self.handle.number, "logs": self._log is not None}
        return advance(self.handle.instance, {"drive": home | fields})

    async def make(self, move: Callable[[], Driver | str]) -> Driver | str:
        """Starts or resumes a driver, and takes its steps until it asks, runs or is done."""
        news = []
        with lock if self._log else nullcontext():  # A log has its lines in the order of the events.
            if self._log:
                self._log.append("")  # No event is handled while a line is unwritten.
            progress = move()
            while isinstance(progress, Driver) and progress.step in ("log", "tell"):
                if self._log and progress.step == "log":
                    self._log.append(f"{progress.detail}\n")
                else:
                    news += progress.detail
                progress = progress.resume()
        tell(self.host, news)  # Listeners hear last, since they may use the session themselves.
        return progress


def fail_closed(error: BaseException, event: Any) -> str:
    """The one decision that a host words: the denial for when the gate is broken. Any other error is raised again."""
    if isinstance(error, ToolgateError) and error.code in ("trap", "store"):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if (decode(event) if isinstance(event, str) else event)["event"] in DECIDED_EVENTS:
                return encode({"decision": "deny", "code": "gate_error", "reason": str(error), "user_message": CANNOT})
    raise error
