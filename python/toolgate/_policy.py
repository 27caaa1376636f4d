"""Policies: loading one, keeping them by name, and beginning sessions under one."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from typing_extensions import Unpack

from ._errors import ToolgateError
from ._json import decode, encode
from ._module import Handle, current
from ._session import Session
from ._waiting import block_on
from .options import HostOptions, SessionOptions
from .protocol import MAX_ENCODED_POLICY_BYTES, GuardQuery, GuardResult, PolicySource, Profile
from .stores import Store, StoredSession, channel_for

PolicyInput = str | bytes | Mapping[str, Any]


class Policy:
    """What sessions run under. Load it once and share it. It keeps its texts, and so outlives a trap."""

    def __init__(self, source: PolicySource, files: Sequence[str] = ()) -> None:
        self._source, self._files = source, files
        self._loaded: Handle | None = None
        self._handle()

    def session(self, **options: Unpack[SessionOptions]) -> Session:
        """Begins a session in this process."""
        channel = channel_for(self._open("open"), options)
        block_on(channel.begin(options, self._files))
        return Session(channel)

    def restore(self, snapshot: str, **options: Unpack[HostOptions]) -> Session:
        """Carries on from a snapshot, which any host may have taken."""
        return Session(channel_for(self._open("restore", snapshot=snapshot), options))

    def stored_session(self, store: Store, **options: Unpack[SessionOptions]) -> StoredSession:
        """Begins a session in a store, or resumes the one that has this `id`."""
        return store._begin(self, options)

    def resume(self, store: Store, id: str, **options: Unpack[HostOptions]) -> StoredSession:
        """Takes up a session that is in a store already, as an approver does."""
        return store._resume(self, id, options)

    def check_guard(self, **query: Unpack[GuardQuery]) -> GuardResult:
        """Asks the guards alone, with no session."""
        policy = self._handle()
        return cast(GuardResult, policy.instance.request("guard", policy=policy.number, query=query))

    def _open(self, request: str, **fields: str) -> Handle:
        policy = self._handle()
        return Handle(policy.instance, policy.instance.request(request, policy=policy.number, **fields))

    def _handle(self) -> Handle:
        if self._loaded is None or self._loaded.instance.trap:
            loaded = (instance := current()).request("load", **self._source)
            self.profile: Profile = loaded["profile"]
            self._loaded = Handle(instance, loaded["policy"])
        return self._loaded


class Registry:
    """Profiles under the `name` in their text, beside the built-in ones, which cannot be changed or deleted."""

    def __init__(self) -> None:
        self._handle = Handle(instance := current(), instance.request("open_registry"))

    def create(self, profile: PolicyInput) -> Profile:
        return cast(Profile, self._act("create", text=text_of(profile)))

    def update(self, profile: PolicyInput) -> Profile:
        return cast(Profile, self._act("update", text=text_of(profile)))

    def delete(self, name: str) -> None:
        self._act("delete", name=name)

    def get(self, name: str) -> Profile:
        return cast(Profile, self._act("get", name=name))

    def list(self) -> list[Profile]:
        return cast(list[Profile], self._act("list"))

    def policy(self, name: str) -> Policy:
        return Policy(self._act("source", name=name))

    def set_default(self, name: str | None) -> None:
        self._act("set_default", name=name)

    def effective(self, plan: str | None = None, action: str | None = None, project: str | None = None) -> Profile:
        """The first of these that is set, then of the default, `TOOLGATE_PROFILE` and `manual`."""
        choice = {"plan": plan, "action": action, "project": project, "environment": os.getenv("TOOLGATE_PROFILE")}
        return cast(Profile, self._act("effective", **choice))

    def _act(self, action: str, /, **fields: object) -> Any:
        return self._handle.instance.request("registry", registry=self._handle.number, action={action: fields})


def load_policy(*layers: PolicyInput | Path, untrusted: Sequence[PolicyInput | Path] = ()) -> Policy:
    """Compiles profiles as layers: text, a built-in's name, bytes, a mapping, or a file with those that it extends."""
    source: PolicySource = {"layers": [], "files": {}}
    given = [*layers, *untrusted]
    for number, layer in enumerate(given, 1):
        name = layer.as_posix() if isinstance(layer, Path) else f"layer {number}" if len(given) > 1 else "policy"
        source["layers"].append({"name": name, "untrusted": number > len(layers)})
        if not isinstance(layer, Path):
            source["files"][name] = text_of(layer, name)
    return Policy(source, _read_files(source) if any(isinstance(layer, Path) for layer in given) else ())


def text_of(profile: PolicyInput, name: str = "policy") -> str:
    if isinstance(profile, Mapping):  # Indented, so that the line of a fault says which key it is in.
        return json.dumps(decode(encode(profile, "bad_policy")), indent=2, ensure_ascii=False)
    try:
        return profile if isinstance(profile, str) else profile.decode(json.detect_encoding(profile))
    except UnicodeError as error:
        raise ToolgateError("bad_policy", f"{name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.") from error


def _read_files(source: PolicySource) -> list[str]:
    """Adds the files that the core wants, and gives their paths. An agent must not make one that is absent, either."""
    tried: dict[str, Path] = {}
    while name := current().request("wanted_file", source=source, tried=list(tried)):
        file = tried[name] = Path(os.path.abspath(os.path.expanduser(name)))
        if file.is_file() and file.stat().st_size > MAX_ENCODED_POLICY_BYTES:
            raise ToolgateError("too_large", f"The policy file {name} is larger than 1 MiB.")
        if file.is_file():
            source["files"][name] = text_of(file.read_bytes(), name)
    return [str(file) for file in tried.values() if not file.is_dir()]


def allowed() -> GuardResult:
    """A result built by hand, for a program that has guards of its own."""
    return {"allowed": True, "reason": None, "requires_approval": False}


def blocked(reason: str) -> GuardResult:
    return {"allowed": False, "reason": reason, "requires_approval": True}
