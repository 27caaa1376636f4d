"""One agent's turns and calls, in the steps that every framework has. The adapters only translate."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from .._errors import DeniedError, ToolgateError
from .._module import current
from ..options import Args
from ..protocol import (
    ASKS_NOW,
    CHARS_PER_TOKEN,
    EXPLAIN,
    MAX_PENDING_REQUESTS,
    NOT_RUN,
    QUEUED,
    QUEUED_BEFORE,
    QUEUED_MARK,
    Code,
    Decision,
    Resolve,
    Usage,
)
from ._calls import ModelCall, Outcome, ToolsOptions
from ._history import chars_of
from ._memory import Kept, memory_of, put_latest
from ._options import OptionsByTool
from ._running import Answer, ModelCallRun, Read
from ._status import CallStatus, note_status, status_of
from ._subagent import Scope, agent_of


@dataclass(frozen=True)
class Run:
    """The framework is to start the call, with `args` if an approver has edited them."""

    args: Args | None = None


@dataclass(frozen=True)
class Refuse:
    """The call's result is `text`, which is for the model. `status` is for a chat client."""

    text: str
    status: CallStatus


@dataclass(frozen=True)
class Pause:
    """The framework is to put this ask to its user, and bring the answer to `resume`."""

    ask: Decision


@dataclass(frozen=True)
class Turn:
    """How a model request has to change."""

    explains: bool
    """The model owes an explanation, so it gets no tools, and its reply does not end the run."""
    hidden: list[str]
    note: str
    """If there is one, it is to be added as a last message, for this request alone."""
    input_chars: int


class Gate:
    def __init__(self, scope: Scope, tools: ToolsOptions | None = None) -> None:
        self.scope = agent_of(scope)
        self.session, self.agent = self.scope.session, self.scope.agent
        self.options = OptionsByTool(tools)
        self._channel = self.session._channel
        # The calls that were judged fit to run and have not started.
        self._admitted: dict[str, ModelCall] = {}
        # The ids of the calls that came back from a pause, and so may run only on their approval.
        self._resumed: set[str] = set()
        self._warnings: list[str] = []
        self._has_queued = False
        self._reminder: str | None = None
        self._stop: Decision | None = None

    async def turn(
        self, input: object, *, from_user: bool, answered: Collection[str], dropped: Collection[str] = ()
    ) -> Turn:
        """Comes before a model request, and raises `DeniedError` when the agent has to stop.

        `input` is all that the model will read, `from_user` says that it ends in something that a person said, and
        `answered` has the ids of the calls that have a result in it. `dropped` has those of calls that were let
        through, perhaps by another process, and that the framework will not start if it has not.
        """
        unstarted = [id for id in self._admitted.copy() if from_user or id in answered]
        for id in {*unstarted, *dropped}:
            await self.drop(id)
        # A stopped call is first given its result, so that the history stays one that a model accepts.
        stop, self._stop = self._stop, None
        if stop and not from_user:
            raise DeniedError({**stop, "result": stop["reason"]})

        input_chars = chars_of(input)
        if self.agent:
            decision: Decision = await self._send("turn", input_chars=input_chars)
        else:
            # A history may come from a client, with an id that the module cannot read.
            ids = [] if from_user else [id.encode(errors="replace").decode() for id in answered]
            fields = {"task": "begin_turn", "from_user": from_user, "answered": ids}
            begun = await self._channel.send({"event": "turn", "input_chars": input_chars}, **fields)
            decision, self._has_queued = begun.get("turn", begun), begun.get("has_queued", False)
        if decision["decision"] != "allow":
            raise DeniedError({**decision, "decision": "stop"})

        explains = decision.get("tools") == "none"
        notes = [*self._warnings, decision.get("warning"), (self._reminder or EXPLAIN) if explains else None]
        self._warnings = []
        return Turn(explains, decision.get("hidden", []), "\n\n".join(dict.fromkeys(filter(None, notes))), input_chars)

    def offers(self, turn: Turn, tool: str, alias: str | None = None) -> bool:
        if turn.explains or not turn.hidden:
            return not turn.explains
        names, server = [tool, alias] if alias else [tool], self.options.of(tool).get("server")
        return not current().request("adapter", withheld={"patterns": turn.hidden, "server": server, "names": names})

    async def charge(self, turn: Turn, model: str | None, usage: Usage, text: str = "", calls: object = None) -> None:
        """Reports a reply before any of its `calls` is judged. Not every provider tells its usage."""
        if not (usage.get("input_tokens") or usage.get("output_tokens")):
            usage = _usage_by_size(turn, chars_of([text, calls]))
        await self._send("response", text=text, model=model, usage=usage)

    async def cut_short(self, turn: Turn, model: str | None, output_chars: int = 0) -> None:
        """Charges a reply whose usage will never come. It cannot fail, since what cut it short is the error to tell."""
        with suppress(ToolgateError):
            await self._send("response", model=model, usage=_usage_by_size(turn, output_chars))

    async def drop(self, id: str) -> None:
        """Ends a call that was let through and will not start, so that it gives back what it took of limits."""
        self._admitted.pop(id, None)
        with suppress(ToolgateError):  # It has ended already.
            await self._send("result", id=id, cancelled=True)

    async def judge(self, call: ModelCall) -> Run | Refuse | Pause:
        """Decides a call that the model has just made."""
        self._resumed.discard(call.id)
        ruling = await self._judge(call)
        self._note(call, status_of(ruling.ask) if isinstance(ruling, Pause) else getattr(ruling, "status", None))
        return ruling

    async def resume(self, call: ModelCall, request: str | None, answer: Resolve) -> Run | Refuse:
        """Takes the answer that a framework brings back for a call that it paused with `request`."""
        self._resumed.add(call.id)
        facts = call.own_facts()
        if answer["approve"]:
            facts = await self.options.facts_now(call, answer.get("args", call.args))
        # The person who is chatting has no role, whatever their client says.
        resolve = {key: value for key, value in answer.items() if key in ("approve", "args", "remember", "reason")}
        resolve |= {"event": "resolve", "request": request, "facts": facts}
        decision = await self._channel.send(self._event_of(call, facts), task="redeem", answer=resolve)

        if decision["decision"] != "ask":
            verdict = self._verdict(call, decision)
        elif "role" in decision:
            verdict = await self._queue(replace(call, args=decision.get("args", call.args)), decision)
        else:
            verdict = _own_refusal("no_approver", ASKS_NOW)  # The next turn closes its request.
        self._note(call, getattr(verdict, "status", None))
        return verdict

    async def run(
        self, call: ModelCall, tool: Callable[[Args], Any], read: Read | None = None, answer: Answer | None = None
    ) -> Outcome:
        """Judges a call once more, claims it, runs it and reports its result. A denial's `result` is for the model."""
        judged = self._admitted.pop(call.id, call)
        is_flagged = call.requires_approval or judged.requires_approval
        call = replace(call, requires_approval=is_flagged, context=judged.context)
        outcome = await self._run(call, tool, self.options, read, answer)
        if outcome.status != "denied":
            return outcome
        self._note(call, status_of(outcome.decision))
        is_late = outcome.decision["code"] == "no_approver" and not self.agent
        result = NOT_RUN.format(reason=ASKS_NOW) if is_late else _text_of(outcome.decision)
        return replace(outcome, decision={**outcome.decision, "result": result})

    async def run_as_low_risk(
        self, call: ModelCall, work: Callable[[Args], Any], answer: Answer | None = None
    ) -> Outcome:
        """Runs a call that the framework cannot pause, and that by itself only hands off or ends the run."""
        harmless: ToolsOptions = {call.tool: {"risk": "low", "is_write": False, **self.options.of(call.tool)}}
        return await self._run(call, work, OptionsByTool(harmless), lambda _: (None, False), answer)

    async def _judge(self, call: ModelCall) -> Run | Refuse | Pause:
        event = self._event_of(call, await self.options.facts_now(call, call.args))
        try:
            decision: Decision = await self._channel.send(event)
        except ToolgateError as error:
            # Arguments that JSON cannot hold are the model's mistake, and no reason to end its run.
            return _own_refusal("gate_error", str(error))
        is_ask = decision["decision"] == "ask"
        if not is_ask and decision["decision"] != "allow":
            return self._verdict(call, decision)
        # A sub-agent lives inside its parent's call, so it can neither pause nor leave a request behind.
        if is_ask and self.agent:
            return self._admit(call)
        if is_ask and "role" in decision:
            return await self._queue(call, decision)
        # Facts or marks may have changed, so that this needs no role though the same call still waits for one.
        if self._has_queued and (repeat := await self._withdraw_repeat(call)):
            return repeat
        if not is_ask:
            return self._verdict(call, decision)
        if self._channel.host.get("approver"):
            return self._admit(call)
        self._keep(call, decision)
        return Pause(decision)

    async def _run(
        self,
        call: ModelCall,
        tool: Callable[[Args], Any],
        options: OptionsByTool,
        read: Read | None,
        answer: Answer | None,
    ) -> Outcome:
        run = ModelCallRun(self.scope, call, options, answer, read)
        outcome = await run.finish(tool, "run_if_approved" if call.id in self._resumed else "run")
        self._hear(outcome.decision)
        if outcome.status != "denied":
            self._reminder = run.reminder
        return outcome

    async def _queue(self, call: ModelCall, ask: Decision) -> Refuse:
        """Leaves a call for an approver with a role, unless the same call waits for one already."""
        if repeat := await self._withdraw_repeat(call):
            return repeat
        self._keep(call, ask)
        return Refuse(_queued(ask), status_of(ask))

    async def _withdraw_repeat(self, call: ModelCall) -> Refuse | None:
        earlier = await self._channel.send(self._event_of(call, call.own_facts()), task="withdraw_repeat")
        if earlier.get("decision") != "ask":
            return None
        return Refuse(f"{QUEUED_BEFORE} {_queued(earlier)}", status_of(earlier))

    def _keep(self, call: ModelCall, ask: Decision) -> None:
        options = self.options.of(call.tool).copy()
        if not self.options.looks_up_facts(call.tool):
            options.pop("facts", None)  # Facts that were given as a value will be as old as the stored ones.
        put_latest(memory_of(self.session).kept, ask["request"], Kept(options, call.context), MAX_PENDING_REQUESTS)

    def _verdict(self, call: ModelCall, decision: Decision) -> Run | Refuse:
        self._hear(decision)
        if decision["decision"] == "allow":
            return self._admit(call, decision.get("args"))
        return Refuse(_text_of(decision), status_of(decision))

    def _admit(self, call: ModelCall, edited: Args | None = None) -> Run:
        self._admitted[call.id] = call
        return Run(edited)

    def _hear(self, decision: Decision) -> None:
        if "warning" in decision:
            self._warnings.append(decision["warning"])
        if decision["decision"] == "stop":
            self._stop = self._stop or decision

    def _note(self, call: ModelCall, status: CallStatus | None) -> None:
        """A sub-agent's calls are in no chat, and their ids may be the same as the root's."""
        if not self.agent:
            note_status(self.session, call.id, status)

    def _event_of(self, call: ModelCall, facts: Args) -> Args:
        return {"event": "call", "agent": self.agent, **self.options.describe(call), "facts": facts}

    async def _send(self, kind: str, **fields: object) -> Any:
        return await self._channel.send({"event": kind, "agent": self.agent, **fields})


def model_to_price(asked: str | None, answered: str | None) -> str | None:
    """The name that a policy's prices go by, for a reply that may be from a snapshot, or from a fallback."""
    name: str | None = current().request("adapter", priced={"asked": asked, "answered": answered})
    return name


def _usage_by_size(turn: Turn, output_chars: int) -> Usage:
    input_tokens, output_tokens = (math.ceil(chars / CHARS_PER_TOKEN) for chars in (turn.input_chars, output_chars))
    return {"input_tokens": input_tokens, "output_tokens": output_tokens}


def _text_of(denial: Decision) -> str:
    return denial.get("result") or NOT_RUN.format(reason=denial["reason"])


def _queued(ask: Decision) -> str:
    return f"{QUEUED.format(role=ask['role'], reason=ask['reason'])} {QUEUED_MARK.format(request=ask['request'])}"


def _own_refusal(code: Code, reason: str) -> Refuse:
    """One that the adapter makes, with no decision of the gate's."""
    return Refuse(NOT_RUN.format(reason=reason), status_of({"decision": "deny", "code": code, "reason": reason}))
