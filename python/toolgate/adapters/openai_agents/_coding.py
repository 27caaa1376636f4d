"""The SDK's shell and its editor, in the gate's terms."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

from agents import (
    ApplyPatchEditor,
    ApplyPatchOperation,
    ApplyPatchResult,
    RunContextWrapper,
    ShellActionRequest,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellExecutor,
    ShellResult,
)

from ..._waiting import call
from ...options import Args
from ._actions import Action
from ._arguments import fit_schema

SHELL_SCHEMA = {"properties": {"command": {"type": "string"}}, "required": ["command"]}
PATCH_SCHEMA = {
    "properties": {
        "type": {"enum": ["create_file", "update_file", "delete_file"]},
        "path": {"type": ["string", "array"], "items": {"type": "string"}, "minItems": 2, "maxItems": 2},
        "diff": {"type": "string"},
    },
    "required": ["type", "path"],
}


def shell_args(action: ShellActionRequest) -> Args:
    """Several commands become one text that gives each its own shell, so no quote can span two."""
    apart = "\n".join(f"bash -c {shlex.quote(command)}" for command in action.commands)
    limits = {"timeout_ms": action.timeout_ms, "max_output_length": action.max_output_length}
    command = action.commands[0] if len(action.commands) == 1 else apart
    return {"command": command} | {key: limit for key, limit in limits.items() if limit is not None}


@dataclass
class ShellAction(Action):
    executor: ShellExecutor
    request: ShellCommandRequest

    async def perform(self, args: Args) -> Any:
        data = self.request.data
        if args != shell_args(data.action):
            action = ShellActionRequest([args["command"]], args.get("timeout_ms"), args.get("max_output_length"))
            data = replace(data, action=action, raw=None)
        return await call(self.executor, replace(self.request, data=data))

    async def parse(self, edit: Args) -> Args:
        return fit_schema(edit, SHELL_SCHEMA)

    def refusal(self, text: str) -> ShellResult:
        return ShellResult([ShellCommandOutput(stderr=text, outcome=ShellCallOutcome("exit", exit_code=1))])

    def read(self, result: ShellResult | str) -> tuple[object, bool]:
        outputs = result.output if isinstance(result, ShellResult) else []
        return result, any(output.status == "timeout" or output.exit_code for output in outputs)


def patch_args(operation: ApplyPatchOperation) -> Args:
    """A move has both its places in `path`, so that a policy's `writes: path` misses neither."""
    path = [operation.path, operation.move_to] if operation.move_to else operation.path
    return {"type": operation.type, "path": path} | ({} if operation.diff is None else {"diff": operation.diff})


@dataclass
class PatchAction(Action):
    editor: ApplyPatchEditor
    context: RunContextWrapper[Any]
    id: str

    async def perform(self, args: Args) -> Any:
        path, move_to = (args["path"], None) if isinstance(args["path"], str) else args["path"]
        operation = ApplyPatchOperation(args["type"], path, args.get("diff"), self.context, move_to, self.id)
        return await call(getattr(self.editor, operation.type), operation)

    async def parse(self, edit: Args) -> Args:
        return fit_schema(edit, PATCH_SCHEMA)

    def refusal(self, text: str) -> ApplyPatchResult:
        return ApplyPatchResult("failed", text)

    def read(self, result: Any) -> tuple[object, bool]:
        status = result.get("status") if isinstance(result, dict) else getattr(result, "status", None)
        return result, status == "failed"
