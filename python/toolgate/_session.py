"""A session: one agent and its sub-agents."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast, overload

from typing_extensions import Self, Unpack

from ._channel import Channel
from ._json import encode
from ._run import CallRun
from ._waiting import block_on
from .options import Args, CallOptions
from .protocol import AnyAnswer, Status

Tool = TypeVar("Tool", bound=Callable[..., Any])


class Session:
    """Any number of threads and tasks may share one. Leaving its `with` block frees it."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.handle.close()

    def handle(self, event: Mapping[str, Any]) -> AnyAnswer:
        """Handles an event exactly as it is given."""
        return cast(AnyAnswer, block_on(self._channel.perform(task="handle", event=event)))

    def handle_json(self, event: str) -> str:
        """The same for JSON text. The answer is the module's own, byte for byte, and may be an `error`."""
        return str(block_on(self._channel.drive(task="handle", text=event)))

    def send(self, event: Mapping[str, Any]) -> AnyAnswer:
        """Handles an event with the time, a call's links and globs, and the digest of a tool's output filled in."""
        return cast(AnyAnswer, block_on(self._channel.send(event)))

    def status(self) -> Status:
        """Its pending requests, grants, marks and budgets."""
        return cast(Status, block_on(self._channel.perform(task="status")))

    def snapshot(self) -> str:
        """Its whole state, which `policy.restore` takes in any host."""
        return str(self._channel.handle.instance.request("snapshot", session=self._channel.handle.number))

    @overload
    def wrap(self, tool: Tool, /, **options: Unpack[CallOptions]) -> Tool: ...
    @overload
    def wrap(self, name: str, tool: Tool, /, **options: Unpack[CallOptions]) -> Tool: ...
    @overload
    def wrap(self, name: str = "", /, **options: Unpack[CallOptions]) -> Callable[[Tool], Tool]: ...
    def wrap(self, name: Any = "", tool: Any = None, /, **options: Unpack[CallOptions]) -> Any:
        """Gates a function, plain or async. Its parameters, with their defaults, are the arguments of each call."""
        if callable(name):
            name, tool = "", name
        if tool is None:
            return lambda function: self.wrap(name, function, **options)
        signature, skip = inspect.signature(tool), options.pop("skip", ("self", "cls"))
        named = {key: it for key, it in signature.parameters.items() if it.kind is not it.VAR_KEYWORD}
        defaults = {key: it.default for key, it in named.items() if it.default is not it.empty and key not in skip}

        async def gated(*args: object, **kwargs: object) -> Any:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given = bound.kwargs | {key: bound.arguments[key] for key in named}
            judged = {key: value for key, value in given.items() if key not in skip}

            def start(approved: Args) -> Any:
                if approved is judged:
                    return tool(*args, **kwargs)
                # An edit is JSON, so what it has left alone goes to the tool as the object that it was.
                same = {key: it for key, it in given.items() if key in skip or encode(it) == encode(approved.get(key))}
                return tool(**approved | same)

            call = CallRun(self._channel, {**options, "tool": name or tool.__name__, "args": judged}, defaults)
            await call.admit()
            return await call.run(start)

        if inspect.iscoroutinefunction(tool):
            return functools.wraps(tool)(gated)
        return functools.wraps(tool)(lambda *args, **kwargs: block_on(gated(*args, **kwargs)))
