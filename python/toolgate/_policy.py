"""Loading a policy, and beginning sessions under it."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from typing_extensions import Unpack

from ._channel import Channel
from ._module import Handle, current
from ._session import Session
from ._source import PolicyInput, place_of, read_files, text_of
from ._waiting import block_on
from .options import HostOptions, SessionOptions, checked
from .protocol import GuardQuery, GuardResult, Layer, PolicySource, Profile
from .stores import Store, StoredSession


class Policy:
    """What sessions run under. Load it once and share it. It keeps its texts, and so outlives a trap."""

    def __init__(self, source: PolicySource, files: Sequence[str] = ()) -> None:
        self._source, self._files = source, files
        self._loaded: Handle | None = None
        self._handle()

    def session(self, **options: Unpack[SessionOptions]) -> Session:
        """Begins a session in this process."""
        options = checked(options, SessionOptions)
        channel = Channel(self._open("open"), options)
        block_on(channel.begin(options, self._files))
        return Session(channel)

    def restore(self, snapshot: str, **options: Unpack[HostOptions]) -> Session:
        """Carries on from a snapshot, which any host may have taken."""
        return Session(Channel(self._open("restore", snapshot=snapshot), checked(options, HostOptions)))

    def stored_session(self, store: Store, **options: Unpack[SessionOptions]) -> StoredSession:
        """Begins a session in a store, or resumes the one that has this `id`."""
        return store._begin(self, checked(options, SessionOptions))

    def resume(self, store: Store, id: str, **options: Unpack[HostOptions]) -> StoredSession:
        """Takes up a session that is in a store already, as an approver does."""
        return store._resume(self, id, checked(options, HostOptions))

    def check_guard(self, **query: Unpack[GuardQuery]) -> GuardResult:
        """Asks the guards alone, with no session."""
        policy = self._handle()
        return cast(GuardResult, policy.instance.request("guard", policy=policy.number, query=query))

    def _open(self, request: str, **fields: str) -> Handle:
        policy = self._handle()
        return Handle(policy.instance, policy.instance.request(request, policy=policy.number, **fields))

    def _handle(self) -> Handle:
        if self._loaded is None or self._loaded.instance.trap:
            instance = current()
            loaded = instance.request("load", **self._source)
            self.profile: Profile = loaded["profile"]
            self._loaded = Handle(instance, loaded["policy"])
        return self._loaded


def load_policy(*layers: PolicyInput | Path, untrusted: list[PolicyInput | Path] | None = None) -> Policy:
    """Compiles profiles as layers: text, a built-in's name, bytes, a mapping, or a file with those that it extends."""
    given = [*layers, *(untrusted or [])]
    named: list[Layer] = []
    texts = {}
    for number, layer in enumerate(given, 1):
        if isinstance(layer, Path):
            name = place_of(layer).as_posix()
        else:
            name = f"layer {number}" if len(given) > 1 else "policy"
            texts[name] = text_of(layer, name)
        named.append({"name": name, "untrusted": number > len(layers)})
    files = read_files(named, texts) if any(isinstance(layer, Path) for layer in given) else []
    return Policy({"layers": named, "files": texts}, files)


def allowed() -> GuardResult:
    """A result built by hand, for a program that has guards of its own."""
    return {"allowed": True, "reason": None, "requires_approval": False}


def blocked(reason: str) -> GuardResult:
    return {"allowed": False, "reason": reason, "requires_approval": True}
