"""The exceptions."""

from collections.abc import Sequence

from .protocol import Decision, Diagnostic, ErrorCode


class ToolgateError(Exception):
    """A bad policy, event or argument, or a fault of the module or a store. `line` and `hint` are a policy's."""

    def __init__(self, code: ErrorCode, message: str, diagnostics: Sequence[Diagnostic] = (), file: str | None = None):
        self.code, self.message, self.diagnostics = code, message, diagnostics
        self.file, self.line, self.column, self.hint = file, None, None, None
        if diagnostics:
            place, self.hint = diagnostics[0]["location"], diagnostics[0].get("hint")
            self.file, self.line, self.column = file or place["file"], place["line"], place["column"]

    def __str__(self) -> str:
        return self.message


class DeniedError(Exception):
    """A tool did not run. The message is for the model. After a `deny` the agent goes on, and a `stop` ends it."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision

    def __str__(self) -> str:
        return self.decision.get("result") or self.decision["reason"]


class NothingDoneError(Exception):
    """For a tool to raise when it fails before it has acted. Its call gives back what it took of limits."""
