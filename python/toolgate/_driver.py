"""The host's end of a driver. It takes the steps that need only the disk, and the core says what they mean."""

import json
import os
import stat
import sys
from contextlib import suppress
from errno import EACCES, ENAMETOOLONG, ENOENT, ENOTDIR, EPERM
from itertools import islice
from typing import Any

from ._json import encode
from ._module import Handle, Instance

SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "unix")
FAULTS = {ENOENT: "absent", ENOTDIR: "absent", EACCES: "closed", EPERM: "closed", ENAMETOOLONG: "too_long"}


class Driver(Handle):
    """A driver that waits for its host to take a `step`. Closing it leaves its call as it is."""

    step: str
    detail: Any

    def resume(self, **reply: object) -> "Driver | str":
        return advance(self.instance, {"resume": {"driver": self.number, **reply}}, self)


def advance(instance: Instance, request: dict[str, object], driver: Driver | None = None) -> Driver | str:
    """Gives the driver at its next step, or the text that its task has ended in."""
    while (answer := instance.call(encode(request, "bad_event"))).startswith('{"driver":'):
        progress = json.loads(answer)
        driver = driver or Driver(instance, progress["driver"], '{"leave":{"driver":%d}}')
        [(driver.step, driver.detail)] = progress["step"].items()
        if driver.step == "links":
            found = [_kind_of(path) for path in driver.detail]
        elif driver.step == "entries":
            found = [_entries_of(folder, driver.detail["max"]) for folder in driver.detail["folders"]]
        elif driver.step == "texts":
            found = [_text_of(file, driver.detail["max"]) for file in driver.detail["files"]]
        else:
            return driver
        request = {"resume": {"driver": driver.number, driver.step: found}}
    return answer


def _kind_of(path: str) -> object:
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return {"link": os.readlink(os.fsencode(path)).decode(errors="replace")}
        return "folder" if stat.S_ISDIR(mode) else "file"
    except (OSError, ValueError) as error:
        return FAULTS.get(getattr(error, "errno", 0), "failed")


def _entries_of(folder: str, most: int) -> object:
    found: dict[str, list[str]] = {"files": [], "folders": [], "links": []}
    try:
        with os.scandir(os.fsencode(folder)) as entries:
            for entry in islice(entries, most):
                kind = "links" if entry.is_symlink() else "folders" if entry.is_dir() else "files"
                found[kind].append(entry.name.decode(errors="replace"))
        return found
    except (OSError, ValueError) as error:
        return {"fault": FAULTS.get(getattr(error, "errno", 0), "failed")}


def _text_of(file: str, most: int) -> object:
    if os.path.isfile(file):  # Reading a pipe or a device may never end.
        with suppress(OSError), open(file, "rb") as content:
            return content.read(most).decode(errors="replace")
    return None
