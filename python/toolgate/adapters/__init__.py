"""Adapters for agent frameworks, each of which needs the extra of its name, and what they have in common."""

from ._calls import Outcome as Outcome, ToolOptions as ToolOptions
from ._status import CallStatus as CallStatus, call_status as call_status
from ._subagent import Subagent as Subagent, stop_of as stop_of, subagent as subagent
