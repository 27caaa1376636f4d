"""A rule names an argument of Pydantic AI as the model is shown it, through a lone parameter and through aliases."""

from dataclasses import dataclass

import pydantic
import pytest
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, with_config
from pydantic_ai import AbstractToolset, FunctionToolset, Tool, ToolApproved
from pydantic_ai.toolsets import ToolsetTool
from typing_extensions import TypedDict

from frameworks.pydantic_ai_shop import Order, Shop, queued_for
from frameworks.world import Call, pending
from toolgate import ToolgateError

BY_EITHER = ConfigDict(alias_generator=str.upper, populate_by_name=True)


class Strict(Order, extra="forbid"):
    pass


class Plain(TypedDict):
    order: str
    amount: int


class OwnToolset(AbstractToolset):
    """It holds a tool without being a `FunctionToolset`."""

    id = None

    def __init__(self, tool):
        self.tool = tool

    async def get_tools(self, ctx):
        validator = self.tool.function_schema.validator
        return {
            "lookup": ToolsetTool(toolset=self, tool_def=self.tool.tool_def, max_retries=0, args_validator=validator)
        }

    async def call_tool(self, name, tool_args, ctx, tool):
        return await self.tool.function_schema.call(tool_args, ctx)


async def is_denied(toolset, args, when):
    shop = Shop({"deny": [{"match": "tool(lookup)", "when": when}]}, tools=[])
    await shop.say([Call("l1", "lookup", args)], "Done.", toolsets=[toolset])
    return "is denied" in shop.told("l1")


@pytest.mark.parametrize("model", [Order, Strict])
@pytest.mark.parametrize("args", [{"order": "a"}, {"it": {"order": "a"}}])
async def test_the_fields_of_a_lone_model_are_the_arguments(args, model):
    def pay(it: model):
        return it

    assert await queued_for(pay, args) == ({"order": "a", "amount": 500}, model(order="a"))


@pytest.mark.parametrize("model", [Order, Strict, Plain])
@pytest.mark.parametrize("is_wrapped", [False, True])
async def test_a_lone_parameter_may_have_the_name_of_one_of_its_fields(model, is_wrapped):
    def pay(order: model):
        return dict(order)

    args = {"order": "a", "amount": 900}
    assert await queued_for(pay, {"order": args} if is_wrapped else args) == (args, args)


async def test_a_lone_model_is_judged_by_its_fields_in_any_toolset():
    def pay(order: Order):
        pass

    def charge(it: Order):
        pass

    def send(it: Plain):
        pass

    renamed = FunctionToolset([pay]).prefixed("shop").renamed({"lookup": "shop_pay"})
    for toolset in (renamed, OwnToolset(Tool(charge, name="lookup")), OwnToolset(Tool(send, name="lookup"))):
        assert await is_denied(toolset, {"order": "a", "amount": "9_00"}, {"amount": {"eq": 900}})


@pytest.mark.parametrize("toolset_of", [lambda tool: FunctionToolset([tool]), OwnToolset])
async def test_a_lone_dict_does_not_pass_for_the_arguments_of_a_json_schema(toolset_of):
    schema = {"type": "object", "properties": {"dry_run": {"type": "boolean", "default": False}}}
    toolset = toolset_of(Tool.from_schema(lambda **_: "It ran.", "lookup", "", schema))
    assert await is_denied(toolset, {"params": {"dry_run": True}}, {"dry_run": {"eq": False}})


class Chosen(BaseModel, populate_by_name=True):
    env: str = Field("test", validation_alias=AliasChoices("ENV", "stage"))


class Forbidding(Chosen, extra="forbid"):
    pass


@pydantic.dataclasses.dataclass(config=BY_EITHER)
class Declared:
    env: str


@pytest.mark.parametrize("model", [Chosen, Forbidding, Declared])
@pytest.mark.parametrize("key", ["ENV", "env"])
async def test_a_field_is_judged_by_its_name_in_the_schema_whichever_it_was_given_by(model, key):
    def deploy(job: model, note: str):
        return job.env

    shown, got = await queued_for(deploy, {"job": {key: "prod"}, "note": ""})
    assert (shown["job"]["ENV"], got) == ("prod", "prod")


@with_config(BY_EITHER)
class Typed(TypedDict):
    env: str


@with_config(BY_EITHER)
@dataclass
class Standard:
    env: str


@pytest.mark.parametrize("model", [Typed, Standard])
async def test_a_key_stays_if_the_tool_gets_its_value_under_another_name(model):
    def deploy(job: model, note: str):
        pass

    shown, _ = await queued_for(deploy, {"job": {"ENV": "prod", "dry": True}, "note": ""})
    assert shown["job"] == {"ENV": "prod", "env": "prod"}


@pytest.mark.parametrize("role", [None, "manager"])
async def test_a_misspelt_key_in_an_edit_does_not_run_a_default(role):
    def pay(it: Order):
        shop.ran.append(it)

    shop = Shop({"ask": [{"match": "tool(refund)", "approver": role}]}, tools=[Tool(pay, name="refund")])
    result = await shop.say([Call("r1", "refund", {"order": "a", "amount": 20})], "It is queued.")
    misspelt = {"order": "a", "amont": 5}
    if role:
        with pytest.raises(ToolgateError, match="takes no argument `amont`"):
            await shop.approve_queued(args=misspelt)
    else:
        await shop.answer(result, {"r1": ToolApproved(override_args=misspelt)}, "Done.")
        assert "takes no argument `amont`" in shop.told("r1")
    assert shop.ran == []


async def test_an_edit_may_keep_the_keys_that_were_shown():
    class Aliased(BaseModel):
        model_config = BY_EITHER
        amount: int

    def pay(it: Aliased):
        return it.amount

    written = {"amount": 20, "why": "Late."}
    shop = Shop({"ask": ["tool(refund)"]}, tools=[Tool(pay, name="refund")])
    paused = await shop.say([Call("r1", "refund", written)])
    await shop.answer(paused, {"r1": ToolApproved(override_args=written | {"amount": 5})}, "Done.")
    assert shop.told("r1") == "5"

    shop = Shop({"ask": [{"match": "tool(refund)", "approver": "manager"}]}, tools=[Tool(pay, name="refund")])
    await shop.say([Call("r1", "refund", written)], "It is queued.")
    shown = pending(shop.session)[0]["call"]["args"]
    assert (await shop.approve_queued(args=shown | {"AMOUNT": 5})).output == 5
