"""Carries a session's events to the module, with all that this process knows. The stores extend it with their steps."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from ._cache import named_folders
from ._driver import SYSTEM, Driver, advance
from ._errors import ToolgateError
from ._json import decode, encode
from ._module import Handle, current
from .options import HostOptions
from .protocol import CANNOT, DECIDED_EVENTS, MAX_OUTPUT_BYTES


class Channel:
    def __init__(self, handle: Handle, host: HostOptions) -> None:
        self.handle, self.host = handle, host

    def now(self) -> int:
        return int(self.host["clock"]() if "clock" in self.host else time.time() * 1000)

    async def begin(self, options: Mapping[str, Any], protect: Sequence[str]) -> Any:
        context = {key: value for key, value in options.items() if key not in HostOptions.__annotations__}
        machine = {"cwd": os.getcwd(), "home": os.path.expanduser("~"), "protect": [*protect, *named_folders()]}
        if not options and not machine["protect"]:
            return None  # Its context stays empty, as under `toolgate eval`.
        return await self.perform(event={"event": "start", **context}, machine=machine)

    async def send(self, event: Mapping[str, Any], **fields: object) -> Any:
        event = dict(event)
        if event.get("event") == "result" and "output" in event:
            fields["output"] = _digestible(event.pop("output"))
        return await self.perform(event=event, at=self.now(), **fields)

    async def perform(self, **fields: object) -> Any:
        """Drives a task that neither asks nor runs, and gives what it ends in."""
        return decode(str(await self.drive(**fields)))

    async def drive(self, **fields: Any) -> Driver | str:
        fields["disk"] = SYSTEM if self.host.get("local_files", True) else None
        try:
            return await self.make(lambda: self.start(fields))
        except ToolgateError as error:
            is_query = fields.get("task") == "reads_facts"
            return fail_closed(error, None if is_query else fields.get("event") or fields.get("text"))

    def start(self, fields: dict[str, object]) -> Driver | str:
        return advance(self.handle.instance, {"drive": {"session": self.handle.number, **fields}})

    async def make(self, move: Callable[[], Driver | str]) -> Driver | str:
        """Starts or resumes a driver, and takes its steps until it asks, runs or is done."""
        return move()


def fail_closed(error: BaseException, event: Any) -> str:
    """The one decision that a host words: the denial for when the gate is broken. Any other error is raised again."""
    if isinstance(error, ToolgateError) and error.code in ("trap", "store"):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if (decode(event) if isinstance(event, str) else event)["event"] in DECIDED_EVENTS:
                return encode({"decision": "deny", "code": "gate_error", "reason": str(error), "user_message": CANNOT})
    raise error


def _digestible(output: object) -> object:
    """Outputs are compared to tell a loop from progress, so one that cannot be read must not look like a repeat."""
    try:
        text = encode(output)
        if len(text) <= MAX_OUTPUT_BYTES:
            return output
        starts = range(0, len(text), MAX_OUTPUT_BYTES)
        return [current().request("digest", text=text[start : start + MAX_OUTPUT_BYTES]) for start in starts]
    except ToolgateError:
        return uuid4().hex
