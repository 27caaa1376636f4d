"""Python's values as JSON text, and the module's replies as values."""

import dataclasses
import json
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from ._errors import ToolgateError
from .protocol import ErrorCode


def encode(value: object, code: ErrorCode = "bad_argument") -> str:
    """Refuses what JSON cannot hold, since the gate would judge something other than what the tool gets."""
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=plain)
    except (TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise ToolgateError(code, f"The value cannot be written as JSON: {error}.") from error


def decode(reply: str) -> Any:
    if reply.startswith('{"error":'):
        error = json.loads(reply)["error"]
        raise ToolgateError(error["code"], error["message"], error.get("diagnostics", ()), error.get("file"))
    return json.loads(reply)


def plain(value: Any) -> object:
    if isinstance(value, Decimal):  # The core keeps a whole number exact if it fits in 64 bits.
        return int(value) if value.adjusted() < 20 and value == int(value) else float(value)
    if isinstance(value, PurePath | UUID | date):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if dataclasses.is_dataclass(type(value)):
        return dataclasses.asdict(value)
    # A Pydantic model's own dump may leave out or rewrite a field that the tool still gets.
    if hasattr(type(value), "model_fields"):
        return value.root if value.__pydantic_root_model__ else dict(iter(value))
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds an instance of `{type(value).__name__}`")
