"""Policies, guards and the registry."""

import json
import os
import tempfile
from pathlib import Path

from behave import step, use_step_matcher

import toolgate

use_step_matcher("re")


def from_file(world):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "policy.yaml")
        file.write_text(world.text, "utf-8")
        return toolgate.load_policy(file)


SOURCES = {
    "YAML text": lambda world: toolgate.load_policy(world.text),
    "a plain object": lambda world: toolgate.load_policy(json.loads(world.text)),
    "the registry": lambda world: world.registry.policy(world.registry.create(world.text)["name"]),
    "a YAML file": from_file,
}


@step("the policy `(.*)`")
def give_policy(context, text):
    context.world.text = text


@step("the policy is loaded from (.+)")
def load(context, source):
    def action():
        context.world.policy = SOURCES[source](context.world)
        return context.world.policy.profile

    context.world.act(action)


@step("the guards check (.+)")
def check_guards(context, query):
    context.world.act(lambda: context.world.policy.check_guard(**json.loads(query)))


@step("a result is built by hand as allowed")
def build_allowed(context):
    context.world.act(toolgate.allowed)


@step('a result is built by hand as blocked by "(.*)"')
def build_blocked(context, reason):
    context.world.act(lambda: toolgate.blocked(reason))


@step('TOOLGATE_PROFILE is "(.*)"')
def set_variable(context, name):
    os.environ["TOOLGATE_PROFILE"] = name


@step('the registry (create|update|get|delete)s [`"](.*)[`"]')
def use_registry(context, method, text):
    context.world.act(lambda: getattr(context.world.registry, method)(text))


@step('the registry defaults to "(.*)"')
def set_default(context, name):
    context.world.act(lambda: context.world.registry.set_default(name))


@step("the registry lists its profiles")
def list_profiles(context):
    context.world.act(lambda: {"names": [profile["name"] for profile in context.world.registry.list()]})


@step("the registry picks a profile for (.+)")
def pick_profile(context, choice):
    context.world.act(lambda: context.world.registry.effective(**json.loads(choice)))


@step('the registry checks "(.*)" under "(.*)"')
def check_under(context, tool, name):
    context.world.act(lambda: context.world.registry.policy(name).check_guard(tool=tool))
