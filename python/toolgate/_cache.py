"""Keeps the compiled module between processes. It is machine code, so docs/python.md says what is trusted."""

import json
import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from wasmtime import Config, WasmtimeError

from .protocol import GATE_FOLDER

_SETTING = os.environ.get("TOOLGATE_CACHE", "")
# wasmtime deletes what it does not know from its folder, so it gets one to itself.
_FOLDER = Path(os.path.abspath(os.path.expanduser(_SETTING or GATE_FOLDER)), "compiled")

TO_PROTECT = [] if _SETTING in ("", "off") else [str(_FOLDER)]
"""The core protects the usual folder. One that the user names is for each session to protect."""


def enable(config: Config) -> None:
    if _SETTING == "off":
        return
    try:
        _FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix" and (_FOLDER.stat().st_uid != os.geteuid() or _FOLDER.stat().st_mode & 0o077):
            raise PermissionError(f"{_FOLDER} is not this user's alone")
        with TemporaryDirectory() as scratch:
            settings = Path(scratch, "cache.toml")
            settings.write_bytes(f"[cache]\ndirectory = {json.dumps(str(_FOLDER), ensure_ascii=False)}".encode())
            config.cache = str(settings)
    except (OSError, UnicodeError, WasmtimeError) as error:
        logging.getLogger("toolgate").warning("toolgate's module is not cached, so each start is slow: %s", error)
