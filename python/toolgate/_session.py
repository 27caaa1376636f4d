"""A session: one agent and its sub-agents."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast, overload

from typing_extensions import Self, Unpack

from ._channel import Channel
from ._waiting import block_on
from ._wrap import gated
from .options import Args, CallOptions, checked
from .protocol import AnyAnswer, FullExplanation, Pending, Status

Tool = TypeVar("Tool", bound=Callable[..., Any])


class Session:
    """Any number of threads and tasks may share one. Leaving its `with` block closes it."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees it now, rather than when it is collected."""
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

    def explain(self, tool: str, args: Args) -> FullExplanation:
        """How a call would be decided now, stage by stage. It changes nothing."""
        event = {"event": "call", "id": "explain", "tool": tool, "args": args}
        return cast(FullExplanation, block_on(self._channel.perform(task="explain", event=event)))

    def status(self) -> Status:
        """Its pending requests, grants, marks and budgets."""
        return cast(Status, block_on(self._channel.perform(task="status")))

    def pending(self) -> list[Pending]:
        """The requests that wait for an approver, oldest first."""
        return self.status()["pending"]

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
        """Gates a function, plain or async. Each call is judged, put to the approver if need be, run and reported."""
        if callable(name):
            name, tool = "", name
        if tool is None:
            return lambda function: self.wrap(name, function, **options)
        return gated(self._channel, name or tool.__name__, tool, checked(options, CallOptions))
