"""Claims and runs a call that a model made."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .._errors import DeniedError, ToolgateError
from .._run import ENDINGS, CallRun
from ..options import Args
from ..protocol import LACKS_ROLE, NOT_RUN, Decision, Question, Resolve
from ._calls import ModelCall, Outcome, parse_edit
from ._options import OptionsByTool
from ._subagent import Subagent

Answer = Callable[[Decision], Resolve | None]
"""May answer an ask in the approver's place."""

Read = Callable[[Any], tuple[object, bool]]
"""Finds, in what a framework returns, the tool's own output and whether it failed."""


def nobody(ask: Decision) -> Resolve:
    return {"approve": False, "no_approver": True}


class ModelCallRun(CallRun):
    """If its facts are looked up, it holds a turn from then until its result, but not while a person thinks."""

    def __init__(
        self,
        scope: Subagent,
        made: ModelCall,
        options: OptionsByTool,
        answer: Answer | None = None,
        read: Read | None = None,
    ) -> None:
        super().__init__(scope.session._channel, {**options.describe(made), "agent": scope.agent})
        self._made, self._options, self._answer, self._read = made, options, answer, read
        self.facts = options.of(made.tool).get("facts")
        self.reminder: str | None = None

    async def finish(self, tool: Callable[[Args], Any], task: str) -> Outcome:
        async with self.turn:
            try:
                allow = await self.admit(task)
            except DeniedError as denied:
                return Outcome("denied", denied.decision)
            except ToolgateError as error:
                if error.code != "role_required":
                    raise
                result = NOT_RUN.format(reason=LACKS_ROLE)
                return Outcome(
                    "denied", {"decision": "deny", "code": "refused", "reason": str(error), "result": result}
                )
            try:
                return Outcome("done", allow, await self.run(tool))
            except Exception as error:
                return Outcome("failed", allow, error=error)

    async def admit(self, task: str) -> Decision:
        try:
            return await super().admit(task)
        except DeniedError:
            raise
        except ENDINGS:
            # Since it was judged, it has held its share of limits. An approved one stays, and may be tried again.
            if task == "run":
                await self.settle("result", cancelled=True)
            raise

    async def look_up_facts(self, args: Args) -> None:
        await self.take_turn()
        self.call["facts"] = await self._options.facts_now(self._made, args)

    async def answer(self, question: Question) -> Resolve | None:
        answer = self._answer(question["ask"]) if self._answer else None
        answer = answer or await super().answer(question)
        if not answer or "args" not in answer:
            return answer
        answer = answer.copy()
        edit = answer.pop("args")
        if edit is None or not answer.get("approve"):
            return answer
        try:
            return {**answer, "args": await parse_edit(self._made, edit)}
        except ToolgateError as error:
            # An approver that is a function would give the same answer again, so its bad edit is a refusal.
            return {**answer, "approve": False, "reason": str(error)}

    async def settle(self, kind: str, **fields: object) -> Any:
        if "output" in fields:
            fields = self._ending(fields["output"])
        receipt = await super().settle(kind, **fields)
        self.reminder = receipt and receipt.get("reminder")
        return receipt

    def _ending(self, result: object) -> Args:
        """The session hears of a failure, and the model still gets the tool's own words."""
        failed = self._options.of(self._made.tool).get("failed")
        with suppress(Exception):  # The tool has run, and an output that cannot be read proves nothing.
            output, has_failed = self._read(result) if self._read else (result, False)
            if not (has_failed or (failed and failed(output))):
                return {"output": output}
        return {"failed": True}
