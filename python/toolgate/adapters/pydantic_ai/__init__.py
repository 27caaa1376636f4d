"""The gate for Pydantic AI."""

try:
    import pydantic_ai as _framework  # noqa: F401
except ModuleNotFoundError as error:
    raise ImportError("This adapter needs Pydantic AI. Install `toolgate[pydantic-ai]`.") from error

from ._capability import gate as gate
from ._history import outcome_messages as outcome_messages
from ._queued import answer_queued as answer_queued, finish_queued as finish_queued
