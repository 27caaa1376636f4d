"""Reports what the gate does: to listeners, and to the log file of a session that is in no store."""

import logging
import os
from typing import Any

from ._errors import ToolgateError
from ._waiting import with_blocking
from .options import HostOptions


def tell(host: HostOptions, news: list[dict[str, Any]]) -> None:
    """What a listener hears of has happened, so its failure must not keep the answer from the caller."""
    listeners = {"decision": host.get("on_decision"), "request": host.get("on_request")}
    for item in news:
        [(kind, content)] = item.items()
        try:
            if listener := listeners.get(kind):
                with_blocking(False, listener, content)
        except Exception:
            logging.getLogger("toolgate").exception("A listener failed.")


class LogFile:
    """Takes each event of a session with its answer, before the answer is given. Only its owner can read it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self._unwritten = os.path.abspath(path), ""

    def append(self, text: str) -> None:
        """The chain would break without a line whose write failed, so that is written first."""
        self._unwritten += text
        if self._unwritten:
            try:
                with open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(self._unwritten.encode())
            except OSError as error:
                raise ToolgateError("store", f"The audit log cannot be written: {error}.") from error
            self._unwritten = ""
