"""A handoff is a tool call that the SDK can fail, but cannot pause."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from agents import Agent, Handoff, RunContextWrapper

from ..._errors import DeniedError
from ..._module import current
from ..._waiting import call
from ...options import Args
from ...protocol import Decision, Resolve
from .._calls import TOLD, ModelCall
from .._gate import Gate
from ._arguments import args_in, as_typed, fit_schema
from ._progress import Progress


@dataclass(frozen=True, eq=False)
class GatedHandoff:
    """What a gated handoff has as its `on_invoke_handoff`. It leads only to gated agents."""

    gate: Gate
    progress: Progress
    own: Handoff[Any, Any]
    copy_of: Callable[[Agent[Any]], Agent[Any]]

    async def __call__(self, context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
        async def hand_off(args: Args) -> Agent[Any]:
            return self.copy_of(await self.own.on_invoke_handoff(context, json.dumps(args)))

        def parse(edit: Args) -> Args:
            return fit_schema(edit, self.own.input_json_schema)

        args = as_typed(args_in(arguments) or {}, self.own.input_json_schema)
        made = ModelCall(uuid4().hex, self.own.tool_name, args, parse=parse)
        outcome = await self.gate.run_as_low_risk(made, hand_off, _answer_of_core)
        if outcome.status != "done":
            raise outcome.error or DeniedError(outcome.decision)
        self.progress.has_handed_off = True
        target: Agent[Any] = outcome.output
        return target

    async def word_error(self, context: RunContextWrapper[Any], error: Exception) -> str:
        """The result of a handoff that did not happen. The conversation stays with the agent that made it."""
        if isinstance(error, TOLD):
            return str(error)
        if not self.own.failure_error_function:
            raise error
        text: str = await call(self.own.failure_error_function, context, error)
        return text


def _answer_of_core(ask: Decision) -> Resolve | None:
    answer: Resolve | None = current().request("adapter", handoff={"ask": ask})
    return answer
