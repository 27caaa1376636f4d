"""The kinds of tool that LangChain has, in a run and once they are queued."""

import asyncio
import subprocess
import sys
import time
from typing import Annotated

import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain.tools import InjectedState, InjectedToolCallId, ToolRuntime
from langchain_core.messages import AIMessageChunk, ToolMessage
from langchain_core.tools import ToolException, tool
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt
from pydantic import BaseModel, field_validator

from frameworks.drivers.langchain_driver import CONFIG, ScriptedModel
from frameworks.world import CAPPED, Call, lookup, pending, refund, scripted, totals
from toolgate import DeniedError, ToolgateError
from toolgate.adapters import subagent
from toolgate.adapters.langchain import answer_queued, gate

CHECKED_FIRST = {
    "marks": {"checked": {"set_by": ["tool(lookup)"]}},
    "allow": ["tool(refund)"],
    "deny": [{"match": "tool(refund)", "unless_after": "checked"}],
}


class Found(BaseModel):
    found: bool


class Notes(AgentState):
    note: str


def approve_queued(desk, toolset, fields=None, **surroundings):
    [waiting] = pending(desk.session)
    answer = {"request": waiting["request"], "approve": True, "role": "manager", **(fields or {})}
    return asyncio.run(answer_queued(desk.session, toolset, answer, **surroundings))


def test_injected_arguments_reach_the_tool_and_not_the_gate(desk):
    @tool("lookup")
    def look_up(order: str, state: Annotated[dict, InjectedState], id: Annotated[str, InjectedToolCallId]) -> str:
        """Finds an order."""
        return f"{order} {id} {state['messages'][0].text}"

    desk.hire([lookup("l1")], "Done.", tools=[look_up]).say()
    assert desk.told("l1") == "order-7 l1 Go."
    assert [event["args"] for event in desk.events("call")] == [{"order": "order-7"}] * 2


def test_arguments_that_look_like_a_whole_call_are_not_unwrapped(desk):
    args = {"order": "order-7", "type": "tool_call", "id": "l2", "args": {"order": "order-8"}}
    desk.hire([Call("l1", "lookup", args)], "Done.").say()
    assert desk.ran == ["found order-7"]


def test_arguments_that_json_cannot_hold_run_nothing(desk):
    desk.hire([Call("l1", "lookup", {"order": float("nan")})], "Done.").say()
    assert "did not run" in desk.told("l1")
    assert desk.ran == []


def test_calls_with_no_id_are_told_apart(desk):
    desk.hire([Call(None, "wipe"), lookup(None)], "Done.").say()
    assert desk.ran == ["found order-7"]


def test_a_command_updates_the_state_and_hides_no_loop(desk):
    @tool("lookup")
    def look_up(order: str, runtime: ToolRuntime) -> Command:
        """Finds an order."""
        return Command(update={"note": order, "messages": [ToolMessage("Same.", tool_call_id=runtime.tool_call_id)]})

    desk.hire([lookup("l")], "Done.", *([lookup(f"l{n}")] for n in range(10)), tools=[look_up], state_schema=Notes)
    assert desk.say()["note"] == "order-7"
    with pytest.raises(DeniedError) as stopped:
        desk.say("Again.")
    assert stopped.value.decision["code"] == "repeat_call_limit"


@pytest.mark.parametrize("how", ["handled", "in a command", "invalid arguments", "none"])
def test_a_failure_proves_nothing(desk_with, how):
    @tool("lookup")
    def look_up(order: str, runtime: ToolRuntime):
        """Finds an order."""
        if how == "handled":
            raise ToolException("Not there.")
        status = "error" if how == "in a command" else "success"
        return Command(update={"messages": [ToolMessage("Hm.", tool_call_id=runtime.tool_call_id, status=status)]})

    desk, look_up.handle_tool_error = desk_with(CHECKED_FIRST), how == "handled"
    desk.tools["lookup"] = look_up
    desk.hire([lookup("l1", [] if how == "invalid arguments" else "order-7")], [refund("r1")], "Done.").say()
    assert desk.ran == (["refunded 20 on order-7"] if how == "none" else [])


def test_a_tools_exception_ends_the_run_and_the_gate_hears_of_it(desk):
    with pytest.raises(OSError, match="The disk is full"):
        desk.hire([Call("c1", "crash")], "Done.").say()
    assert [(event["id"], event["failed"]) for event in desk.events("result")] == [("c1", True)]
    assert len(desk.seen) == 1


def test_a_fault_in_failed_counts_as_a_failure_and_keeps_the_output(desk_with):
    desk = desk_with(CHECKED_FIRST)
    desk.hire([lookup("l1")], [refund("r1")], "Done.", options={"lookup": {"failed": lambda text: text["code"]}}).say()
    assert (desk.told("l1"), desk.ran) == ("found order-7", ["found order-7"])
    assert [event["failed"] for event in desk.events("result")] == [True]


def test_a_denial_is_not_the_last_word_of_a_tool_that_returns_directly(desk):
    desk.tools["wipe"].return_direct = desk.tools["lookup"].return_direct = True
    desk.hire([Call("w1", "wipe")], "I may not.", [lookup("l1")])
    assert desk.say()["messages"][-1].text == "I may not."
    assert desk.say()["messages"][-1].text == "found order-7"


def test_a_providers_tool_is_withheld_by_what_it_is_called(desk_with):
    desk = desk_with({"deny": ["tool(web_search)", "tool(google_search)", "tool(wipe)"]})
    wipe = {"type": "function", "function": {"name": "wipe"}}
    desk.hire("Done.", tools=[{"type": "web_search"}, {"google_search": {}}, wipe, {"type": "code_interpreter"}]).say()
    assert desk.seen[0].tools == ['{"type": "code_interpreter"}']


@pytest.mark.parametrize(
    ("strategy", "last_reply"),
    [(ProviderStrategy, '{"found": true}'), (ToolStrategy, [Call("f1", "Found", {"found": True})])],
)
def test_an_explanation_is_not_taken_for_the_structured_response(desk_with, strategy, last_reply):
    desk = desk_with({"explanation": {"required": True}})
    end = desk.hire([lookup("l1")], "Found 7.", last_reply, response_format=strategy(Found), checkpointer=None).say()
    assert (end["structured_response"], desk.seen[1].tools) == (Found(found=True), [])
    assert totals(desk.session) == {"calls": 1, "turns": 3, "tokens": 45, "cost": 0}


def test_plain_tools_in_threads_take_turns_at_their_facts(desk_with):
    desk = desk_with({**CAPPED, "ask": [], "allow": ["tool(refund)"]})

    @tool("refund")
    def pay(order: str, amount: int) -> None:
        """Pays, slowly enough for the other threads to look at the facts, if they may."""
        time.sleep(0.05)
        desk.ran.append(amount)

    options = {"refund": {"facts": lambda _: {"left": 500 - sum(desk.ran)}}}
    desk.hire([refund(order, 400, order) for order in "abc"], "Done.", tools=[pay], options=options).say()
    assert desk.ran == [400]


@pytest.mark.parametrize("is_async", [False])
def test_a_plain_stream_is_gated_and_charged(desk):
    agent = desk.hire([Call("w1", "wipe"), lookup("l1")], "Done.").agent
    parts = [part for part, _ in agent.stream({"messages": "Go."}, CONFIG, stream_mode="messages")]
    assert [part.text for part in parts if isinstance(part, AIMessageChunk) and part.text] == ["Done."]
    assert (desk.ran, totals(desk.session)["tokens"]) == (["found order-7"], 30)


def test_a_plain_tool_runs_a_sub_agent(desk):
    @tool
    def delegate() -> str:
        """Has another agent look."""
        with subagent(desk.session) as child:
            model = ScriptedModel(respond=scripted([[Call("w1", "wipe"), lookup("l1")], "Found it."]))
            agent = create_agent(model, list(desk.tools.values()), middleware=[gate(child)])
            return agent.invoke({"messages": "Help."})["messages"][-1].text

    desk.hire([Call("d1", "delegate")], "Done.", tools=[delegate]).say()
    assert (desk.told("d1"), desk.ran, totals(desk.session)["turns"]) == ("Found it.", ["found order-7"], 4)


@pytest.mark.parametrize("is_async", [False])
class TestQueued:
    @pytest.fixture(autouse=True)
    def queue_a_refund(self, desk):
        desk.hire([refund("r1", 500)], "Queued.").say()

    def test_a_tool_gets_what_an_agent_would_give_it(self, desk):
        given = []

        def refund(order: str, amount: int, runtime: ToolRuntime[str], note: Annotated[str, InjectedState("note")]):
            """A bare function, as `create_agent` takes."""
            thread = runtime.config["configurable"]["thread_id"]
            given.extend([amount, note, runtime.context, runtime.store, runtime.tool_call_id, thread])
            return {"paid": amount}

        store, config = InMemoryStore(), {"configurable": {"thread_id": "t1"}}
        edit = {"args": {"order": "order-7", "amount": 300}}
        toolset = [refund, {"type": "web_search"}]
        outcome = approve_queued(desk, toolset, edit, context="u1", state={"note": "n"}, store=store, config=config)
        assert (outcome.output, given) == ('{"paid": 300}', [300, "n", "u1", store, "r1", "t1"])

    def test_null_is_no_edit(self, desk):
        assert approve_queued(desk, list(desk.tools.values()), {"args": None}).output == "refunded 500 on order-7"

    def test_a_command_is_handed_back(self, desk):
        def refund(order: str, amount: int, id: Annotated[str, InjectedToolCallId]):
            """Pays."""
            return Command(update={"note": "paid", "messages": [ToolMessage("Paid.", tool_call_id=id)]})

        assert approve_queued(desk, [refund]).output.update["note"] == "paid"

    def test_a_tool_cannot_pause(self, desk):
        outcome = approve_queued(desk, [tool("refund", description="Asks.")(lambda order: interrupt("Sure?"))])
        assert (outcome.status, "no run to pause" in str(outcome.error)) == ("failed", True)

    @pytest.mark.parametrize("amount", ["300", 301])
    def test_an_edit_has_to_fit_as_it_is_and_pass_the_validators(self, desk, amount):
        class Refund(BaseModel):
            amount: int

            @field_validator("amount")
            def is_round(cls, amount):
                assert amount % 10 == 0
                return amount

        paying = tool("refund", description="Pays.", args_schema=Refund)(lambda amount: "Paid.")
        with pytest.raises(ToolgateError, match=r"do not fit `refund`\. amount"):
            approve_queued(desk, [paying], {"args": {"amount": amount}})
        assert approve_queued(desk, [paying], {"args": {"amount": 300}}).output == "Paid."


def test_without_langchain_the_error_names_the_extra():
    code = f"import sys; sys.path[:] = {sys.path}; sys.modules['langchain'] = None; import toolgate.adapters.langchain"
    assert "toolgate[langchain]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
