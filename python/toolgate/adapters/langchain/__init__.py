"""The gate for LangChain's `create_agent`."""

try:
    import langchain.agents.middleware  # noqa: F401
except ImportError as error:
    raise ImportError("This adapter needs LangChain. Install `toolgate[langchain]`.") from error

from ._middleware import gate as gate
from ._queued import (
    answer_queued as answer_queued,
    finish_queued as finish_queued,
    outcome_messages as outcome_messages,
)
from ._usage import side_calls as side_calls
