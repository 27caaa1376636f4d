"""Asking a person at a terminal. The core words each question, and says what a typed line means."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from ._module import current
from .options import Approver, Args
from .protocol import Pending, Resolve, Risk

_prompting = threading.Lock()


def terminal_approver(by: str | None = None, role: str | None = None) -> Approver:
    """Asks a person, who can approve once or for the session, edit or refuse. With no terminal it denies at once."""

    def approver(request: Pending) -> Resolve:
        if not (sys.stdin and sys.stdin.isatty()):
            return {"approve": False, "no_approver": True}
        ask, call = request["ask"], request["call"]
        tool = f"{call['server']}/{call['tool']}" if "server" in call else call["tool"]
        text = current().request("prompt", tool=tool, args=call["args"], risk=ask.get("risk", "high"), ask=ask)
        with _prompting, suppress(EOFError):
            while "again" in (typed := current().request("typed", line=input(text), can_remember="remember" in ask)):
                text = typed["again"]
            return cast(Resolve, {"by": by, "role": role, **typed["resolve"]})
        return {"approve": False, "reason": "Nobody answered."}

    return approver


class ApprovalGate:
    """The approval gate alone, with no policy or session. Where it must ask, it calls `callback`, or else prompts."""

    def __init__(self, callback: Callable[[str, Args, Risk], bool] | None = None, **settings: Any) -> None:
        self._callback, self._settings = callback, settings
        self.last_decision: Args | None = None

    def approved(
        self, tool: str, args: Args | None = None, risk: Risk = "low", requires_approval: bool = False
    ) -> bool:
        call = {"tool": tool, "risk": risk, "requires_approval": requires_approval}
        answer = current().request("gate", settings=self._settings, **call)
        approved, code = bool(answer["decision"] == "allow"), answer["code"]
        if answer["decision"] == "ask":
            with suppress(Exception):
                approved = (self._callback or _confirm)(tool, args or {}, risk) is True
            code = "approved" if approved else "refused"
        self.last_decision = {"tool": tool, "approved": approved, "code": code}
        return approved


def _confirm(tool: str, args: Args, risk: Risk) -> object:
    question = current().request("prompt", tool=tool, args=args, risk=risk)
    with _prompting:
        return current().request("confirms", line=input(question))
