"""The gate judges the arguments that a tool of OpenAI Agents gets, as far as its JSON schema tells."""

import json
import math
from typing import Literal

import pydantic
import pytest
from agents import (
    FunctionTool,
    Runner,
    function_tool,
)

from frameworks.drivers.openai_agents_driver import run_to_end
from frameworks.openai_agents_shop import shop
from frameworks.world import SHOP, Call, totals
from toolgate.adapters.openai_agents import gate


class Line(pydantic.BaseModel):
    amount: int | None = 600


@pytest.mark.parametrize("is_strict", [True, False])
@pytest.mark.parametrize(
    ("when", "args"),
    [
        ({"force": {"eq": True}}, {}),
        ({"amount": {"eq": 600}}, {"amount": "6_00"}),
        ({"amount": {"eq": 1}}, {"amount": True}),
        ({"line.amount": {"eq": 600}}, {"line": {}}),
        ({"line.amount": {"eq": 700}}, {"line": {"amount": "7_00"}}),
    ],
)
async def test_a_rule_sees_the_defaults_and_conversions_that_the_tool_would_get(when, args, is_strict):
    @function_tool(name_override="lookup", strict_mode=is_strict)
    def tool(amount: int = 0, force: bool = True, line: Line | None = None):
        desk.ran.append(amount)

    calls = [Call("l1", "lookup", args), Call("l2", "lookup", {"amount": "5", "force": "no"})]
    desk = shop(calls, "Done.", policy={**SHOP, "deny": [{"match": "tool(lookup)", "when": when}]})
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[tool])), "Go.")
    assert desk.ran == [5]


@pytest.mark.parametrize("is_strict", [True, False])
@pytest.mark.parametrize("rules", [{}, {"allow": [{"match": "tool(pay)", "when": {"**": {"eq": "dry"}}}]}])
@pytest.mark.parametrize(("args", "name"), [({"mode": "dry"}, "mode"), ({"lines": [{"mode": "dry"}]}, "lines.mode")])
async def test_an_argument_that_a_function_would_not_get_is_refused_without_a_pause(args, name, rules, is_strict):
    @function_tool(strict_mode=is_strict)
    def pay(lines: list[Line] | None = None):
        desk.ran.append(lines)

    desk = shop([Call("p1", "pay", args)], "Done.", policy=rules)
    result = await Runner.run(gate(desk.session, desk.agent.clone(tools=[pay])), "Go.")
    assert (result.final_output, desk.ran, totals(desk.session)["calls"]) == ("Done.", [], 0)
    assert f"takes no argument `{name}`" in desk.told()


async def test_a_misspelt_key_in_an_edit_does_not_run_a_default():
    @function_tool(strict_mode=False)
    def pay(amount: int = 600):
        desk.ran.append(amount)

    misspelt = {"approve": True, "args": {"amont": 5}}
    desk = shop([Call("p1", "pay", {"amount": 20})], "Done.", policy={}, approver=lambda _: misspelt)
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[pay])), "Go.")
    assert (desk.ran, "takes no argument `amont`" in desk.told()) == ([], True)


async def test_a_default_that_json_cannot_hold_is_left_to_the_tool():
    @function_tool(name_override="lookup", strict_mode=False)
    def tool(most: float = math.inf):
        desk.ran.append(most)

    desk = shop([Call("l1", "lookup")], "Done.")
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[tool])), "Go.")
    assert desk.ran == [math.inf]


class Draft(pydantic.BaseModel):
    kind: Literal["draft"]
    mode: str = ""


class Post(pydantic.BaseModel):
    kind: Literal["post"]
    to: str = "all"


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ({"kind": "draft", "mode": "dry"}, "Sent."),
        ({"kind": "post", "to": "me", "mode": "dry"}, "takes no argument `message.mode`"),
        ({"kind": "post"}, "is denied"),
    ],
)
async def test_a_tag_says_which_model_of_a_union_is_judged(message, told):
    @function_tool(name_override="lookup")
    def send(message: Draft | Post):
        return "Sent."

    rules = {**SHOP, "deny": [{"match": "tool(lookup)", "when": {"message.to": {"eq": "all"}}}]}
    desk = shop([Call("l1", "lookup", {"message": message})], "Done.", policy=rules)
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[send])), "Go.")
    assert told in desk.told()


async def test_a_function_gets_any_key_in_a_dict_or_in_a_model_that_takes_extras():
    class Open(pydantic.BaseModel, extra="allow"):
        name: str = ""

    @function_tool(name_override="lookup", strict_mode=False)
    def tool(tags: dict, open: Open):
        desk.ran.append((tags, open.model_extra))

    desk = shop([Call("l1", "lookup", {"tags": {"a": {"b": 1}}, "open": {"c": 2}})], "Done.")
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[tool])), "Go.")
    assert desk.ran == [({"a": {"b": 1}}, {"c": 2})]


async def test_a_tool_that_parses_its_own_arguments_gets_those_that_were_judged():
    async def invoke(context, arguments):
        return arguments

    items = {"type": "array", "items": {"type": ["integer", "null"]}}
    schema = {"properties": {"force": {"type": "boolean"}, "ids": items, "limit": {"default": 3}}}
    desk = shop([Call("l1", "lookup", {"force": "false", "ids": ["1", None, "x"]})], "Done.")
    tool = FunctionTool("lookup", "", schema, invoke, strict_json_schema=False)
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[tool])), "Go.")
    assert json.loads(desk.told()) == {"force": False, "ids": [1, None, "x"], "limit": 3}


async def test_blank_arguments_are_none_and_unreadable_ones_are_refused_without_a_pause(stream):
    desk = shop([Call("c1", "crash", "")], [Call("l1", "lookup", '{"order": ')], "Done.")
    result = await run_to_end(gate(desk.session, desk.agent), "Go.", stream)
    assert (result.final_output, totals(desk.session)["calls"]) == ("Done.", 1)
    assert "not a JSON object" in desk.told()
