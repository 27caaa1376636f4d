"""A support agent with toolgate at each step. The model is a script, so this needs no key: `python agent.py`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolgate import DeniedError, Session, load_policy
from toolgate.protocol import Pending, Resolve

HERE = Path(__file__).parent

# The calls that the model makes, one in each turn.
SCRIPT: list[tuple[str, dict[str, Any]]] = [
    ("look_up", {"order": "A-7"}),
    ("refund", {"order": "A-7", "amount": 15}),
    ("refund", {"order": "A-8", "amount": 80}),
    ("refund", {"order": "A-9", "amount": 60}),
    ("read_file", {"path": ".env"}),
    *[("look_up", {"order": "B-1"})] * 10,
]


def look_up(order: str) -> str:
    return f"{order} has been delivered."


def refund(order: str, amount: float) -> str:
    return f"Refunded {amount} on {order}."


def read_file(path: str) -> str:
    return (HERE / path).read_text()


def approver(request: Pending) -> Resolve:
    """This stands in for a person, who lowers the amount. Pass `terminal_approver()` to answer for yourself."""
    print(f"  asked: {request['ask']['reason']}")
    return {"approve": True, "args": {**request["call"].get("args", {}), "amount": 50}}


def run_agent(session: Session) -> None:
    plain: list[Callable[..., str]] = [look_up, refund, read_file]
    tools = {tool.__name__: session.wrap(tool) for tool in plain}

    for name, args in SCRIPT:
        if session.send({"event": "turn", "input_tokens": 1000})["decision"] == "stop":
            return
        # A real agent asks its model here, and reports what that used.
        session.send({"event": "response", "usage": {"input_tokens": 1000, "output_tokens": 50}})

        print(name, args)
        try:
            print(f"  ran: {tools[name](**args)}")
        except DeniedError as denied:
            # `str(denied)` is what the model should read as the call's result.
            print(f"  {denied.decision['decision']}: {denied.decision['code']}")
            if denied.decision["decision"] == "stop":
                return


if __name__ == "__main__":
    with load_policy(HERE / "policy.yaml").session(workspace=HERE, approver=approver) as session:
        run_agent(session)
        print("Calls run:", session.send({"event": "exit"})["totals"]["calls"])
