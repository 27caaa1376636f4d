"""Puts a function behind the gate. Its parameters, with their defaults, are the arguments that a policy names."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ._channel import Channel
from ._errors import ToolgateError
from ._json import decode, encode
from ._run import CallRun
from ._waiting import block_on
from .options import Args, CallOptions
from .protocol import Question, Resolve


def gated(channel: Channel, name: str, tool: Callable[..., Any], options: CallOptions) -> Callable[..., Any]:
    parameters = Parameters(tool, options.pop("skip", ()))

    async def run(*args: object, **kwargs: object) -> Any:
        judged, skipped = parameters.bind(*args, **kwargs)

        def start(approved: Args) -> Any:
            if approved is judged:
                return tool(*args, **kwargs)
            # An edit is JSON, so what it has left alone goes to the tool as the object that it was.
            as_json = decode(encode([judged]))[0]
            same = {key: judged[key] for key in approved if key in judged and approved[key] == as_json[key]}
            return tool(**approved | same | skipped)

        made = {**options, "tool": name, "args": judged}
        return await WrappedCall(channel, made, lambda edit: parameters.bind(**edit | skipped)[0]).see_through(start)

    if inspect.iscoroutinefunction(tool) or inspect.iscoroutinefunction(type(tool).__call__):
        return functools.wraps(tool)(run)
    return functools.wraps(tool)(lambda *args, **kwargs: block_on(run(*args, **kwargs)))


class Parameters:
    def __init__(self, tool: Callable[..., Any], skip: list[str] | tuple[str, ...]) -> None:
        self._signature = inspect.signature(tool)
        names = list(self._signature.parameters)
        self._skip = {*skip, *(name for name in names[:1] if name in ("self", "cls"))}
        if inspect.isgeneratorfunction(tool) or inspect.isasyncgenfunction(tool):
            raise ToolgateError("bad_argument", "A generator cannot be wrapped, since it acts after its call ends.")
        if any(it.kind in (it.POSITIONAL_ONLY, it.VAR_POSITIONAL) for it in self._signature.parameters.values()):
            raise ToolgateError("bad_argument", f"Rules name arguments, so each of {self._signature} needs a keyword.")
        if isinstance(skip, str) or not self._skip <= set(names):
            raise ToolgateError("bad_argument", f"`skip` has to be a list of names in {self._signature}.")

    def bind(self, /, *args: object, **kwargs: object) -> tuple[Args, Args]:
        """The arguments that are judged, and those that are skipped."""
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        judged = dict(zip(self._signature.parameters, bound.args, strict=False)) | bound.kwargs
        skipped = {name: judged.pop(name) for name in self._skip}
        for name, value in judged.items():
            try:
                encode(value)
            except ToolgateError as error:
                raise ToolgateError("bad_event", f"`{name}` cannot be judged, so list it in `skip`. {error}") from None
        return judged, skipped


class WrappedCall(CallRun):
    def __init__(self, channel: Channel, made: Args, complete: Callable[[Args], Args]) -> None:
        super().__init__(channel, made)
        self._complete = complete

    async def answer(self, question: Question) -> Resolve | None:
        """An edit has to fit the function, and is judged with the defaults of whatever it leaves out."""
        answer = await super().answer(question)
        if not answer or answer.get("args") is None:
            return answer
        try:
            return {**answer, "args": self._complete(answer.get("args", {}))}
        except TypeError as error:
            return {"approve": False, "reason": f"The edited arguments do not fit the tool: {error}."}
