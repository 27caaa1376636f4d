"""Profiles by name."""

import os
from typing import Any, cast

from ._module import Handle, current
from ._policy import Policy
from ._source import PolicyInput, text_of
from .protocol import Profile


class Registry:
    """Profiles under the `name` in their text, beside the built-in ones, which cannot be changed or deleted."""

    def __init__(self) -> None:
        instance = current()
        self._handle = Handle(instance, instance.request("open_registry"))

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
