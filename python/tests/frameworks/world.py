"""What the scenarios share: a shop's policy and tools, a scripted model, and a conversation.

A driver is a module `drivers/FRAMEWORK_driver.py` that runs these on one framework and its own mock model. It has:

- `adapter`: the module under `toolgate.adapters`.
- `tools_of(tools)`: the list of the framework's tools for a mapping of names to `Tool`, in the same order.
  A tool reports an `OSError` to the model by the framework's own means, and lets any other error through.
- `with_context(context)`: the keyword arguments that give `answer_queued` this context.
- `async converse(run)`: makes a fresh agent behind a fresh gate, takes it through the `Run`, and gives the `End`.
  It keeps nothing between runs, and lets any error of the run through.
- `LEFT_OUT`, if the framework lacks a feature: the reason for each test's name that is to be skipped.

A history, in `End` or for `Run.respond`, is a list of entries, and leaves out any system prompt:

- `{"role": "user" or "assistant", "text": ...}`
- `{"call": ID, "tool": NAME}`
- `{"result": ID, "text": ...}`

The mock model is named `mock`.
"""

import importlib
import inspect
import json
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pydantic
import pytest

from toolgate import ToolgateError, load_policy
from toolgate.adapters import stop_of

SHOP = {
    "tools": {
        "lookup": {"risk": "low"},
        "refund": {"risk": "high"},
        "wipe": {"risk": "low"},
        "crash": {"risk": "low"},
        "delegate": {"risk": "low"},
    },
    "ask": [{"match": "tool(refund)", "when": {"amount": {"gt": 100}}, "approver": "manager"}],
    "deny": [{"match": "tool(wipe)", "reason": "Nothing is ever wiped."}],
}

# The shop, with a cap on refunds that the gate learns only through the fact `left`.
CAPPED = {
    **SHOP,
    "deny": [{"match": "tool(refund)", "when": {"amount": {"gt": "$facts.left"}}, "reason": "Too much."}],
}


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    args: dict = field(default_factory=dict)


def lookup(id, order="order-7"):
    return Call(id, "lookup", {"order": order})


def refund(id, amount=20, order="order-7"):
    return Call(id, "refund", {"order": order, "amount": amount})


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    input_tokens: int = 10
    """With those that were cached."""
    output_tokens: int = 5
    cached_tokens: int = 0


Respond = Callable[[list[dict], list[str]], Reply]
"""Gives the model's reply to a history and the names of the tools that are offered."""


@dataclass(frozen=True)
class Child:
    """A sub-agent, for a framework that has its own way to make an agent a tool."""

    tools: dict[str, "Tool"]
    respond: Respond
    options: dict
    """The keyword arguments of `subagent`."""


@dataclass
class Tool:
    fields: dict[str, Any]
    """The type of each argument. All are required."""
    run: Callable[[dict, Any], Any]
    """Takes the arguments and the run's context, and may be async. A driver goes through `call`."""
    child: Child | None = None
    """If the driver uses this, it does not run the tool."""
    may_do_nothing: bool = False
    """It may raise `NothingDoneError`, for a framework that needs to be told."""

    @property
    def schema(self) -> type[pydantic.BaseModel]:
        return _schema_of(tuple(self.fields.items()))

    async def call(self, args, context):
        output = self.run(args, context)
        return await output if inspect.isawaitable(output) else output


@dataclass(frozen=True)
class Run:
    """One run of an agent. It has either `say` or `answers`."""

    scope: Any
    respond: Respond
    tools: dict[str, Tool]
    options: dict | None
    """The `tools` of `gate`."""
    stream: bool
    context: Any
    """What the tools get."""
    news: dict | None
    """The keyword arguments of `outcome_messages`, if what the user says is to come after those messages."""
    state: str | None
    """That of an earlier `End`, to go on from."""
    say: str | None = None
    answers: dict | None = None
    """By the id of each paused call: True, or the reason for a no."""


@dataclass(frozen=True)
class End:
    text: str
    """The last reply, unless the run paused."""
    paused: list[str]
    """The ids of the calls that wait for the user."""
    history: list[dict]
    state: str
    """All that another process needs to go on. A scenario may swap an argument or token for one of its length."""
    status_of: Callable[[str], dict | None]
    """Finds a call's status, by its id, in the framework's own output."""


def shop_tools(ran):
    """Tools that note each run in `ran`."""

    def noted(text):
        ran.append(text)
        return text

    def crash(args, context):
        raise OSError("The disk is full.")

    return {
        "lookup": Tool({"order": str}, lambda args, _: noted(f"found {args['order']}")),
        "refund": Tool(
            {"order": str, "amount": pydantic.StrictInt},
            lambda args, _: noted(f"refunded {args['amount']} on {args['order']}"),
        ),
        "wipe": Tool({}, lambda *_: noted("wiped")),
        "crash": Tool({}, crash),
    }


@dataclass(frozen=True)
class Request:
    """One that the model got."""

    input: list[dict]
    tools: list[str]


def scripted(replies, seen=None) -> Respond:
    """A model that gives each reply in turn: a text, a list of calls, or a `Reply`."""
    left = list(replies)

    def respond(input, tools):
        assert_answered(input)
        assert "toolgate_" not in json.dumps([input, tools])
        if seen is not None:
            seen.append(Request(input, tools))
        assert left, "The model was called more often than its script allows."
        reply = left.pop(0)
        return Reply(reply) if isinstance(reply, str) else Reply(calls=reply) if isinstance(reply, list) else reply

    return respond


def assert_answered(entries):
    results, calls = (sorted(entry[key] for entry in entries if key in entry) for key in ("result", "call"))
    assert results == calls


class Conversation:
    """It checks after every run that no call was left without a result. Its attributes are those of `Run`."""

    def __init__(self, driver, scope=None, *, stream=False, options=None, context=None):
        self.driver, self.scope, self.stream, self.options, self.context = driver, scope, stream, options, context
        self.ran: list[str] = []
        self.seen: list[Request] = []
        self.tools = shop_tools(self.ran)
        self.news = self.state = None
        self._is_paused = False

    @property
    def toolset(self):
        return self.driver.tools_of(self.tools)

    async def say(self, text, *replies) -> End:
        return await self._run(replies, state=self.state, say=text)

    async def answer(self, state, answers, *replies) -> End:
        """Answers the calls that `state` paused."""
        return await self._run(replies, state=state, answers=answers)

    async def answer_queued(self, request, *, session=None, options=None, **fields):
        """Approves, as a manager, a request or the ask that has its token, unless `fields` say otherwise."""
        answer = {"request": request["request"], "approve": True, "role": "manager", **fields}
        return await self.driver.adapter.answer_queued(session or self.scope, self.toolset, answer, **(options or {}))

    def told(self, id):
        """What the model last read as a call's result."""
        return [entry["text"] for entry in self.seen[-1].input if entry.get("result") == id][-1]

    async def _run(self, replies, **input):
        respond = scripted(replies, self.seen)
        run = Run(self.scope, respond, self.tools, self.options, self.stream, self.context, self.news, **input)
        end = await self.driver.converse(run)
        # A call that the user talked past is answered only in what the model reads.
        if not end.paused and not (run.say and self._is_paused):
            assert_answered(end.history)
        self._is_paused, self.state = bool(end.paused), end.state
        return end


async def stopped(run):
    """The stop that a run has to end with."""
    try:
        await run
    except Exception as error:
        if stop := stop_of(error):
            return stop
        raise
    raise AssertionError("The run was not stopped.")


@contextmanager
def refused(code, match=None):
    """The block has to raise a `ToolgateError` with this code."""
    with pytest.raises(ToolgateError, match=match) as caught:
        yield
    assert caught.value.code == code


def load_driver(name):
    return importlib.import_module(f"frameworks.drivers.{name}")


def policy_of(profile):
    return _policy_of(json.dumps(profile))


def pending(session):
    return session.status()["pending"]


def totals(session):
    return session.status()["agents"][0]["totals"]


@cache
def _policy_of(text):
    return load_policy(text)


@cache
def _schema_of(fields):
    return pydantic.create_model("Arguments", **{name: (kind, ...) for name, kind in fields})
