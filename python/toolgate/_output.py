"""A tool's output, for the driver to digest. The gate only compares outputs, to tell a loop from progress."""

import json
from uuid import uuid4

from ._json import plain
from ._module import current
from .protocol import MAX_OUTPUT_BYTES


def digestible(output: object) -> object:
    """A result is never an error, so what JSON cannot hold is described."""
    try:
        text = json.dumps(output, separators=(",", ":"), default=_described)
        if len(text) <= MAX_OUTPUT_BYTES:
            return json.loads(text, parse_constant=str)
        starts = range(0, len(text), MAX_OUTPUT_BYTES)
        return [current().request("digest", text=text[start : start + MAX_OUTPUT_BYTES]) for start in starts]
    except Exception:
        return uuid4().hex  # One that cannot be read must not look like a repeat.


def _described(value: object) -> object:
    return repr(value) if isinstance(value, bytes | bytearray | set | frozenset) else plain(value)
