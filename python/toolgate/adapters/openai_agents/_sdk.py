"""The private parts of the SDK that the adapter needs, none of which has a public alternative."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

from agents import Agent, Model, RunConfig

from ..._errors import ToolgateError
from ._version import UNSUPPORTED

GET_MODEL = "agents.run_internal.run_loop:get_model"
# Besides asking a tool's `needs_approval`, it flags a call whose arguments validation would change.
EVALUATE_APPROVAL = "agents.util._approvals:evaluate_function_tool_approval"
PARTS = [
    GET_MODEL,
    EVALUATE_APPROVAL,
    "agents:FunctionTool._mcp_tool_binding",
    "agents:Handoff._agent_ref",
    "agents:Model._reports_dispatch",
    "agents:ModelBehaviorError._terminal_usage",
]

Wrapper = Callable[[Callable[[Agent[Any], RunConfig], Model], Agent[Any], RunConfig], Any]


def check_private_parts() -> None:
    for part in PARTS:
        try:
            resolve_name(part)
        except (ImportError, AttributeError) as error:
            raise ToolgateError("bad_argument", f"There is no `{part}`. {UNSUPPORTED}") from error


def wrap_get_model(wrapper: Wrapper) -> None:
    """Has every run pick its models through `wrapper`, which is given the SDK's own function first.

    A `RunConfig` overrides the agent's model and looks up its name, and no hook is shown it before a request. So a
    gate in `agent.model` could be passed by, or could send a conversation to another provider than the run's.
    """
    module, name = GET_MODEL.split(":")
    names = vars(resolve_name(module))
    # The SDK's own is kept beside it, so that no number of calls or threads wraps it twice.
    names[name] = partial(wrapper, names.setdefault(f"_{name}_before_toolgate", names[name]))
