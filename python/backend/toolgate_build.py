"""The build backend: hatchling, after the module and its types have been built from the Rust source.

Run as a script, it only copies in what `cargo xtask module` has built already.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from typed_dicts import translate

PROJECT = Path(__file__).resolve().parent.parent
CHECKOUT = PROJECT.parent


def copy_generated() -> None:
    generated, package = CHECKOUT / "pkg/src/generated", PROJECT / "toolgate"
    shutil.copyfile(generated / "toolgate.wasm", package / "toolgate.wasm")
    types = translate((generated / "protocol.ts").read_text("utf-8"))
    (package / "protocol.py").write_text(types, "utf-8")
    for schema in (CHECKOUT / "crates/toolgate/src/store").rglob("*.sql"):
        shutil.copyfile(schema, package / "stores" / schema.name)
    for licence in CHECKOUT.glob("LICENSE-*"):
        shutil.copyfile(licence, PROJECT / licence.name)


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    return str(_prepared().build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    return str(_prepared().build_editable(wheel_directory, config_settings, metadata_directory))


def _prepared() -> Any:
    from hatchling import build

    if not shutil.which("cargo"):
        raise SystemExit("Building toolgate from source needs Rust, from https://rustup.rs. Its wheel needs none.")
    subprocess.run(["cargo", "xtask", "module"], cwd=CHECKOUT, check=True)
    copy_generated()
    os.chdir(PROJECT)
    return build


if __name__ == "__main__":
    copy_generated()
