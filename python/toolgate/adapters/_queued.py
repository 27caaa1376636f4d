"""Calls that need a role. The conversation goes on without them, and the server runs them later."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, NoReturn, cast

from .._errors import ToolgateError
from .._session import Session
from ..options import Args
from ..protocol import ALIAS_FACT, CONTEXT_FACT, Call, CallDescription, Decision, Pending, Resolve
from ..stores._channel import turn_of_approved_call
from ._calls import ModelCall, Outcome, Parse, ToolOptions, ToolsOptions, parse_edit
from ._memory import memory_of
from ._options import OptionsByTool
from ._running import ModelCallRun, Read, nobody
from ._subagent import Subagent

# A `resolve` with empty facts would leave the stored ones in force.
NO_FACTS = {"toolgate.none": True}


@dataclass(frozen=True)
class Runner:
    """A framework's tool, ready for one call."""

    parse: Parse
    run: Callable[[Args], Any]
    read: Read | None = None


@dataclass(frozen=True)
class QueuedTools:
    """The tools that an answer was given, in their framework's terms."""

    names: Collection[str]
    runner: Callable[[Call, object], Runner]
    """Makes one for a call of one of `names`, and the context that the tool is to get."""
    context: object
    """The context that the caller gave, if any."""
    context_option: str
    """The name of the argument that gives one."""


async def run_queued(session: Session, answer: Resolve, tools: QueuedTools, options: ToolsOptions | None) -> Outcome:
    """Answers a request, and runs its call if that approves it. A faulty answer leaves the request waiting."""
    by_tool = OptionsByTool(options)
    by_tool.check_against(tools.names)
    request = answer["request"]
    pending = await _waiting(session, request)
    if not pending:
        # The session knows what became of it. It denies one that has expired, and raises for any other.
        late = {key: value for key, value in answer.items() if key in ("request", "by", "role")}
        return Outcome("denied", await _resolve(session, {**late, "approve": False}))
    stored = StoredCall(session, pending, tools, by_tool)
    if not answer["approve"]:
        return Outcome("denied", await _resolve(session, {**answer}))

    if (edit := answer.get("args")) is not None:
        edit = await parse_edit(replace(stored.made, parse=stored.runner.parse), edit)
    async with stored.fresh_facts(edit, answer.get("facts")) as facts:
        decision = await _resolve(session, {**answer, "args": edit, "facts": facts or NO_FACTS})
        if decision["decision"] != "allow":
            return Outcome("pending" if decision["decision"] == "ask" else "denied", decision)
        return await stored.run(facts, decision.get("args"))


async def run_approved(
    session: Session, approved: Pending, tools: QueuedTools, options: ToolsOptions | None
) -> Outcome:
    """Runs a call that was approved and that nobody has claimed."""
    by_tool = OptionsByTool(options)
    by_tool.check_against(tools.names)
    # Claiming a call that still waits would put its ask to nobody, and so refuse it.
    if await _waiting(session, approved["request"]):
        raise ToolgateError("bad_argument", "That request has not been approved. Use `answer_queued`.")
    stored = StoredCall(session, approved, tools, by_tool)
    async with stored.fresh_facts(None, None) as facts:
        return await stored.run(facts, None)


async def _waiting(session: Session, request: str) -> Pending | None:
    status = await session._channel.perform(task="status")
    return next((pending for pending in status["pending"] if pending["request"] == request), None)


async def _resolve(session: Session, answer: Args) -> Decision:
    decision: Decision = await session._channel.send({**answer, "event": "resolve"})
    kept = memory_of(session).kept
    if (entry := kept.pop(answer["request"], None)) and "request" in decision:
        kept[decision["request"]] = entry
    return decision


class StoredCall:
    """A call that a session has stored, with the tool that is to run it."""

    def __init__(self, session: Session, pending: Pending, tools: QueuedTools, by_tool: OptionsByTool) -> None:
        call, kept = pending["call"], memory_of(session).kept.get(pending["request"])
        tool, facts = call["tool"], call.get("facts", {})
        if tool not in tools.names:
            raise ToolgateError("bad_argument", f"`{tool}` is not among the tools that were given.")
        context = kept.context if kept and tools.context is None else tools.context
        if context is None and facts.get(CONTEXT_FACT):
            context = MissingContext(tool, tools.context_option)
        self.scope = Subagent(session, pending["agent"])
        self.runner = tools.runner(call, context)
        self.made = ModelCall(
            call["id"], tool, call.get("args", {}), facts.get(ALIAS_FACT), context=facts.get(CONTEXT_FACT)
        )
        # Its links and globs are looked up again.
        described = CallDescription.__annotations__.keys() - {"links", "globs"}
        stored = cast(ToolOptions, {key: value for key, value in call.items() if key in described})
        self._settings: ToolOptions = {**stored, **(kept.options if kept else ToolOptions()), **by_tool.of(tool)}

    @asynccontextmanager
    async def fresh_facts(self, edit: Args | None, given: Args | None) -> AsyncIterator[Args]:
        """The facts as they are now. If they are looked up, the block holds a turn."""
        # A function is the freshest source, and then what came with this very answer.
        if given is not None and not callable(self._settings.get("facts")):
            self._settings["facts"] = given
        made, options = replace(self.made, args=self.made.args if edit is None else edit), self._options()
        channel = self.scope.session._channel
        event = {"event": "call", "agent": self.scope.agent, **options.describe(made), "facts": made.own_facts()}
        if "facts" not in self._settings and await channel.perform(task="reads_facts", event=event):
            raise ToolgateError(
                "bad_argument",
                f"The policy judges `{made.tool}` by facts, and there are no current ones. Give `answer_queued` or "
                f'`finish_queued` the options that `gate` had: `{{"{made.tool}": {{"facts": ...}}}}`. '
                "The request is still pending.",
            )
        async with turn_of_approved_call(channel, made.tool) if options.looks_up_facts(made.tool) else nullcontext():
            yield await options.facts_now(made, made.args)

    async def run(self, facts: Args, edit: Args | None) -> Outcome:
        """Claims it and runs it. Another worker may have done so, and then not even a grant runs it again."""
        self._settings["facts"] = facts
        made = self.made if edit is None else replace(self.made, args=edit)
        # What comes up between an approval and the call's start is not for the approver of the chat.
        run = ModelCallRun(self.scope, made, self._options(), nobody, self.runner.read)
        return await run.finish(self.runner.run, "run_if_approved")

    def _options(self) -> OptionsByTool:
        return OptionsByTool({self.made.tool: self._settings})


class MissingContext:
    """Stands in for a context that was not brought. A tool that reads none runs, and no other takes it for empty."""

    def __init__(self, tool: str, option: str) -> None:
        self.__message = (
            f"`{tool}` reads the context of its run, which is not stored with its request. Give it to "
            f"`answer_queued` as `{option}`. The tool had started, so see what it did before you try again."
        )

    def __refuse(self, *_: object) -> NoReturn:
        raise ToolgateError("bad_argument", self.__message)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Frameworks look for such names in any value that passes through them.
            raise AttributeError(name)
        self.__refuse()

    def __bool__(self) -> bool:
        return True  # There was one. Frameworks ask this of any context, and a tool that asks goes on to read it.

    __getitem__ = __contains__ = __iter__ = __len__ = __str__ = __refuse
