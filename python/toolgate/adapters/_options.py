"""What the user says about their tools, by the tools' names."""

from collections.abc import Collection
from functools import lru_cache

from .._errors import ToolgateError
from .._module import current
from .._waiting import call
from ..options import Args, checked
from ._calls import ModelCall, ToolOptions, ToolsOptions


@lru_cache(maxsize=256)
def _seen_among(names: frozenset[str]) -> set[str]:
    """Those of some options' names that an agent was seen to have as a tool. Sessions share options, and so this."""
    return set()


class OptionsByTool:
    def __init__(self, options: ToolsOptions | None) -> None:
        self._options = {tool: checked(given, ToolOptions) for tool, given in (options or {}).items()}
        self._seen = _seen_among(frozenset(self._options))

    def of(self, tool: str) -> ToolOptions:
        return self._options.get(tool, {})

    def check_against(self, tools: Collection[str]) -> None:
        """Raises if the options that were meant for one of these tools would miss it.

        A name that is no tool of this agent may be another agent's, or one that arrives later. So it is taken for a
        misspelling only if it is a slip away from a tool that has no options of its own.
        """
        self._seen.update(name for name in tools if name in self._options)
        without = [name for name in tools if name not in self._options]
        for name in self._options.keys() - self._seen if without else ():
            if meant := current().request("adapter", misspelt={"name": name, "tools": without}):
                raise ToolgateError(
                    "bad_argument",
                    f"The options name `{name}`, and there is no such tool. Did you mean `{meant}`? "
                    f'If `{name}` is a tool that comes later or that another agent has, add `"{meant}": {{}}`.',
                )

    def describe(self, made: ModelCall) -> Args:
        """The fields of a `call` event with all that is known, but for its facts."""
        self.check_against([made.tool])
        described = {key: value for key, value in self.of(made.tool).items() if key not in ("facts", "failed")}
        if made.requires_approval:
            described["requires_approval"] = True
        return described | {"id": made.id, "tool": made.tool, "args": made.args}

    def looks_up_facts(self, tool: str) -> bool:
        return callable(self.of(tool).get("facts"))

    async def facts_now(self, made: ModelCall, args: Args) -> Args:
        facts = self.of(made.tool).get("facts")
        found = await call(facts, args) if callable(facts) else facts
        return {**(found or {}), **made.own_facts()}
