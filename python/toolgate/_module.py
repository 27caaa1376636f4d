"""The process's one instance of the module, and the only file that calls into it. docs/abi.md has the rules."""

import os
import threading
import weakref
from ctypes import addressof, memmove, string_at
from importlib import resources
from typing import Any

import wasmtime

from . import _cache
from ._errors import ToolgateError
from ._json import decode, encode

MEMORY_BYTES = 1 << 30
BUFFER_BYTES = 32 << 10  # Inputs that fit share one buffer, and so cost a single call into the module.

_current: "Instance | None" = None
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


class Instance:
    """One life of the module, from its start to a trap."""

    def __init__(self, engine: wasmtime.Engine, module: wasmtime.Module) -> None:
        self.engine, self.module, self.trap = engine, module, ""
        self.endings: list[str] = []
        self._is_busy = False
        self._store = wasmtime.Store(engine)
        self._store.set_limits(memory_size=MEMORY_BYTES)
        self._exports: dict[str, Any] = dict(wasmtime.Instance(self._store, module, []).exports(self._store))
        self._buffer = self._allocate(BUFFER_BYTES)
        self.request("configure", memory=MEMORY_BYTES)

    def request(self, name: str, /, **fields: object) -> Any:
        return decode(self.call(encode({name: fields})))

    def call(self, request: str) -> str:
        with lock:
            if self._is_busy:
                raise ToolgateError("bad_argument", "A finaliser or a signal handler cannot use toolgate in mid-call.")
            try:
                self._is_busy = True
                while self.endings and not self.trap:
                    self._exchange(self.endings.pop().encode())
                if not self.trap:
                    return self._exchange(request.encode())
            except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
                self.trap = str(error).strip().splitlines()[-1].strip()
            finally:
                self._is_busy = False
            raise ToolgateError("trap", f"The toolgate module trapped ({self.trap}). New and restored sessions work.")

    def _exchange(self, data: bytes) -> str:
        memory, store = self._exports["memory"], self._store
        address = self._buffer if len(data) <= BUFFER_BYTES else self._allocate(len(data))
        memmove(addressof(memory.data_ptr(store).contents) + address, data, len(data))
        start, length = divmod(self._exports["toolgate_call"](store, 0, address, len(data)), 1 << 32)
        answer = string_at(addressof(memory.data_ptr(store).contents) + start, length)
        if address != self._buffer:
            self._exports["toolgate_free"](store, address, len(data))
        return answer.decode()

    def _allocate(self, size: int) -> int:
        if size < MEMORY_BYTES and (address := self._exports["toolgate_alloc"](self._store, size)):
            return int(address)
        raise ToolgateError("out_of_memory", f"The module has no room for {size} bytes of input.")


class Handle:
    """Something in an instance. Garbage may be collected in the middle of a call, so it is freed before the next."""

    def __init__(self, instance: Instance, number: int, ending: str = '{"close":{"handle":%d}}') -> None:
        self.instance, self.number = instance, number
        self.close = weakref.finalize(self, instance.endings.append, ending % number)


def current() -> Instance:
    global _current
    with lock:
        if _current is None:
            config = wasmtime.Config()
            config.signals_based_traps = False  # With signals, `faulthandler` would make a trap end the process.
            _cache.enable(config)
            engine, wasm = wasmtime.Engine(config), resources.files("toolgate").joinpath("toolgate.wasm").read_bytes()
            _current = Instance(engine, wasmtime.Module(engine, wasm))
        elif _current.trap:
            _current = Instance(_current.engine, _current.module)
        return _current
