"""The checks on a scenario's latest answer. features/README.md lists the steps."""

import json

from behave import step, use_step_matcher

use_step_matcher("re")


def at(value, path):
    for key in path.split("."):
        value = value[int(key)] if isinstance(value, list) else (value or {}).get(key)
    return value


def read(context, path):
    answer = context.world.answer
    assert path.startswith("error.") or "error" not in answer, answer
    return at(answer, path)


def assert_equal(actual, expected):
    # In Python, `True == 1`.
    assert (actual, isinstance(actual, bool)) == (expected, isinstance(expected, bool)), f"It is {actual!r}."


@step(r"`([\w.]+)` is ([\d.]+|\D.*)")
def is_equal(context, path, value):
    assert_equal(read(context, path), json.loads(value))


@step(r'`([\w.]+)` (contains|lacks|begins with) (".*")')
def has_text(context, path, how, quoted):
    value, text = read(context, path), json.loads(quoted)
    holds = value.startswith(text) if how == "begins with" else text in value
    assert holds == (how != "lacks"), f"It is {value!r}."


@step(r"`([\w.]+)` is (\d+) short of the policy's `([\w.]+)`")
def is_short_of(context, path, distance, setting):
    assert_equal(at(context.world.policy.profile, setting) - read(context, path), int(distance))


@step("the figures are:")
def has_figures(context):
    for path, cell in context.table[0].items():
        assert_equal(read(context, path), json.loads(cell))


@step(r'it fails with "(\w+)"')
def fails_with(context, code):
    assert_equal(read(context, "error.code"), code)
