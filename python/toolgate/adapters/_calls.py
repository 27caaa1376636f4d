"""A tool call in the terms that the adapters share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .._errors import DeniedError, NothingDoneError, ToolgateError
from .._waiting import call
from ..options import Args, Facts
from ..protocol import ALIAS_FACT, CONTEXT_FACT, CallDescription, Decision
from ._places import absent_from, differences, overlap

TOLD = (DeniedError, NothingDoneError)
"""The errors of a tool that the model always hears of. Any other is the framework's to handle."""

UNKNOWN = "It takes no argument `{name}`."

Parse = Callable[[Args], Args | Awaitable[Args]]
"""Gives what a framework would make of these arguments from a model, or raises."""


class ToolOptions(CallDescription, total=False):
    """What you know about one tool. `failed` is for a tool that reports failure in its output."""

    facts: Facts | None
    failed: Callable[[Any], bool]


ToolsOptions = Mapping[str, ToolOptions]


@dataclass(frozen=True)
class ModelCall:
    """A call as a model made it."""

    id: str
    tool: str
    args: Args
    alias: str | None = None
    """The tool's name with its namespace or MCP server, as `server/name`. Only rules that tighten see it."""
    requires_approval: bool = False
    """The framework's own flag on the tool."""
    context: object = None
    """What the framework would hand the tool as its context."""
    parse: Parse | None = None

    def own_facts(self) -> Args:
        """The facts that an adapter adds to the user's. A context is never stored, but that there was one is."""
        facts: Args = {ALIAS_FACT: self.alias} if self.alias else {}
        is_blank = self.context is None or (isinstance(self.context, dict) and not self.context)
        return facts if is_blank else facts | {CONTEXT_FACT: True}


@dataclass(frozen=True)
class Outcome:
    """How a call ended. A queued one is still `pending` if it also needs someone else's approval."""

    status: Literal["done", "failed", "denied", "pending"]
    decision: Decision
    output: Any = None
    error: Exception | None = None


async def parse_edit(made: ModelCall, edit: object) -> Args:
    """What the tool's schema makes of an approver's edit."""
    try:
        if not isinstance(edit, dict):
            raise TypeError("They have to be an object.")
        parsed: Args = await call(made.parse, edit) if made.parse else edit
        check_none_dropped(made.args, edit, parsed)
    except Exception as error:
        raise ToolgateError("bad_argument", f"The edited arguments do not fit `{made.tool}`. {error}") from error
    return parsed


def check_none_dropped(shown: Args, edit: Args, parsed: Args) -> None:
    """Raises at a key that an approver has set and the tool would not get. If it is misspelt, a default would run."""
    changed = [place for place, _ in differences(edit, shown)]
    for place in absent_from(parsed, edit):
        if any(overlap(place, it) for it in changed):
            raise ValueError(UNKNOWN.format(name=".".join(map(str, place))))
