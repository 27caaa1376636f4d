"""What has led to the next turn, where its input alone cannot show it."""

from typing import Any
from weakref import WeakKeyDictionary

from agents import RunContextWrapper

from .._history import is_news


class Progress:
    def __init__(self) -> None:
        self.has_explained = self.has_handed_off = self.user_spoke = False
        self._user_messages = WeakKeyDictionary[RunContextWrapper[Any], int]()

    def note_start(self) -> None:
        """An agent starts after a handoff or in a run of its own, which may have an earlier run's context."""
        if not self.has_handed_off:
            self._user_messages.clear()
        self.has_handed_off = False

    def note_input(self, run: RunContextWrapper[Any], items: list[Any]) -> None:
        """A filter may put a user's message last in any request, so one counts only if the run has gained it."""
        # The news of queued calls has the user's role, but nobody said it.
        roles = [it.get("role") for it in items if not (it.get("role") == "user" and is_news(it.get("content")))]
        before = self._user_messages.get(run, 0)
        self.user_spoke = roles[-1:] == ["user"] and roles.count("user") > before
        self._user_messages[run] = max(before, roles.count("user"))
