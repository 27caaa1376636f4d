"""From what a user has (text, bytes, mappings and files) to the texts that the core loads."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import ToolgateError
from ._json import encode
from ._module import current
from .protocol import MAX_ENCODED_POLICY_BYTES, Layer

PolicyInput = str | bytes | Mapping[str, Any]


def text_of(profile: PolicyInput, name: str = "policy") -> str:
    if isinstance(profile, str):
        return profile
    if isinstance(profile, Mapping):  # Indented, so that the line of a fault says which key it is in.
        return json.dumps(json.loads(encode(profile, "bad_policy")), indent=2, ensure_ascii=False)
    if not isinstance(profile, bytes):
        raise ToolgateError("bad_argument", f"A policy is text, bytes, a mapping or a Path, not {profile!r}.")
    try:
        return profile.decode(json.detect_encoding(profile))
    except UnicodeError as error:
        raise ToolgateError("bad_policy", f"{name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.") from error


def place_of(name: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(name)))


def read_files(layers: list[Layer], texts: dict[str, str]) -> list[str]:
    """Adds the files that the core wants, and gives their paths. An agent must not make one that is absent, either."""
    tried: list[str] = []
    while name := current().request("wanted_file", source={"layers": layers, "files": texts}, tried=tried):
        tried.append(name)
        if os.path.isfile(place_of(name)):  # A device or a pipe could be endless.
            texts[name] = _read(name)
    return [str(place_of(name)) for name in tried if not os.path.isdir(place_of(name))]


def _read(name: str) -> str:
    try:
        if place_of(name).stat().st_size > MAX_ENCODED_POLICY_BYTES:
            raise ToolgateError("too_large", f"The policy file {name} is larger than 1 MiB.")
        return text_of(place_of(name).read_bytes(), name)
    except OSError as error:
        raise ToolgateError("missing_file", f"A policy file cannot be read: {error}.", (), name) from error
