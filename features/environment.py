"""The state of a scenario, for behave. The steps for the Python host are in steps/."""

import os
from functools import cached_property

from toolgate import Registry, ToolgateError, load_policy


class World:
    def __init__(self):
        self.registry = Registry()
        self.notices = []
        self.answer = {}
        self.typed = ""
        self.input_fails = False

    @cached_property
    def policy(self):
        return load_policy(self.text)

    @cached_property
    def session(self):
        return self.policy.session(on_decision=self.hear)

    def hear(self, news):
        if "notice" in news["decision"]:
            self.notices.append(news["decision"]["notice"])

    def act(self, action):
        assert "error" not in self.answer, "An earlier action failed."
        try:
            self.answer = action() or {}
        except ToolgateError as error:
            self.answer = {"error": {"code": error.code, "message": error.message}}


def before_scenario(context, scenario):
    os.environ.pop("TOOLGATE_PROFILE", None)
    context.world = World()
