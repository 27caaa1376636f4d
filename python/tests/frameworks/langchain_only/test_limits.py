"""A call that was allowed and never started holds no share of a limit, though each run has a gate of its own."""

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware

from frameworks.world import Call, refund

CAP = {"allow": ["tool(refund)"], "limits": [{"match": "tool(refund)", "sum": "amount", "max": 100}]}


def hire_again(desk, *replies, **settings):
    return desk.hire(*replies, checkpointer=desk.agent.checkpointer, **settings)


@pytest.mark.usefixtures("inherited_config")
def test_a_call_that_a_reviewer_refuses(desk_with):
    desk, review = desk_with(CAP), [HumanInTheLoopMiddleware({"refund": True})]
    desk.hire([refund("r1", 90)], before=review).say()
    hire_again(desk, "All right.", before=review).resume({"decisions": [{"type": "reject"}]})
    hire_again(desk, [refund("r2", 80)], "Done.").say()
    assert desk.ran == ["refunded 80 on order-7"]


def test_a_call_whose_facts_cannot_be_had_as_it_starts(desk_with):
    desk, left = desk_with(CAP), [{}]
    with pytest.raises(IndexError):
        desk.hire([refund("r1", 90)], options={"refund": {"facts": lambda _: left.pop()}}).say()
    desk.hire([refund("r2", 80)], "Done.").say()
    assert desk.ran == ["refunded 80 on order-7"]


def test_a_call_that_ran_and_failed_keeps_its_share(desk_with):
    desk = desk_with({"limits": [{"match": "tool(crash)", "max": 1}]})
    with pytest.raises(OSError, match="full"):
        desk.hire([Call("c1", "crash")]).say()
    hire_again(desk, [Call("c2", "crash")], "Done.").say()
    assert "past the limit" in desk.told("c2")
