"""The approval gate, which prompts on standard input and output."""

import io
import json
from unittest.mock import patch

from behave import step, use_step_matcher

from toolgate import ApprovalGate

use_step_matcher("re")


class BrokenInput(io.StringIO):
    def readline(self, *_):
        raise OSError("The terminal is gone.")


@step("an approval gate with (.+)")
def make_gate(context, settings):
    context.world.gate = ApprovalGate(**json.loads(settings))


@step('the person types (".*")')
def types(context, text):
    context.world.typed = json.loads(text)


@step("the input fails")
def input_fails(context):
    context.world.input_fails = True


@step("the gate is asked about (.+)")
def ask_gate(context, call):
    world = context.world

    def action():
        typed = BrokenInput() if world.input_fails else io.StringIO(world.typed)
        with patch("sys.stdin", typed), patch("sys.stdout", io.StringIO()) as shown:
            approved = world.gate.approved(**json.loads(call))
        prompt = shown.getvalue()
        return {
            "approved": approved,
            "prompt": prompt,
            "prompted": bool(prompt),
            "last_decision": world.gate.last_decision,
        }

    world.act(action)
    world.typed = ""
