"""Runs an agent as the child of another."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from .._errors import DeniedError, ToolgateError
from .._session import Session
from .._waiting import block_on
from ..protocol import CHILD_STOPPED, Budget, Decision


@dataclass(frozen=True)
class Subagent:
    """One of a session's agents. Give it to `gate` in place of the session. The root has no name."""

    session: Session
    agent: str | None = None


Scope = Session | Subagent


def agent_of(scope: Scope) -> Subagent:
    if not isinstance(scope, Session | Subagent):
        raise ToolgateError("bad_argument", f"A session or a sub-agent is needed here, not {scope!r}.")
    return scope if isinstance(scope, Subagent) else Subagent(scope)


class subagent:
    """A `with` or `async with` block for the life of a child, which spends its parent's budget.

    It raises `DeniedError` if the child may not start, or was stopped. Raised in a tool, that tells the parent's
    model why, and the parent goes on.
    """

    def __init__(
        self,
        parent: Scope,
        *,
        name: str = "agent",
        profile: str | dict[str, Any] | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._parent = agent_of(parent)
        self._child = Subagent(self._parent.session, f"{name}-{uuid4().hex[:8]}")
        self._limits = {"profile": profile, "budget": budget}

    def __enter__(self) -> Subagent:
        return block_on(self.__aenter__())

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        block_on(self.__aexit__(kind, error, traceback))

    async def __aenter__(self) -> Subagent:
        spawn = {"event": "spawn", "agent": self._parent.agent, "child": self._child.agent, **self._limits}
        decision = await self._child.session._channel.send(spawn)
        if decision["decision"] != "allow":
            raise DeniedError(decision)
        return self._child

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # The session is asked, since a framework may have turned the child's error into text.
        receipt = await self._child.session._channel.send({"event": "exit", "agent": self._child.agent})
        stop = stop_of(error) or {**receipt, "code": receipt.get("stop_reason")}
        if stop["code"] and isinstance(error, Exception | None):
            reason = CHILD_STOPPED.format(code=stop["code"], reason=stop.get("reason", "")).rstrip()
            denial = Decision(decision="deny", code=stop["code"], reason=reason)
            if "limit" in stop:
                denial["limit"] = stop["limit"]
            raise DeniedError(denial) from None


def stop_of(error: BaseException | None) -> Decision | None:
    """The stop that ended a run, however the framework has wrapped it. None for any other error."""
    errors = [error]
    for each in errors:  # It grows by the errors that each has wrapped, and those may form a circle.
        if isinstance(each, DeniedError):
            if each.decision["decision"] == "stop":
                return each.decision
        elif each is not None:
            errors += [it for it in (each.__cause__, *getattr(each, "exceptions", ())) if it not in errors]
    return None
