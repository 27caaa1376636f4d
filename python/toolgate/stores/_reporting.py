"""Channels that report what the gate does: to listeners, and to the log file of a session that is in no store."""

import logging
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from .._channel import Channel
from .._driver import Driver
from .._errors import ToolgateError
from .._module import Handle
from ..options import HostOptions


def channel_for(session: Handle, host: HostOptions) -> Channel:
    return ReportingChannel(session, host) if "log" in host or listens(host) else Channel(session, host)


def listens(host: HostOptions) -> bool:
    return "on_decision" in host or "on_request" in host


def tell(host: HostOptions, news: list[dict[str, Any]]) -> None:
    """What a listener hears of has happened, so its failure must not keep the answer from the caller."""
    for item in news:
        try:
            if "decision" in item and "on_decision" in host:
                host["on_decision"](item["decision"])
            if "request" in item and "on_request" in host:
                host["on_request"](item["request"])
        except Exception:
            logging.getLogger("toolgate").exception("A listener failed.")


class ReportingChannel(Channel):
    def __init__(self, session: Handle, host: HostOptions) -> None:
        super().__init__(session, host)
        self._log = LogFile(host["log"]) if "log" in host else None
        self._in_order = threading.Lock()

    async def begin(self, options: Mapping[str, Any], protect: Sequence[str]) -> Any:
        if not self._log:
            return await super().begin(options, protect)
        # Sessions may share a log, where their ids keep their chains apart.
        return await super().begin({"id": uuid4().hex, **options}, [*protect, self._log.path])

    def start(self, fields: dict[str, object]) -> Driver | str:
        return super().start({**fields, "logs": self._log is not None, "listens": listens(self.host)})

    async def make(self, move: Callable[[], Driver | str]) -> Driver | str:
        news = []
        with self._in_order:
            if self._log:
                self._log.flush()
            progress = move()
            while isinstance(progress, Driver) and progress.step in ("log", "tell"):
                if self._log and progress.step == "log":
                    self._log.append(progress.detail)
                else:
                    news += progress.detail
                progress = progress.resume()
        # Listeners hear last, since they may use the session themselves.
        tell(self.host, news)
        return progress


class LogFile:
    """Takes each event of a session with its answer, before the answer is given. Only its owner can read it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self._unwritten = b""

    def append(self, line: str) -> None:
        self._unwritten = f"{line}\n".encode()
        self.flush()

    def flush(self) -> None:
        """The chain would break without a line whose write failed, so no event is handled until that is written."""
        if not self._unwritten:
            return
        try:
            with open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(self._unwritten)
        except OSError as error:
            raise ToolgateError("store", f"The audit log cannot be written: {error}.") from error
        self._unwritten = b""
