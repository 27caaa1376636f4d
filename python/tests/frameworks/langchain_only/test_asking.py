"""The gate's interrupts, and the decisions that answer them."""

import re

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.types import interrupt

from frameworks.world import Call, lookup, pending, refund

APPROVE = {"type": "approve"}


def edit(amount):
    return {"type": "edit", "edited_action": {"name": "refund", "args": refund("r1", amount).args}}


def test_an_ask_has_the_shape_of_langchains_own(desk):
    [paused] = desk.hire([lookup("l1"), refund("r1")], "Done.").say()["__interrupt__"]
    [waiting] = pending(desk.session)
    assert paused.value == {
        "type": "tool_approval",
        "tool_call_id": "r1",
        "name": "refund",
        "args": refund("r1").args,
        "description": waiting["ask"]["reason"],
        "ask": waiting["ask"],
    }
    end = desk.resume(APPROVE)
    assert (list(end), end["messages"][-1].text) == (["messages"], "Done.")
    assert desk.ran == ["found order-7", "refunded 20 on order-7"]


def test_the_form_that_langchains_own_middleware_takes_answers_too(desk):
    desk.hire([refund("r1")], "Done.").say()
    desk.resume({"decisions": [APPROVE]})
    assert desk.ran == ["refunded 20 on order-7"]


def test_a_plain_approver_answers_without_a_pause(desk_with):
    desk = desk_with(approver=lambda request: request["call"]["id"] == "r2")
    desk.hire([refund("r1"), refund("r2", 30)], "Done.", checkpointer=None).say()
    assert desk.ran == ["refunded 30 on order-7"]


def test_an_approvers_null_is_no_edit(desk_with):
    desk = desk_with(approver=lambda _: {"approve": True, "args": None})
    desk.hire([refund("r1")], "Done.", options={"refund": {"facts": dict}}).say()
    assert desk.ran == ["refunded 20 on order-7"]


def test_an_edit_is_judged_again_and_is_what_runs(desk):
    desk.hire([refund("r1"), refund("r2", 30)], "Done.").say()
    desk.decide(r1=edit(10), r2={**edit(500), "role": "manager"})
    assert desk.ran == ["refunded 10 on order-7"]
    assert "queued" in desk.told("r2")


def test_an_edit_is_judged_on_its_own_facts(desk_with):
    desk = desk_with({"deny": [{"match": "tool(refund)", "when": {"$facts.left": {"lt": 0}}, "reason": "Too much."}]})
    options = {"refund": {"facts": lambda args: {"left": 50 - args["amount"]}}}
    desk.hire([refund("r1"), refund("r2", 30)], "Done.", options=options).say()
    desk.decide(r1=edit(10), r2=edit(60))
    assert desk.ran == ["refunded 10 on order-7"]
    assert re.search("is denied.*Too much", desk.told("r2"))


def test_an_edit_that_does_not_fit_pauses_again_and_says_why(desk):
    desk.hire([refund("r1")], "Done.").say()
    before = pending(desk.session)
    [again] = desk.resume(edit("ten"))["__interrupt__"]
    assert re.search("do not fit `refund`.*amount", again.value["error"])
    assert pending(desk.session) == before
    desk.resume(edit(10))
    assert desk.ran == ["refunded 10 on order-7"]


@pytest.mark.parametrize("brought", [{"args": refund("r1", 5).args}, {"edited_action": {"args": refund("r1", 5).args}}])
def test_an_approval_that_brings_arguments_is_an_edit(desk, brought):
    desk.hire([refund("r1")], "Done.").say()
    desk.resume({**APPROVE, **brought})
    assert desk.ran == ["refunded 5 on order-7"]


@pytest.mark.parametrize(
    ("brought", "ran"),
    [({"args": {}, "edited_action": None}, 1), ({"args": '{"amount": 5}'}, 0), ({"edited_action": "less"}, 0)],
)
def test_an_approval_runs_the_models_arguments_only_if_it_brings_no_others(desk, brought, ran):
    desk.hire([refund("r1")], "Done.").say()
    desk.resume({**APPROVE, **brought})
    assert desk.ran == ["refunded 20 on order-7"] * ran


@pytest.mark.parametrize("kind", ["edit", "approve"])
def test_an_edit_cannot_pass_for_one_of_another_tool(desk, kind):
    desk.hire([refund("r1")], "Done.").say()
    desk.resume({"type": kind, "edited_action": {"name": "lookup", "args": refund("r1").args}})
    assert desk.ran == []
    assert "refused" in desk.told("r1")


def test_a_remembered_approval_covers_later_calls_but_not_one_refused_with_it(desk):
    desk.hire([refund("r1"), refund("r2", 30)], [refund("r3", 40)], "Done.").say()
    desk.decide(r1={**APPROVE, "remember": "session"}, r2={"type": "reject", "message": "No."})
    assert desk.ran == ["refunded 20 on order-7", "refunded 40 on order-7"]


@pytest.mark.parametrize("decision", [True, "approve", {"approve": True}, {"type": "edit"}, {"type": "respond"}])
def test_a_decision_that_is_not_understood_refuses(desk, decision):
    desk.hire([refund("r1")], "Done.").say()
    desk.resume(decision)
    assert desk.ran == []
    assert "refused" in desk.told("r1")


def test_nobody_is_asked_about_a_tool_that_does_not_exist(desk):
    assert "__interrupt__" not in desk.hire([Call("x1", "teleport")], "Done.").say()
    assert "no tool `teleport`" in desk.told("x1")


@pytest.mark.usefixtures("inherited_config")
class TestOtherInterrupts:
    def test_a_tools_own_passes_through(self, desk):
        desk.tools["lookup"] = tool("lookup", description="Asks.")(lambda: interrupt("Which order?"))
        [paused] = desk.hire([Call("l1", "lookup")], "Done.").say()["__interrupt__"]
        assert paused.value == "Which order?"
        desk.resume("order-7")
        assert desk.told("l1") == "order-7"

    def test_a_reviewers_edit_is_judged(self, desk_with):
        desk = desk_with({"deny": [{"match": "tool(lookup)", "when": {"order": {"eq": "secret"}}}]})
        desk.hire([lookup("l1"), lookup("l2", "order-8")], "Done.", before=[HumanInTheLoopMiddleware({"lookup": True})])
        desk.say()
        actions = [{"name": "lookup", "args": {"order": order}} for order in ("secret", "order-9")]
        desk.resume({"decisions": [{"type": "edit", "edited_action": action} for action in actions]})
        assert desk.ran == ["found order-9"]
        assert "did not run" in desk.told("l1")

    @pytest.mark.parametrize("place", ["before", "after"])
    def test_a_reviewers_approval_does_not_answer_the_gate(self, desk, place):
        desk.hire([refund("r1")], "Done.", **{place: [HumanInTheLoopMiddleware({"refund": True})]}).say()
        [paused] = desk.resume({"decisions": [APPROVE]})["__interrupt__"]
        assert (paused.value["tool_call_id"], desk.ran) == ("r1", [])
        desk.resume(APPROVE)
        assert desk.ran == ["refunded 20 on order-7"]

    @pytest.mark.parametrize("place", ["before", "after"])
    def test_a_reviewers_refusal_leaves_no_request(self, desk, place):
        desk.hire([refund("r1")], "Done.", **{place: [HumanInTheLoopMiddleware({"refund": True})]}).say()
        end = desk.resume({"decisions": [{"type": "reject"}]})
        assert (end["messages"][-1].text, desk.ran, pending(desk.session)) == ("Done.", [], [])
