"""The gate judges the arguments that a tool of Pydantic AI gets, from its schema and from other capabilities."""

import itertools
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import AfterValidator, BaseModel, Field, HttpUrl, SecretStr, model_validator
from pydantic_ai import (
    FunctionToolset,
    ModelResponse,
    ModelRetry,
    TextPart,
    Tool,
    ToolCallPart,
    UserError,
)
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.function import FunctionModel

from frameworks.drivers.pydantic_ai_driver import ScriptedModel
from frameworks.pydantic_ai_shop import REFUNDED, Order, Shop, queued_for
from frameworks.world import (
    Call,
    lookup,
    refund,
    scripted,
)
from toolgate import ToolgateError


def looking_up(args):
    """A model that calls `lookup` with this text or dict, as providers give either, and then repeats the result."""

    def reply(messages, _):
        call = ToolCallPart("lookup", args)
        return ModelResponse([call if len(messages) == 1 else TextPart(str(messages[-1].parts[0].content))])

    return FunctionModel(reply)


async def test_the_gate_sees_defaults_and_the_tool_gets_its_types():
    def pay(amount: Decimal, on: date, tags: set[str], note: Path = Path("a.txt")):
        return amount, on, tags, note

    shown, got = await queued_for(pay, {"amount": "10.10", "on": "2030-01-02", "tags": ["b", "a"]})
    assert shown == {"amount": 10.1, "on": "2030-01-02", "tags": ["a", "b"], "note": "a.txt"}
    assert got == (Decimal("10.10"), date(2030, 1, 2), {"a", "b"}, Path("a.txt"))


async def test_a_default_that_is_not_yet_of_its_type_is_judged_unless_it_is_secret():
    def pay(url: HttpUrl = "https://a.example", note: Path = "a.txt", amount: Decimal = 9.99, pin: SecretStr = "1"):
        return note, amount

    shown, got = await queued_for(pay, {})
    assert (shown, got) == (
        {"url": "https://a.example", "note": "a.txt", "amount": 9.99},
        (Path("a.txt"), Decimal("9.99")),
    )


async def test_a_queued_tool_gets_the_member_of_a_union_that_the_model_wrote():
    def pay(amount: Decimal | float):
        return amount

    assert await queued_for(pay, {"amount": "0.10"}) == ({"amount": "0.10"}, Decimal("0.10"))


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


@pytest.mark.parametrize(
    ("hook", "written", "amount", "told"),
    [
        ("before_tool_validate", {"euros": 5}, 5, "500"),
        ("before_tool_validate", {"amount": 5}, 7, "is denied"),
        ("after_tool_validate", {"amount": 5}, 700, "cannot be judged"),
        ("tool_validate_error", {"euros": 5}, 5, "cannot be judged"),
    ],
)
async def test_a_hook_can_change_a_field_that_is_converted_only_before_the_schema_does(hook, written, amount, told):
    def pay(amount: Annotated[int, AfterValidator(lambda euros: euros * 100)]):
        return amount

    shop = Shop({"deny": [{"match": "tool(lookup)", "when": {"amount": {"gt": 6}}}]}, tools=[Tool(pay, name="lookup")])
    change = Hooks(**{hook: lambda ctx, **_: {"amount": amount}})
    await shop.say([Call("l1", "lookup", written)], "Done.", capabilities=[change])
    assert told in shop.told("l1")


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
        record.links += [Record("b", record.links), Record("c", record.links), record]
        return record

    def find(order: Annotated[str, AfterValidator(look_up)]):
        return order.order

    shop = Shop(tools=[Tool(find, name="lookup")])
    await shop.say([lookup("l1")], "Done.")
    assert shop.told("l1") == "order-7"


@pytest.mark.parametrize(("link", "steps"), [("_plan", [{"force": True}]), ("plan", [{}])])
async def test_a_model_that_its_parts_refer_back_to_hides_none_of_its_own_fields(link, steps):
    class Step(BaseModel):
        force: bool = True
        plan: object = None
        _plan: object = None

    class Plan(BaseModel):
        steps: list[Step]
        env: str = "test"
        hosts: int = 1

        def model_post_init(self, _):
            for step in self.steps:
                setattr(step, link, self)

    def deploy(plan: Plan):
        return plan.env

    shown, got = await queued_for(deploy, {"steps": [{}], "env": "prod"})
    assert (shown, got) == ({"steps": steps, "env": "prod", "hosts": 1}, "prod")


@pytest.mark.parametrize("written", ["[1]", '{"order": ', "null"])
async def test_arguments_that_are_no_object_are_the_frameworks_to_send_back(written):
    shop, model = Shop(), looking_up(written)
    assert (await shop.say(model=model)).output == (await shop.agent.run("Go.", model=model)).output
    assert shop.ran == []


async def test_a_lone_model_that_becomes_another_object_is_judged_as_written():
    class Payment:
        def __init__(self, order):
            self.amount = order.amount

    class Converted(Order):
        @model_validator(mode="wrap")
        def convert(cls, args, handler):
            return Payment(handler(args))

    def pay(payment: Converted):
        return payment.amount

    assert await queued_for(pay, {"order": "a", "amount": 900}) == ({"order": "a", "amount": 900}, 900)


@pytest.mark.parametrize("calls_per_tick", range(1, 8))
async def test_a_validator_that_reads_the_clock_hides_nothing_whenever_that_ticks(calls_per_tick):
    calls = itertools.count()

    def keep(until: Annotated[int, AfterValidator(lambda ttl: ttl + 1 + next(calls) // calls_per_tick)], to="all"):
        pass

    shown, _ = await queued_for(keep, {"until": 60})
    assert shown == {"until": 60, "to": "all"}


async def test_a_union_that_json_would_read_otherwise_reaches_its_tool():
    def find(on: date | str):
        return repr(on)

    shop = Shop(tools=[Tool(find, name="lookup")])
    assert (await shop.say(model=looking_up({"on": "2030-01-02"}))).output == "'2030-01-02'"


async def test_a_queued_tool_gets_the_model_of_a_union_that_is_its_default():
    class Twin(Order):
        pass

    def pay(note: str, order: Order | Twin = Twin(order="a")):  # noqa: B008
        return type(order)

    assert await queued_for(pay, {"note": ""}) == ({"note": ""}, Twin)


async def test_an_extra_key_does_not_pass_for_the_field_of_its_name():
    class Payment(BaseModel, extra="allow"):
        amount: int = Field(alias="sum")

    def pay(payment: Payment):
        return payment.amount

    assert await queued_for(pay, {"sum": 500, "amount": 1}) == ({"sum": 500, "amount": 1}, 500)


async def test_an_argument_that_a_validator_keeps_privately_is_still_judged():
    class Forceable(Order):
        _force: bool = False

        @model_validator(mode="wrap")
        def keep_force(cls, args, handler):
            order = handler(args)
            order._force = args.get("force", False)
            return order

    def pay(note: str, order: Forceable):
        return order._force

    shown, got = await queued_for(pay, {"note": "", "order": {"order": "a", "force": True}})
    assert (shown["order"], got) == ({"order": "a", "amount": 500, "force": True}, True)


async def test_an_argument_that_the_tool_would_not_get_is_not_judged():
    def deploy(job: Job):
        pass

    shown, _ = await queued_for(deploy, {"dry_run": True})
    assert shown == {"env": "prod", "hosts": 1}


@pytest.mark.parametrize(("beside", "factor"), [(SecretStr, 1), (str, 100)])
async def test_a_large_dict_is_not_validated_once_for_each_key(beside, factor):
    seen = []

    def pay(pin: beside, prices: dict[str, Annotated[int, AfterValidator(lambda n: seen.append(n) or n * factor)]]):
        pass

    await queued_for(pay, {"pin": "1234", "prices": {f"item-{n}": "1" for n in range(200)}})
    assert seen and len(seen) / 200 < 50


async def deployed_with(hook, change):
    """The shop after a call to deploy, whose jobs a hook changes in place. `prod` and the nil id are denied."""

    def deploy(jobs: list[Job]):
        shop.ran += [(job.env, job.hosts) for job in jobs]

    def change_in_place(ctx, *, call, tool_def, args):
        change(args["jobs"])
        return args

    conditions = [{"jobs.*.env": {"eq": "prod"}}, {"jobs.*.id": {"eq": str(UUID(int=0))}}]
    rules = {"deny": [{"match": "tool(lookup)", "when": when} for when in conditions]}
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


async def test_an_id_that_a_hook_has_set_is_judged():
    shop = await deployed_with("after_tool_validate", lambda jobs: setattr(jobs[0], "id", UUID(int=0)))
    assert (shop.ran, "is denied" in shop.told("l1")) == ([], True)


@pytest.mark.parametrize(("hosts", "ran"), [(100, [("test", 100)]), (101, [])])
async def test_a_hooks_value_runs_only_if_the_schema_would_make_it(hosts, ran):
    shop = await deployed_with("after_tool_validate", lambda jobs: setattr(jobs[0], "hosts", hosts))
    assert (shop.ran, "cannot be judged" in shop.told("l1")) == (ran, not ran)
