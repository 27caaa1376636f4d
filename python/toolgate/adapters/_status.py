"""What a chat client may know of a call that has not run. A rule's reason is no part of it."""

from typing import Literal, TypedDict

from typing_extensions import NotRequired

from .._session import Session
from ..protocol import CANNOT, Code, Decision
from ._memory import memory_of, put_latest

MAX_CALLS = 1024  # A session may live long, and only its latest calls are still being shown.


class CallStatus(TypedDict):
    """Why a call has not run. `queued` waits for an approver with a role, and `paused` for the user."""

    status: Literal["queued", "paused", "denied"]
    code: Code
    user_message: str
    request: NotRequired[str]


def call_status(session: Session, id: str) -> CallStatus | None:
    """Why the gate has not let the call with this id run. Ask the session object that the run had."""
    return memory_of(session).statuses.get(id)


def status_of(decision: Decision) -> CallStatus:
    status = CallStatus(status="denied", code=decision["code"], user_message=decision.get("user_message", CANNOT))
    if decision["decision"] == "ask":
        status["status"] = "queued" if "role" in decision else "paused"
        status["request"] = decision["request"]
    return status


def note_status(session: Session, id: str, status: CallStatus | None) -> None:
    """Providers reuse ids, so a call that runs has to be noted too, with no status."""
    statuses = memory_of(session).statuses
    statuses.pop(id, None)
    if status:
        put_latest(statuses, id, status, MAX_CALLS)
