"""The gate judges the arguments that a tool of Pydantic AI gets, from its schema and from other capabilities."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr
from pydantic_ai import (
    FunctionToolset,
    ModelRetry,
    Tool,
    UserError,
)
from pydantic_ai.capabilities import Hooks

from frameworks.drivers.pydantic_ai_driver import ScriptedModel
from frameworks.pydantic_ai_shop import REFUNDED, Order, Shop
from frameworks.world import (
    Call,
    lookup,
    pending,
    refund,
    scripted,
)
from toolgate import ToolgateError


async def queued_for(tool, args):
    """The arguments of a queued refund as the approver sees them, and what the tool then returns."""
    shop = Shop({"ask": [{"match": "tool(refund)", "approver": "manager"}]}, tools=[Tool(tool, name="refund")])
    await shop.say([Call("r1", "refund", args)], "It is queued.")
    return pending(shop.session)[0]["call"]["args"], (await shop.approve_queued()).output


async def test_the_gate_sees_defaults_and_the_tool_gets_its_types():
    def pay(amount: Decimal, on: date, tags: set[str], note: Path = Path("a.txt")):
        return amount, on, tags, note

    shown, got = await queued_for(pay, {"amount": "10.10", "on": "2030-01-02", "tags": ["b", "a"]})
    assert shown == {"amount": 10.1, "on": "2030-01-02", "tags": ["a", "b"], "note": "a.txt"}
    assert got == (Decimal("10.10"), date(2030, 1, 2), {"a", "b"}, Path("a.txt"))


@pytest.mark.parametrize("args", [{"order": "a"}, {"it": {"order": "a"}}])
async def test_the_fields_of_a_lone_model_are_the_arguments(args):
    def pay(it: Order):
        return it

    assert await queued_for(pay, args) == ({"order": "a", "amount": 500}, Order(order="a"))


async def test_what_a_schema_would_not_make_again_is_judged_as_written():
    def in_cents(amount: Annotated[int, AfterValidator(lambda euros: euros * 100)]):
        return amount

    def with_secret(pin: SecretStr):
        return pin.get_secret_value()

    def with_key(key: Annotated[UUID, Field(default_factory=uuid4)]):
        return type(key)

    assert await queued_for(in_cents, {"amount": 5}) == ({"amount": 5}, 500)
    assert await queued_for(with_secret, {"pin": "1234"}) == ({"pin": "1234"}, "1234")
    assert await queued_for(with_key, {}) == ({}, UUID)


async def test_one_argument_that_stays_as_written_does_not_hide_the_others():
    def pay(pin: SecretStr, key: Annotated[UUID, Field(default_factory=uuid4)], amount: int, force: bool = True):
        return pin.get_secret_value(), amount

    shown, got = await queued_for(pay, {"pin": "1234", "amount": "6_00"})
    assert (shown, got) == ({"pin": "1234", "amount": 600, "force": True}, ("1234", 600))


async def test_a_queued_tool_can_tell_a_field_that_was_left_out_from_a_null():
    class Change(BaseModel):
        name: str | None = None
        phone: str | None = None
        email: str | None = None

    def update(change: Change):
        return change.model_dump(exclude_unset=True)

    written = {"name": "a", "phone": None}
    assert await queued_for(update, written) == (written, written)


@pytest.mark.parametrize("written", [{"id": "order-8"}, '{"order": "order-8"'])
async def test_arguments_that_a_hook_has_repaired_are_judged_as_repaired(written):
    class Raw(ScriptedModel):
        async def request(self, *request):
            reply = await super().request(*request)
            for call in reply.tool_calls:
                call.args = written
            return reply

    shop = Shop({"deny": [{"match": "tool(lookup)", "when": {"order": {"eq": "order-8"}}}]})
    repair = Hooks(before_tool_validate=lambda ctx, **_: {"order": "order-8"})
    await shop.say(capabilities=[repair], model=Raw(scripted([[lookup("l1")], "Done."])))
    assert shop.ran == []


async def test_a_repair_that_the_schema_would_not_make_again_runs_nothing():
    def pay(amount: Annotated[int, AfterValidator(lambda euros: euros * 100)]):
        pytest.fail("It ran.")

    shop = Shop(tools=[Tool(pay, name="lookup")])
    repair = Hooks(before_tool_validate=lambda ctx, **_: {"amount": 5})
    await shop.say([Call("l1", "lookup", {"euros": 5})], "Done.", capabilities=[repair])
    assert "cannot be judged" in shop.told("l1")


async def test_a_default_that_only_a_json_schema_has_is_judged():
    schema = {"type": "object", "properties": {"force": {"type": "boolean", "default": True}}}
    shop = Shop({"deny": [{"match": "tool(lookup)", "when": {"force": {"eq": True}}}]}, tools=[])
    tool = Tool.from_schema(lambda force=True: shop.ran.append(force), "lookup", "", schema)
    calls = [Call("l1", "lookup"), Call("l2", "lookup", {"force": False})]
    await shop.say(calls, "Done.", toolsets=[FunctionToolset([tool])])
    assert shop.ran == [False]


async def test_an_argument_that_is_neither_json_nor_comparable_reaches_its_tool():
    class Handle:
        def __init__(self, order):
            self.order = order

    def find(order: Annotated[str, AfterValidator(Handle)], amount: int):
        return order.order

    shop = Shop(tools=[Tool(find, name="refund")])
    await shop.answer(await shop.say([refund("r1", order="a")]), {"r1": True}, "Done.")
    assert shop.told("r1") == "a"


async def test_an_edit_has_to_pass_the_tools_own_validator():
    def check(ctx, order, amount):
        if amount % 10:
            raise ModelRetry("Tens only.")

    shop = Shop(tools=[])
    shop.agent.tool_plain(args_validator=check)(shop.refund)
    await shop.say([refund("r1", 500)], "It is queued.")
    with pytest.raises(ToolgateError, match="Tens only"):
        await shop.approve_queued(args=refund("r1", 25).args)
    assert (await shop.approve_queued(args=refund("r1").args)).output == REFUNDED


@pytest.mark.parametrize("hook", ["after_tool_validate", "tool_execute", "before_tool_execute"])
async def test_arguments_that_another_capability_changes_do_not_get_past_a_rule(hook):
    async def change(ctx, *, call, tool_def, args, handler=None):
        changed = {"order": "order-8"}
        return await handler(changed) if handler else changed

    shop = Shop({"deny": [{"match": "tool(lookup)", "when": {"order": {"eq": "order-8"}}}]})
    with pytest.raises(UserError, match="after_tool_validate") if hook == "before_tool_execute" else nullcontext():
        await shop.say([lookup("l1")], "Done.", capabilities=[Hooks(**{hook: change})])
    assert shop.ran == []


class Job(BaseModel):
    env: str = "prod"
    hosts: Annotated[int, Field(le=100)] = 1
    id: UUID = Field(default_factory=uuid4)


async def test_an_id_that_is_drawn_hides_none_of_the_fields_around_it():
    def deploy(jobs: list[Job], spare: Annotated[Job, Field(default_factory=Job)]):
        return [job.hosts for job in jobs], jobs[1].id

    given = uuid4()
    shown, got = await queued_for(deploy, {"jobs": [{"hosts": "2"}, {"id": str(given)}]})
    usual = {"env": "prod", "hosts": 1}
    assert shown == {"jobs": [usual | {"hosts": 2}, usual | {"id": str(given)}], "spare": usual}
    assert got == ([2, 1], given)


async def test_a_conversion_in_each_item_of_a_list_hides_none_of_their_defaults():
    class Line(BaseModel):
        cents: Annotated[int, AfterValidator(lambda euros: euros * 100)]
        to: str = "all"

    def pay(lines: list[Line]):
        return [line.cents for line in lines]

    shown, got = await queued_for(pay, {"lines": [{"cents": 5}, {"cents": 6}]})
    assert (shown, got) == ({"lines": [{"cents": 5, "to": "all"}, {"cents": 6, "to": "all"}]}, [500, 600])


async def test_a_record_that_refers_to_itself_reaches_its_tool():
    @dataclass
    class Record:
        order: str
        links: list

    def look_up(order):
        record = Record(order, [])
        record.links.append(record)
        return record

    def find(order: Annotated[str, AfterValidator(look_up)]):
        return order.order

    shop = Shop(tools=[Tool(find, name="lookup")])
    await shop.say([lookup("l1")], "Done.")
    assert shop.told("l1") == "order-7"


async def deployed_with(hook, change):
    """The shop after a call to deploy to `test`, whose jobs a hook changes in place. Nothing may go to `prod`."""

    def deploy(jobs: list[Job]):
        shop.ran += [(job.env, job.hosts) for job in jobs]

    def change_in_place(ctx, *, call, tool_def, args):
        change(args["jobs"])
        return args

    rules = {"deny": [{"match": "tool(lookup)", "when": {"jobs.*.env": {"eq": "prod"}}}]}
    shop = Shop(rules, tools=[Tool(deploy, name="lookup")])
    calls = [Call("l1", "lookup", {"jobs": [{"env": "test"}]})]
    await shop.say(calls, "Done.", capabilities=[Hooks(**{hook: change_in_place})])
    return shop


TO_PROD = [lambda jobs: setattr(jobs[0], "env", "prod"), lambda jobs: jobs.append(Job())]


@pytest.mark.parametrize("change", TO_PROD)
async def test_a_change_in_place_is_judged_if_it_comes_in_time(change):
    shop = await deployed_with("after_tool_validate", change)
    assert (shop.ran, "is denied" in shop.told("l1")) == ([], True)


@pytest.mark.parametrize("change", TO_PROD)
async def test_a_change_in_place_is_refused_if_it_comes_after_the_judging(change):
    with pytest.raises(UserError, match="after_tool_validate"):
        await deployed_with("before_tool_execute", change)


@pytest.mark.parametrize(("hosts", "ran"), [(100, [("test", 100)]), (101, [])])
async def test_a_hooks_value_runs_only_if_the_schema_would_make_it(hosts, ran):
    shop = await deployed_with("after_tool_validate", lambda jobs: setattr(jobs[0], "hosts", hosts))
    assert (shop.ran, "cannot be judged" in shop.told("l1")) == (ran, not ran)
