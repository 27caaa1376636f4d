"""A function behind the gate."""

import asyncio
import dataclasses
import gc
import inspect
import json
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from enum import Enum
from pathlib import Path

import pydantic
import pytest

from toolgate import DeniedError, NothingDoneError, ToolgateError, load_policy

SHOP = """
tools: { search: { risk: low }, refund: { risk: high }, read: { reads: path } }
deny: [{ match: tool(refund), when: { amount: { gt: 500 } } }, read(.env)]
allow: [{ match: tool(refund), when: { amount: { lte: 20 } } }]
extends: cautious
"""


def session(policy=SHOP, **options):
    return load_policy(policy).session(**options)


def refund(order, amount=1000):
    return order, amount


def code_of(call, *args, **kwargs):
    with pytest.raises(DeniedError) as denied:
        call(*args, **kwargs)
    return denied.value.decision["code"]


@pytest.fixture(params=["plain", "async"])
def wrap(request):
    """Wraps a plain function, or an async twin of it, and gives something plain to call."""
    if request.param == "plain":
        return lambda session, tool, **options: session.wrap(tool, **options)

    def wrap_twin(session, tool, **options):
        async def twin(*args, **kwargs):
            await asyncio.sleep(0)
            return tool(*args, **kwargs)

        twin.__signature__ = inspect.signature(tool)
        gated = session.wrap(tool.__name__, twin, **options)
        assert inspect.iscoroutinefunction(gated)
        return lambda *args, **kwargs: asyncio.run(gated(*args, **kwargs))

    return wrap_twin


def test_each_way_of_wrapping_names_the_tool_and_keeps_the_function_as_it_was():
    heard = []
    gate = session("full-auto", on_decision=lambda news: heard.append(news["tool"]))

    def search(query: str) -> str:
        """Searches."""
        return query

    ways = [gate.wrap(search), gate.wrap("a", search), gate.wrap("b")(search), gate.wrap(risk="low")(search)]
    assert [way("x") for way in ways] == ["x"] * 4
    assert heard == ["search", "a", "b", "search"]
    assert {(way.__doc__, inspect.signature(way)) for way in ways} == {("Searches.", inspect.signature(search))}


def test_arguments_are_judged_by_name_with_their_defaults(wrap):
    gated = wrap(session(), refund)
    assert gated("a", 5) == gated(amount=5, order="a") == ("a", 5)
    assert code_of(gated, "a", 501) == code_of(gated, "a") == "deny_rule"


def test_keywords_are_judged_as_arguments_of_their_own(wrap):
    def refund(order, **more):
        return more

    gated = wrap(session(), refund)
    assert gated("a", amount=5) == {"amount": 5}
    assert code_of(gated, "a", amount=501) == "deny_rule"


def test_an_ask_with_nobody_to_answer_is_denied_in_words_for_the_model(wrap):
    with pytest.raises(DeniedError, match="This call did not run") as denied:
        wrap(session(), refund)("a", 100)
    assert denied.value.decision["code"] == "no_approver"


@pytest.mark.parametrize("answer", [False, {"approve": False}, {}])
def test_a_no_refuses(wrap, answer):
    assert code_of(wrap(session(approver=lambda _: answer), refund), "a", 100) == "refused"


@pytest.mark.parametrize("answer", [None, 1, "yes"])
def test_what_is_no_answer_is_an_error_and_not_a_refusal(wrap, answer):
    gate = session(approver=lambda _: answer)
    with pytest.raises(ToolgateError, match="True, False or a dict"):
        wrap(gate, refund)("a", 100)
    assert gate.pending() == []


def test_an_approver_sees_the_call_and_cannot_change_it_behind_the_gate(wrap):
    def approver(request):
        assert (request["agent"], request["ask"]["request"]) == ("root", request["request"])
        assert request["call"]["args"] == {"order": "a", "amount": 100}
        request["call"]["args"]["amount"] = 9999
        return True

    assert wrap(session(approver=approver), refund)("a", 100) == ("a", 100)


def test_an_edit_is_judged_and_leaves_the_other_arguments_the_objects_that_they_were(wrap):
    edits = iter([50, 501])
    gate = session(approver=lambda it: {"approve": True, "args": {**it["call"]["args"], "amount": next(edits)}})
    assert wrap(gate, refund)(Path("a"), 100) == (Path("a"), 50)
    assert code_of(wrap(gate, refund), "a", 100) == "deny_rule"


def test_an_edit_that_leaves_an_argument_out_is_judged_with_its_default(wrap):
    gate = session(approver=lambda _: {"approve": True, "args": {"order": "a"}})
    assert code_of(wrap(gate, refund), "a", 100) == "deny_rule"


def test_an_argument_that_changes_while_the_approver_thinks_is_judged_again(wrap):
    def pay(bill):
        return bill

    bill = {"amount": 100}
    gate = session(
        "deny: [{ match: tool(pay), when: { bill.amount: { gt: 500 } } }]",
        approver=lambda _: bill.update(amount=501) or True,
    )
    assert code_of(wrap(gate, pay), bill) == "deny_rule"


def test_facts_are_looked_up_again_after_an_approval(wrap):
    left = [200, 50]
    policy = "deny: [{ match: tool(refund), when: { amount: { gt: $facts.left } } }]"
    gated = wrap(session(policy, approver=lambda _: True), refund, facts=lambda _: {"left": left.pop(0)})
    assert code_of(gated, "a", 100) == "deny_rule"
    assert left == []


def test_an_approver_that_fails_leaves_no_request_behind(wrap):
    gate = session(approver=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        wrap(gate, refund)("a", 100)
    assert gate.status()["pending"] == []


def test_only_a_tool_that_did_nothing_gives_its_amount_back(wrap):
    def pay(amount, error):
        raise {"nothing": NothingDoneError, "timeout": TimeoutError}[error]

    gated = wrap(session("extends: full-auto\nlimits: [{ match: tool(pay), sum: amount, max: 100 }]"), pay)
    with pytest.raises(NothingDoneError):
        gated(100, "nothing")
    with pytest.raises(TimeoutError):
        gated(100, "timeout")
    assert code_of(gated, 1, "nothing") == "usage_limit"


def test_a_link_to_a_secret_is_followed(wrap, tmp_path):
    def read(path):
        return path

    (tmp_path / "notes").symlink_to(".env")
    gated = wrap(session(workspace=str(tmp_path)), read)
    assert code_of(gated, tmp_path / "notes") == "deny_rule"
    assert gated("other") == "other"


def test_money_and_records_are_judged_by_their_values():
    @dataclasses.dataclass
    class Bill:
        amount: Decimal

    pay = session("extends: full-auto\ndeny: [{ match: tool(pay), when: { bill.amount: { gt: 0.3 } } }]").wrap(
        "pay", lambda bill: bill
    )
    assert pay(Bill(Decimal("0.30"))) == Bill(Decimal("0.30"))
    assert code_of(pay, Bill(Decimal("0.31"))) == "deny_rule"


@pytest.mark.parametrize(
    ("value", "cause"),
    [(float("nan"), "float"), (Decimal("1e300000"), "float"), ({1, 2}, "`set`"), (object(), "`object`")],
)
def test_what_json_cannot_hold_is_refused(value, cause):
    with pytest.raises(ToolgateError, match=f"{cause}.*If no rule needs `query`.*`skip`") as refused:
        session("full-auto").wrap("search", lambda query: pytest.fail("It ran."))(value)
    assert refused.value.code == "bad_event"


def test_a_self_that_is_not_the_first_parameter_is_judged():
    shown = []
    gate = session(approver=lambda question: shown.append(question["call"]["args"]) or True)
    gate.wrap("refund", lambda amount, self: None)(100, self=True)
    assert shown == [{"amount": 100, "self": True}]


def test_self_and_what_is_skipped_go_to_the_tool_unjudged():
    gate, database = session(approver=lambda _: {"approve": True, "args": {"amount": 30, "database": "x"}}), object()

    class Desk:
        @gate.wrap(skip=["database"])
        def refund(self, database, amount):
            return database, amount

        @gate.wrap
        def search(self, query):
            return query

    assert Desk().refund(database, 100) == (database, 30)
    assert Desk().search("x") == "x"


@pytest.mark.parametrize("output", ["same", "x" * 600_000, "\ud83d", b"\xff", {1}, [float("nan")]], ids=range(6))
def test_a_loop_is_stopped_whatever_its_output(output):
    search = session().wrap("search", lambda: output)
    assert code_of(lambda: [search() for _ in range(10)]) == "repeat_call_limit"


def test_outputs_that_cannot_be_read_are_no_repeats():
    class Unreadable(Mapping):
        __getitem__ = __iter__ = __len__ = lambda *_: 1 / 0

    search = session().wrap("search", lambda: Unreadable())
    assert len([search() for _ in range(10)]) == 10


def test_a_plain_function_cannot_wait_for_an_async_approver():
    class Answer:
        def __await__(self):
            yield

    def approver(_):
        return Answer()

    with pytest.raises(ToolgateError, match="is async"):
        session(approver=approver).wrap(refund)("a", 100)


def test_a_plain_tool_may_run_an_event_loop_with_gated_tools_in_it():
    gate = session("full-auto")

    @gate.wrap
    async def inner():
        await asyncio.sleep(0)
        return "ran"

    assert gate.wrap("outer", lambda: asyncio.run(inner()))() == "ran"


def test_a_plain_approver_does_not_hold_up_the_event_loop():
    loop_went_on = threading.Event()
    gate = session(approver=lambda _: loop_went_on.wait(60))

    @gate.wrap
    async def refund(amount):
        return amount

    async def both():
        asking = asyncio.create_task(refund(100))
        await asyncio.sleep(0)
        loop_went_on.set()
        return await asking

    assert asyncio.run(both()) == 100


def test_an_async_call_stops_waiting_when_its_request_expires():
    gate = session("approval: { timeout: 50ms }", approver=lambda _: asyncio.Event().wait())

    @gate.wrap
    async def deploy():
        pytest.fail("It ran.")

    assert code_of(asyncio.run, deploy()) == "expired"


def test_a_late_answer_to_a_plain_call_is_denied():
    now = [0]
    gate = session("approval: { timeout: 1m }", clock=lambda: now[-1], approver=lambda _: now.append(61_000) or True)
    assert code_of(gate.wrap(refund), "a") == "expired"


def test_a_task_that_is_cancelled_as_it_asks_leaves_no_request_behind():
    async def cancelled():
        asked = asyncio.Event()

        async def approver(_):
            asked.set()
            await asyncio.Event().wait()

        gate = session("manual", approver=approver)
        task = asyncio.create_task(gate.wrap("deploy", asyncio.sleep)(0))
        await asked.wait()
        assert len(gate.status()["pending"]) == 1
        task.cancel()
        await asyncio.wait([task])
        return gate.status()["pending"]

    assert asyncio.run(cancelled()) == []


def test_threads_that_share_a_session_pay_exactly_its_limit(tmp_path):
    log = tmp_path / "log.jsonl"
    gate = session("extends: full-auto\nlimits: [{ match: tool(pay), sum: amount, max: 500 }]", log=log)
    pay = gate.wrap("pay", lambda n, amount: amount)

    def try_to_pay(n):
        try:
            return pay(n, 2.5)
        except DeniedError:
            return 0

    with ThreadPoolExecutor(16) as threads:
        assert sum(threads.map(try_to_pay, range(240))) == 500
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["seq"] for line in lines] == list(range(1, 1 + 1 + 240 + 200))


def generator(query):
    yield query


@pytest.mark.parametrize(
    ("tool", "options", "cause"),
    [
        (lambda *args, **kwargs: None, {}, "needs a keyword"),
        (lambda amount, /, **more: None, {}, "needs a keyword"),
        (generator, {}, "generator"),
        (lambda query, query_log: None, {"skip": "query_log"}, "list of names"),
        (refund, {"rsk": "low"}, "Did you mean `risk`"),
    ],
)
def test_what_could_not_be_judged_as_it_runs_is_not_wrapped(tool, options, cause):
    with pytest.raises(ToolgateError, match=cause):
        session().wrap("search", tool, **options)


def test_a_parameter_called_cls_is_judged():
    book = session("deny: [{ match: tool(book), when: { cls: { eq: first } } }]").wrap("book", lambda cls, seat: cls)
    assert code_of(book, "first", "1A") == "deny_rule"


def test_a_field_that_a_model_does_not_dump_is_judged():
    class Query(pydantic.BaseModel):
        text: str = pydantic.Field(exclude=True)

    gate = session("deny: [{ match: tool(sql), when: { query.text: { eq: drop } } }]")
    assert code_of(gate.wrap("sql", lambda query: query), Query(text="drop")) == "deny_rule"


def test_an_edit_leaves_a_record_alone_and_can_remove_a_keyword():
    @dataclasses.dataclass
    class Order:
        z: int
        a: int

    def approver(request):
        return {"approve": True, "args": {"order": request["call"]["args"]["order"], "amount": 30}}

    gated = session(approver=approver).wrap("refund", lambda order, amount, **more: (order, amount, more))
    assert gated(Order(1, 2), 100, force=None) == (Order(1, 2), 30, {})


def test_an_edit_that_does_not_fit_the_function_refuses_and_takes_nothing_of_a_limit(wrap):
    answers = iter([{"approve": True, "args": {"amount": 80}}, {"approve": True, "args": None}])
    gate = session("limits: [{ match: tool(refund), sum: amount, max: 100 }]", approver=lambda _: next(answers))
    with pytest.raises(DeniedError, match="'order'"):
        wrap(gate, refund)("a", 80)
    assert wrap(gate, refund)("a", 80) == ("a", 80)


def test_calls_that_are_approved_together_are_each_judged_on_what_the_others_did():
    left = [100]
    policy = "deny: [{ match: tool(refund), when: { amount: { gt: $facts.left } } }]"

    async def three():
        asked = []

        async def approver(_):
            asked.append(True)
            while len(asked) < 3:
                await asyncio.sleep(0)
            return True

        @session(policy, approver=approver).wrap(facts=lambda _: {"left": left[0]})
        async def refund(order, amount):
            await asyncio.sleep(0.01)
            left[0] -= amount

        return await asyncio.gather(*(refund(order, 100) for order in "abc"), return_exceptions=True)

    assert sum(isinstance(outcome, DeniedError) for outcome in asyncio.run(three())) == 2
    assert left == [0]


def test_an_object_with_an_async_call_is_an_async_tool():
    class Search:
        async def __call__(self, query):
            return query

    assert asyncio.run(session().wrap("search", Search())("x")) == "x"


def test_a_call_that_is_collected_as_it_runs_does_not_enter_the_module(tmp_path):
    class Forever:
        def __await__(self):
            yield

    gate = session(log=tmp_path / "log")

    @gate.wrap
    async def search():
        await Forever()

    abandoned = search()
    abandoned.send(None)
    lines = (tmp_path / "log").read_text()
    del abandoned
    gc.collect()
    assert (tmp_path / "log").read_text() == lines


def test_a_root_model_is_judged_as_its_value_and_a_field_may_be_called_keys():
    class Change(pydantic.BaseModel):
        keys: list[str]
        to: pydantic.RootModel[str]

    gate = session("deny: [{ match: tool(deploy), when: { change.to: { eq: prod } } }]")
    assert code_of(gate.wrap("deploy", lambda change: change), Change(keys=[], to="prod")) == "deny_rule"


def test_after_an_edit_facts_and_the_tool_get_the_objects_that_it_left_alone():
    class Mode(Enum):
        DRY = "dry"
        LIVE = "live"

    def facts(args):
        seen.append(args.pop("order"))
        return {}

    def refund(order, amount, mode=Mode.DRY):
        return order, amount, mode

    seen = []
    gate = session(approver=lambda _: {"approve": True, "args": {"order": "a", "amount": 50}})
    assert gate.wrap(refund, facts=facts)(Path("a"), 100, Mode.LIVE) == (Path("a"), 50, Mode.DRY)
    assert seen == [Path("a"), Path("a")]


def test_a_keyword_can_be_skipped():
    search, database = session().wrap("search", lambda **more: more, skip=["database"]), object()
    assert [search(database=database), search(query="x")] == [{"database": database}, {"query": "x"}]


def test_an_approver_that_runs_out_of_answers_fails_its_call(wrap):
    with pytest.raises(RuntimeError, match="StopIteration"):
        wrap(session(approver=lambda _: next(iter([]))), refund)("a", 100)


def test_a_listener_may_run_a_gated_async_tool():
    found = []

    @session().wrap
    async def search():
        await asyncio.sleep(0)
        return "found"

    session(on_decision=lambda _: found.append(asyncio.run(search()))).send({"event": "turn"})
    assert found == ["found"]
