"""Middleware before the gate may catch what a model request raises, and make it again or answer in its place.

So the tries of a request share one turn, and a stop is kept until the run has ended with it.
"""

from collections.abc import Awaitable, Callable

from langchain_core.messages import AIMessage, AnyMessage

from ..._errors import DeniedError
from ...protocol import Decision
from .._gate import Turn
from .._memory import put_latest

MAX_UNANSWERED = 32  # Runs may overlap, and one that ends in an error never comes back for its entry.


class Attempts:
    """A request is known by the state's messages, which are the same list for each of its tries."""

    def __init__(self) -> None:
        self._unanswered: dict[str, tuple[list[AnyMessage], Turn | Decision]] = {}

    async def turn_for(self, history: list[AnyMessage], begin: Callable[[], Awaitable[Turn]]) -> Turn:
        tried, turn = self._unanswered.get(_key_of(history), (None, None))
        if turn is None or tried is not history:
            try:
                turn = await begin()
            except DeniedError as stop:
                turn = stop.decision
            put_latest(self._unanswered, _key_of(history), (history, turn), MAX_UNANSWERED)
        if not isinstance(turn, Turn):
            raise DeniedError(turn)
        return turn

    def end(self, history: list[AnyMessage]) -> None:
        """The model has replied, so any further request is another turn."""
        self._unanswered.pop(_key_of(history), None)

    def raise_if_stopped(self, messages: list[AnyMessage]) -> None:
        """Raises the stop that the last reply in these messages has taken the place of."""
        replies = [index for index, message in enumerate(messages) if isinstance(message, AIMessage)]
        _, turn = self._unanswered.pop(_key_of(messages[: max(replies, default=0)]), (None, None))
        if isinstance(turn, dict):
            raise DeniedError(turn)


def _key_of(history: list[AnyMessage]) -> str:
    """LangGraph gives an id to each message in a state."""
    return str(history[-1].id) if history else ""
