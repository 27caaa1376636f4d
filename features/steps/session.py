"""The events of a session."""

import json

from behave import step, use_step_matcher

use_step_matcher("re")


def send(context, **event):
    context.world.act(lambda: context.world.session.handle(event))


@step("the host sends (.+)")
def sends(context, event):
    send(context, **json.loads(event))


@step("the model takes a turn")
def takes_turn(context):
    send(context, event="turn")


@step('the model replies (".*")')
def replies(context, text):
    send(context, event="response", text=json.loads(text))


@step('the model calls "(.*)" as "(.*)"')
def calls(context, tool, id):
    send(context, event="call", id=id, tool=tool, args={"q": id})


@step(r'"(\w+)" (succeeds|fails)')
def ends(context, id, ending):
    send(context, event="result", id=id, failed=ending == "fails")


@step(r'"(\w+)" is approved')
def is_approved(context, id):
    send(context, event="resolve", id=id, approve=True)


@step("the log is read")
def read_log(context):
    context.world.act(lambda: {"notices": context.world.notices})
