"""Keeps the compiled module between processes. It is machine code, so docs/python.md says what is trusted."""

import json
import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from wasmtime import Config, WasmtimeError

from .protocol import GATE_FOLDER


def named_folders() -> list[str]:
    """The core protects the usual folder. One that the user names is for each session to protect."""
    return [os.path.abspath(folder) for folder in [os.environ.get("TOOLGATE_CACHE")] if folder and folder != "off"]


def enable(config: Config) -> None:
    if os.environ.get("TOOLGATE_CACHE") == "off":
        return
    try:
        # wasmtime deletes what it does not know from its folder, so it gets one to itself.
        folder = Path(*named_folders() or [GATE_FOLDER], "compiled").expanduser()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix" and (folder.stat().st_uid != os.geteuid() or folder.stat().st_mode & 0o077):
            raise PermissionError(f"{folder} is open to other users")
        with TemporaryDirectory(dir=folder.parent) as scratch:
            settings = Path(scratch, "cache.toml")
            settings.write_bytes(f"[cache]\ndirectory = {json.dumps(str(folder), ensure_ascii=False)}".encode())
            config.cache = str(settings)
    except (OSError, RuntimeError, WasmtimeError) as error:
        logging.getLogger("toolgate").warning("toolgate's module is not cached, so each start is slow: %s", error)
