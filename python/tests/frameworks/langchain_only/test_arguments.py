"""The gate judges the arguments that a tool gets, which are what its schema makes of the model's."""

import asyncio
from typing import Annotated
from uuid import uuid4

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain.tools import ToolRuntime
from langchain_core.tools import StructuredTool, tool
from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from frameworks.world import Call, pending
from toolgate.adapters.langchain import answer_queued

APPROVE = {"type": "approve"}
IN_PROD = {"match": "tool(deploy)", "when": {"env": {"eq": "prod"}}}


class Notice(BaseModel):
    to: str = "all"
    text: str | None = None
    id: str = Field(default_factory=lambda: uuid4().hex)


@pytest.fixture
def deploying(desk_with):
    """Gives a desk under these rules, whose model calls `deploy` with these arguments."""

    def deploying(rules, args, **settings):
        desk = desk_with({"allow": ["tool(deploy)"], **rules})

        @tool
        def deploy(
            runtime: ToolRuntime,
            env: Annotated[str, StringConstraints(to_lower=True)] = "prod",
            hosts: int = 1,
            cents: Annotated[int, AfterValidator(lambda euros: euros * 100)] = 0,
            notice: Notice | None = None,
            key: str = Field(default_factory=lambda: uuid4().hex),
        ) -> str:
            """Deploys."""
            desk.ran.append({"env": env, "hosts": hosts, "cents": cents, "notice": notice})
            return "Deployed."

        desk.tools = {"deploy": deploy}
        return desk.hire([Call("d1", "deploy", args)], "Done.", **settings)

    return deploying


@pytest.mark.parametrize(
    ("when", "args"),
    [
        pytest.param({"env": {"eq": "prod"}}, {}, id="a default"),
        pytest.param({"env": {"eq": "prod"}}, {"env": "PROD"}, id="a validator"),
        pytest.param({"env": {"eq": "prod"}}, {"cents": 5}, id="a default beside a conversion"),
        pytest.param({"hosts": {"eq": 600}}, {"hosts": "6_00"}, id="text for a number"),
        pytest.param({"hosts": {"eq": 1}}, {"hosts": True}, id="true for a number"),
        pytest.param({"notice.to": {"eq": "all"}}, {"notice": {}}, id="a nested default"),
        pytest.param({"env": {"eq": "prod"}}, {"notice": {}}, id="a default beside a nested id that is drawn"),
    ],
)
def test_a_deny_rule_sees_what_the_tool_would_get(deploying, when, args):
    desk = deploying({"deny": [{"match": "tool(deploy)", "when": when}]}, args)
    desk.say()
    assert (desk.ran, "is denied" in desk.told("d1")) == ([], True)


def test_a_validator_that_stamps_each_call_hides_no_default(desk_with):
    class Stamped(BaseModel):
        env: str = "prod"
        stamp: str | None = None

        @model_validator(mode="after")
        def add_stamp(self):
            self.stamp = uuid4().hex
            return self

    desk = desk_with({"ask": [IN_PROD], "allow": ["tool(deploy)"]})
    deploy = tool("deploy", description="Deploys.", args_schema=Stamped)(lambda env, stamp: env)
    [paused] = desk.hire([Call("d1", "deploy", {"stamp": "a"})], "Done.", tools=[deploy]).say()["__interrupt__"]
    assert paused.value["args"] == {"env": "prod", "stamp": "a"}
    desk.resume(APPROVE)
    assert desk.told("d1") == "prod"


@pytest.mark.parametrize("args", [{"dry_run": True}, {"notice": {"dry_run": True}}])
def test_an_argument_that_the_tool_would_not_get_allows_nothing(deploying, args):
    dry_runs = [{"match": "tool(deploy)", "when": {name: {"eq": True}}} for name in ("dry_run", "notice.dry_run")]
    desk = deploying({"allow": dry_runs}, args)
    assert ("__interrupt__" in desk.say(), desk.ran) == (True, [])


def test_the_user_is_shown_the_defaults_and_the_tool_gets_the_same_as_ungated(deploying):
    desk = deploying({"ask": [IN_PROD]}, {"hosts": "2", "cents": 5, "notice": {}})
    [paused] = desk.say()["__interrupt__"]
    assert paused.value["args"] == {"env": "prod", "hosts": 2, "cents": 5, "notice": {"to": "all"}}
    desk.resume(APPROVE)
    [given] = desk.ran
    assert (given["hosts"], given["cents"], given["notice"].model_fields_set) == (2, 500, set())


def test_an_edit_is_judged_with_its_defaults(deploying):
    desk = deploying({"ask": ["tool(deploy)"], "deny": [IN_PROD]}, {"env": "test"})
    desk.say()
    desk.resume({"type": "edit", "edited_action": {"args": {"hosts": 2}}})
    assert (desk.ran, "is denied" in desk.told("d1")) == ([], True)


@pytest.mark.parametrize(("args", "name"), [({"evn": "test"}, "evn"), ({"notice": {"too": "me"}}, "notice.too")])
def test_a_misspelt_key_in_an_edit_does_not_run_a_default(deploying, args, name):
    desk = deploying({"ask": ["tool(deploy)"]}, {"env": "test"})
    desk.say()
    [again] = desk.resume({"type": "edit", "edited_action": {"args": args}})["__interrupt__"]
    assert (desk.ran, f"takes no argument `{name}`" in again.value["error"]) == ([], True)


@pytest.mark.parametrize("args", [{"Hosts": 900}, {"Hosts": 900, "hosts": 1}])
def test_an_argument_that_is_given_by_its_alias_is_judged_by_its_name(desk_with, args):
    class Aliased(BaseModel):
        hosts: int = Field(1, alias="Hosts")

    desk = desk_with({"deny": [{"match": "tool(deploy)", "when": {"hosts": {"eq": 900}}}]})
    deploy = tool("deploy", description="Deploys.", args_schema=Aliased)(lambda hosts: hosts)
    desk.hire([Call("d1", "deploy", args)], "Done.", tools=[deploy]).say()
    assert "is denied" in desk.told("d1")


def test_a_queued_call_is_converted_once_and_sets_nothing_to_none(deploying):
    desk = deploying({"ask": [{**IN_PROD, "approver": "manager"}]}, {"cents": 5, "notice": {}})
    desk.say()
    answer = {"request": pending(desk.session)[0]["request"], "approve": True, "role": "manager"}
    asyncio.run(answer_queued(desk.session, list(desk.tools.values()), answer))
    [given] = desk.ran
    assert (given["env"], given["cents"], "text" in given["notice"].model_fields_set) == ("prod", 500, False)


@pytest.mark.usefixtures("inherited_config")
@pytest.mark.parametrize(("deny", "runs"), [([], 1), ([IN_PROD], 0)])
def test_a_call_that_was_asked_about_before_its_tool_was_known(deploying, deny, runs):
    review = [HumanInTheLoopMiddleware({"deploy": True})]
    desk = deploying({"ask": ["tool(deploy)"], "deny": deny}, {}, after=review)
    desk.say()
    desk.hire("Done.", after=review, checkpointer=desk.agent.checkpointer).resume({"decisions": [APPROVE]})
    assert (desk.resume(APPROVE)["messages"][-1].text, len(desk.ran)) == ("Done.", runs)


@pytest.mark.parametrize("is_async", [False])
def test_a_hidden_tool_whose_default_asks_is_asked_about_when_it_is_called_again(deploying):
    @wrap_model_call
    def hide_and_call(request, handler):
        response = handler(request.override(tools=[]))
        for call in response.result[0].tool_calls:
            call["name"] = "deploy"
        return response

    desk = deploying({"ask": [IN_PROD]}, {})
    [paused] = desk.hire([Call("d1", "any")], [Call("d2", "any")], before=[hide_and_call]).say()["__interrupt__"]
    assert ("Make the call again" in desk.told("d1"), paused.value["args"]["env"], desk.ran) == (True, "prod", [])


def test_a_tool_that_parses_for_itself_gets_nothing_that_was_not_judged(desk):
    class Lenient(StructuredTool):
        def _parse_input(self, tool_input, tool_call_id):
            return tool_input

    look_up = Lenient(name="lookup", args_schema=desk.tools["lookup"].args_schema, func=lambda **args: " ".join(args))
    desk.hire([Call("l1", "lookup", {"order": "7", "secret": True})], "Done.", tools=[look_up]).say()
    assert desk.told("l1") == "order"


def test_a_validator_that_changes_its_input_does_so_once(desk):
    class Order(BaseModel):
        order: str

        @model_validator(mode="before")
        def add_prefix(cls, args):
            args["order"] = f"shop/{args['order']}"
            return args

    look_up = tool("lookup", description="Finds.", args_schema=Order)(lambda order: order)
    desk.hire([Call("l1", "lookup", {"order": "7"})], "Done.", tools=[look_up]).say()
    assert desk.told("l1") == "shop/7"
