"""Puts a function behind the gate. Its parameters, with their defaults, are the arguments that a policy names."""

import functools
import inspect
import json
from collections.abc import Callable
from typing import Any

from ._channel import Channel
from ._errors import ToolgateError
from ._json import encode
from ._run import CallRun
from ._waiting import block_on
from .options import Args, CallOptions
from .protocol import Question, Resolve


def gated(channel: Channel, name: str, tool: Callable[..., Any], options: CallOptions) -> Callable[..., Any]:
    parameters = Parameters(tool, options.pop("skip", ()))

    async def run(*args: object, **kwargs: object) -> Any:
        judged, skipped = parameters.bind(*args, **kwargs)
        call = WrappedCall(channel, {**options, "tool": name, "args": judged}, parameters, skipped)

        def start(approved: Args) -> Any:
            return tool(*args, **kwargs) if approved is judged else tool(**call.with_objects(approved) | skipped)

        return await call.see_through(start)

    if inspect.iscoroutinefunction(tool) or inspect.iscoroutinefunction(type(tool).__call__):
        return functools.wraps(tool)(run)
    return functools.wraps(tool)(lambda *args, **kwargs: block_on(run(*args, **kwargs)))


class Parameters:
    def __init__(self, tool: Callable[..., Any], skip: list[str] | tuple[str, ...]) -> None:
        self._signature = inspect.signature(tool)
        self._skip = {*skip, "self"} if list(self._signature.parameters)[:1] == ["self"] else set(skip)
        kinds = {it.kind for it in self._signature.parameters.values()}
        if inspect.isgeneratorfunction(tool) or inspect.isasyncgenfunction(tool):
            raise ToolgateError("bad_argument", "A generator cannot be wrapped, since it acts after its call ends.")
        if kinds & {inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_POSITIONAL}:
            raise ToolgateError("bad_argument", f"Rules name arguments, so each of {self._signature} needs a keyword.")
        if isinstance(skip, str):
            raise ToolgateError("bad_argument", "`skip` has to be a list of names.")

    def bind(self, /, *args: object, **kwargs: object) -> tuple[Args, Args]:
        """The arguments that are judged, and those that are skipped."""
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        judged = dict(zip(self._signature.parameters, bound.args, strict=False)) | bound.kwargs
        skipped = {name: judged.pop(name) for name in self._skip & judged.keys()}
        for name, value in judged.items():
            try:
                encode(value)
            except ToolgateError as error:
                raise ToolgateError("bad_event", f"{error} If no rule needs `{name}`, list it in `skip`.") from None
        return judged, skipped


class WrappedCall(CallRun):
    def __init__(self, channel: Channel, made: Args, parameters: Parameters, skipped: Args) -> None:
        super().__init__(channel, made)
        self._parameters, self._skipped, self._objects = parameters, skipped, made["args"]

    def with_objects(self, edit: Args) -> Args:
        """An edit is JSON, so what it has left alone is given back as the object that it was."""
        before = json.loads(encode(self._objects))
        return edit | {key: self._objects[key] for key in edit.keys() & before.keys() if edit[key] == before[key]}

    async def look_up_facts(self, args: Args) -> None:
        await super().look_up_facts(self.with_objects(args) if callable(self.facts) else args)

    async def answer(self, question: Question) -> Resolve | None:
        """An edit has to fit the function, and is judged with the defaults of whatever it leaves out."""
        answer = await super().answer(question)
        if not answer or (edit := answer.get("args")) is None:
            return answer
        try:
            self._objects, _ = self._parameters.bind(**self.with_objects(edit) | self._skipped)
        except TypeError as error:
            return {"approve": False, "reason": f"The edited arguments do not fit the tool: {error}."}
        return {**answer, "args": self._objects}
