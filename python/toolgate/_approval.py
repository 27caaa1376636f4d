"""Asking a person at a terminal. The core words each question, and says what a typed line means."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from select import select
from typing import Any, cast

from ._module import current
from .options import Approver, Args
from .protocol import Pending, Resolve, Risk

_prompting = threading.Lock()
_has_expired = threading.Event()


def terminal_approver(*, by: str | None = None, role: str | None = None) -> Approver:
    """Asks a person, who can approve once or for the session, edit or refuse. With no terminal it denies at once."""

    def approver(request: Pending) -> Resolve:
        if not (sys.stdin and sys.stdin.isatty()):
            return {"approve": False, "no_approver": True}
        ask, call = request["ask"], request["call"]
        deadline = time.monotonic() + (ask["expires_at"] - request["at"]) / 1000 if "expires_at" in ask else None
        tool = f"{call['server']}/{call['tool']}" if "server" in call else call["tool"]
        text = current().request("prompt", tool=tool, args=call.get("args", {}), risk=ask.get("risk", "high"), ask=ask)
        with _prompting, suppress(EOFError):
            while text:
                typed = current().request("typed", line=_input_by(deadline, text), can_remember="remember" in ask)
                text = typed.get("again")
            return cast(Resolve, {"by": by, "role": role, **typed["resolve"]})
        return {"approve": False, "reason": "Nobody answered."}

    return approver


def _input_by(deadline: float | None, question: str) -> str:
    if sys.platform == "win32":
        return input(question)
    import termios

    if _has_expired.is_set():  # A late answer to the last question must not answer this one.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        _has_expired.clear()
    print(question, end="", flush=True)
    if not select([sys.stdin], [], [], deadline and max(deadline - time.monotonic(), 0))[0]:
        _has_expired.set()
        print("\nThe request has expired.", flush=True)
        raise EOFError
    return input()


class ApprovalGate:
    """The approval gate alone, with no policy or session. Where it must ask, it calls `callback`, or else prompts."""

    def __init__(self, callback: Callable[[str, Args, Risk], bool] | None = None, **settings: Any) -> None:
        self._callback, self._settings = callback or _confirm, settings
        self.last_decision: Args | None = None

    def approved(
        self, tool: str, args: Args | None = None, risk: Risk = "low", requires_approval: bool = False
    ) -> bool:
        call = {"tool": tool, "risk": risk, "requires_approval": requires_approval}
        answer = current().request("gate", settings=self._settings, **call)
        approved, code = bool(answer["decision"] == "allow"), answer["code"]
        if answer["decision"] == "ask":
            with suppress(Exception):
                approved = self._callback(tool, args or {}, risk) is True
            code = "approved" if approved else "refused"
        self.last_decision = {"tool": tool, "approved": approved, "code": code}
        return approved


def _confirm(tool: str, args: Args, risk: Risk) -> object:
    question = current().request("prompt", tool=tool, args=args, risk=risk)
    with _prompting:
        return current().request("confirms", line=input(question))
