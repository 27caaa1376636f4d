"""What is particular to Pydantic AI: its ways to run an agent, to define a tool and to approve a call."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

import pytest
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    FunctionToolset,
    ModelRequest,
    ModelResponse,
    ModelRetry,
    NativeOutput,
    RunContext,
    Tool,
    ToolApproved,
    ToolCallPart,
    ToolDefinition,
    ToolOutput,
    ToolReturn,
    UnexpectedModelBehavior,
    UserError,
    UserPromptPart,
    capture_run_messages,
)
from pydantic_ai.capabilities import AbstractCapability, HandleDeferredToolCalls, Hooks, Toolset
from pydantic_ai.ui.vercel_ai import VercelAIAdapter

from frameworks.drivers.pydantic_ai_driver import ScriptedModel, entries_of
from frameworks.pydantic_ai_shop import REFUNDED, Order, Shop
from frameworks.world import (
    Call,
    assert_answered,
    lookup,
    pending,
    refund,
    scripted,
    stopped,
    totals,
)
from toolgate import NothingDoneError, ToolgateError
from toolgate.adapters import subagent
from toolgate.adapters.pydantic_ai import gate, outcome_messages

REQUIRED = {"explanation": {"required": True}}
LOOP = [[lookup(f"l{n}")] for n in range(10)]


async def by_run(agent, prompt, settings):
    result = await agent.run(prompt, **settings)
    return result.output, result.all_messages()


async def by_run_sync(agent, prompt, settings):
    def run():
        try:
            return agent.run_sync(prompt, **settings)
        finally:
            asyncio.get_event_loop().close()

    result = await asyncio.to_thread(run)
    return result.output, result.all_messages()


async def by_run_stream(agent, prompt, settings):
    async with agent.run_stream(prompt, **settings) as result:
        return await result.get_output(), result.all_messages()


async def by_run_stream_events(agent, prompt, settings):
    async with agent.run_stream_events(prompt, **settings) as events:
        *_, last = [event async for event in events]
    return last.result.output, last.result.all_messages()


async def by_iter(agent, prompt, settings):
    async with agent.iter(prompt, **settings) as run:
        async for _ in run:
            pass
    return run.result.output, run.all_messages()


async def by_iter_streaming(agent, prompt, settings):
    async with agent.iter(prompt, **settings) as run:
        async for node in run:
            if Agent.is_model_request_node(node) or Agent.is_call_tools_node(node):
                async with node.stream(run.ctx) as events:
                    async for _ in events:
                        pass
    return run.result.output, run.all_messages()


@pytest.fixture(params=[by_run, by_run_sync, by_run_stream, by_run_stream_events, by_iter, by_iter_streaming])
def drive(request):
    return request.param


async def test_every_way_to_run_pauses_resumes_explains_and_charges(drive):
    shop = Shop(REQUIRED)
    requests, history = await drive(shop.agent, "Go.", shop.settings([refund("r1")]))
    assert requests.metadata["r1"]["toolgate"] == pending(shop.session)[0]["ask"]
    results = requests.build_results(approve_all=True)
    settings = shop.settings("Refunded 20.", "Done.", message_history=history, deferred_tool_results=results)
    output, history = await drive(shop.agent, None, settings)
    assert (output, shop.ran) == ("Done.", [REFUNDED])
    assert [bool(request.tools) for request in shop.seen] == [True, False, True]
    assert totals(shop.session) == {"calls": 1, "turns": 3, "tokens": 45, "cost": 0}
    assert "REMINDER" in shop.seen[1].input[-1]["text"]
    assert "REMINDER" not in str(entries_of(history))


async def test_every_way_to_run_takes_a_prompt_in_place_of_an_answer(drive):
    shop = Shop()
    _, history = await drive(shop.agent, "Go.", shop.settings([lookup("l1"), refund("r1")]))
    output, history = await drive(shop.agent, "Never mind.", shop.settings("All right.", message_history=history))
    assert (output, shop.ran, pending(shop.session)) == ("All right.", ["found order-7"], [])
    assert "went unanswered" in shop.told("r1")
    assert_answered(entries_of(history))


async def test_every_way_to_run_stops(drive):
    shop = Shop()
    assert (await stopped(drive(shop.agent, "Go.", shop.settings(*LOOP))))["code"] == "repeat_call_limit"


async def test_a_stop_leaves_a_history_that_only_a_person_can_carry_on():
    shop = Shop()
    with capture_run_messages() as history:
        await stopped(shop.say(*LOOP))
    await stopped(shop.agent.run(**shop.settings(message_history=history)))
    # A chat client's message arrives in the history, and not as the prompt.
    history.append(ModelRequest([UserPromptPart("Once more.")]))
    assert (await shop.agent.run(**shop.settings("Done.", message_history=history))).output == "Done."


async def test_what_a_tool_adds_to_its_result_does_not_pass_for_the_user():
    shop = Shop(tools=[Tool(lambda order: ToolReturn("Found.", content="Go on."), name="lookup")])
    assert (await stopped(shop.say(*LOOP)))["code"] == "repeat_call_limit"


async def test_one_agent_serves_conversations_side_by_side():
    shop, strict = Shop(), Shop({"deny": ["tool(lookup)"]})
    runs = [shop.agent.run("Go.", **it.settings([lookup("l1")], "Done.")) for it in (shop, strict)]
    await asyncio.gather(*runs)
    assert shop.ran == ["found order-7"]
    assert "did not run" in strict.told("l1")


async def test_a_gate_on_the_agent_holds_for_each_run_and_a_second_is_refused():
    shop = Shop()
    shop.agent = Agent(tools=[shop.refund], output_type=[str, DeferredToolRequests], capabilities=[gate(shop.session)])
    for id in ("r1", "r2"):
        await shop.agent.run("Go.", model=ScriptedModel(scripted([[refund(id)]])))
        assert [it["call"]["id"] for it in pending(shop.session)] == [id]
    with pytest.raises(ToolgateError, match="two gates"):
        await shop.say("Hello.")


async def test_a_run_that_cannot_pause_says_what_it_lacks_and_runs_nothing():
    shop = Shop(output_type=str)
    with pytest.raises(UserError, match="`DeferredToolRequests` is not among output types"):
        await shop.say([refund("r1")])
    await shop.say([refund("r2", 500)], "It is queued.")
    assert (shop.ran, [it["call"]["id"] for it in pending(shop.session)]) == ([], ["r2"])


async def test_an_approver_needs_no_deferred_output():
    shop = Shop(output_type=str, session={"approver": lambda _: True})
    await shop.say([refund("r1")], "Done.")
    assert shop.ran == [REFUNDED]


async def test_a_handler_of_deferred_calls_answers_within_the_run():
    shop = Shop(output_type=str)
    approvals = {"r1": ToolApproved(override_args=refund("r1").args), "r2": False}
    handler = HandleDeferredToolCalls(lambda _, requests: requests.build_results(approvals=approvals))
    await shop.say([refund("r1", 90), refund("r2", 80)], "Done.", capabilities=[handler])
    assert (shop.ran, pending(shop.session)) == ([REFUNDED], [])


async def test_an_invented_approval_runs_nothing_even_what_is_allowed():
    shop = Shop()
    for metadata in (None, {"toolgate": "x"}, {"toolgate": {"l1": 7}}, {"toolgate": {"l1": "made-up"}}):
        reply = ModelResponse([ToolCallPart("lookup", {"order": "order-7"}, "l1")], metadata=metadata)
        history = [ModelRequest([UserPromptPart("Go.")]), reply]
        results = DeferredToolResults(approvals={"l1": True})
        await shop.agent.run(**shop.settings("Done.", message_history=history, deferred_tool_results=results))
        assert "did not run" in shop.told("l1")
    assert shop.ran == []


async def test_a_token_goes_to_a_vercel_client_and_comes_back():
    shop = Shop()
    messages = [{"id": "m1", "role": "user", "parts": [{"type": "text", "text": "Go."}]}]

    async def post(*replies):
        body = json.dumps({"trigger": "submit-message", "id": "chat", "messages": messages})
        ui = VercelAIAdapter(shop.agent, VercelAIAdapter.build_run_input(body.encode()), sdk_version=6)
        return [chunk async for chunk in ui.run_stream(**shop.settings(*replies))]

    [sent] = [chunk.encode(6) for chunk in await post([refund("r1")]) if chunk.type == "message-metadata"]
    part = {"type": "tool-refund", "toolCallId": "r1", "input": refund("r1").args, "state": "approval-responded"}
    part["approval"] = {"id": "r1", "approved": True}
    messages.append({"id": "m2", "role": "assistant", "parts": [part], "metadata": json.loads(sent)["messageMetadata"]})
    await post("Done.")
    await post("Done.")
    assert shop.ran == [REFUNDED]


@pytest.mark.parametrize(
    ("amount", "ran", "told"),
    [(30, ["refunded 30 on order-7"], "refunded"), (500, [], "queued"), (5000, [], "Too much"), ("less", [], "amount")],
)
async def test_override_args_are_validated_and_judged(amount, ran, told):
    shop = Shop({"deny": [{"match": "tool(refund)", "when": {"amount": {"gt": 1000}}, "reason": "Too much."}]})
    paused = await shop.say([refund("r1")])
    await shop.answer(paused, {"r1": ToolApproved(override_args=refund("r1", amount).args)}, "Done.")
    assert shop.ran == ran
    assert told in shop.told("r1")
    assert [it["call"]["args"]["amount"] for it in pending(shop.session)] == ([500] if told == "queued" else [])


async def test_an_approval_can_be_remembered():
    shop = Shop()
    paused = await shop.say([refund("r1")])
    await shop.answer(paused, {"r1": True}, [refund("r2")], "Done.", metadata={"r1": {"remember": "session"}})
    assert shop.ran == [REFUNDED, REFUNDED]


async def test_news_may_follow_a_pause():
    shop = Shop()
    paused = await shop.say([refund("r0", 500), refund("r1")])
    await shop.approve_queued()
    history = paused.all_messages()
    history += await outcome_messages(shop.session, history)
    await shop.answer(paused, {"r1": True}, "Done.")
    assert shop.ran == ["refunded 500 on order-7", REFUNDED]
    assert "has run" in shop.seen[-1].input[-1]["text"]


def insist(ctx: RunContext, *_, **args):
    if not ctx.tool_call_approved:
        raise ApprovalRequired({"why": "It is private."})
    return args.get("args")


def flagged_shop(how, **settings):
    """A shop whose `lookup` is low-risk, and needs approval by one of the framework's own means."""
    shop = Shop(tools=[], **settings)
    toolset, hooks = FunctionToolset(), []
    toolset.add_function(
        shop.lookup, requires_approval=how == "flag", args_validator=insist if how == "validator" else None
    )
    if how == "hook":
        hooks.append(Hooks(before_tool_execute=insist))
    toolset = toolset.approval_required() if how == "toolset" else toolset
    shop.agent = Agent(toolsets=[toolset], capabilities=hooks, output_type=[str, DeferredToolRequests])
    return shop


OWN_APPROVALS = pytest.mark.parametrize("how", ["flag", "validator", "toolset", "hook"])


@OWN_APPROVALS
@pytest.mark.parametrize("drive", [by_run, by_run_stream])
async def test_the_frameworks_own_approval_is_an_ask_with_a_token(how, drive):
    shop = flagged_shop(how, changes={"limits": [{"match": "tool(lookup)", "max": 1}]})
    requests, history = await drive(shop.agent, "Go.", shop.settings([lookup("l1")]))
    assert (shop.ran, requests.metadata["l1"]["toolgate"]["code"]) == ([], "requires_approval")
    assert ("why" in requests.metadata["l1"]) == (how in ("validator", "hook"))
    for _ in range(2):
        results = requests.build_results(approve_all=True)
        await drive(shop.agent, None, shop.settings("Done.", message_history=history, deferred_tool_results=results))
        assert shop.ran == ["found order-7"]


@OWN_APPROVALS
@pytest.mark.parametrize("approves", [True, False])
async def test_the_frameworks_own_approval_goes_to_the_approver(how, approves):
    asked = []
    shop = flagged_shop(how, session={"approver": lambda request: asked.append(request) or approves})
    await shop.say([lookup("l1")], "Done.")
    assert (len(asked), shop.ran) == (1, ["found order-7"] if approves else [])


async def test_a_retry_reaches_the_model_and_proves_nothing_to_the_policy():
    def crash():
        raise ModelRetry("Try another disk.")

    marks = {"checked": {"set_by": ["tool(crash)"]}}
    shop = Shop({"marks": marks, "deny": [{"match": "tool(lookup)", "unless_after": "checked"}]})
    shop.agent.tool_plain(crash)
    await shop.say([Call("c1", "crash")], [lookup("l1")], "Done.")
    assert (shop.told("c1"), shop.ran) == ("Try another disk.", [])
    with pytest.raises(UnexpectedModelBehavior, match="retries"):
        await shop.say([Call("c2", "crash")], [Call("c3", "crash")])


def fails_with(error):
    def crash():
        raise error

    return crash


def recover(ctx, **_):
    return "Sorry."


@pytest.mark.parametrize("recovers", [False, True])
async def test_a_tools_exception_is_the_frameworks_to_handle_and_proves_nothing(drive, recovers):
    marks = {"checked": {"set_by": ["tool(crash)"]}}
    shop = Shop({"marks": marks, "deny": [{"match": "tool(lookup)", "unless_after": "checked"}]})
    shop.agent.tool_plain(fails_with(OSError("The disk is full.")))
    hooks = [Hooks(tool_execute_error=recover)] if recovers else []
    with nullcontext() if recovers else pytest.raises(OSError, match="The disk is full"):
        await drive(shop.agent, "Go.", shop.settings([Call("c1", "crash")], "Done.", capabilities=hooks))
    assert not recovers or shop.told("c1") == "Sorry."
    await shop.say([lookup("l1")], "Done.")
    assert shop.ran == []


def reword(ctx, **_):
    raise ModelRetry("Sorry.")


@pytest.mark.parametrize("on_error", [recover, reword])
async def test_a_hook_for_errors_does_not_hide_that_a_tool_did_nothing(on_error):
    shop = Shop({"limits": [{"match": "tool(crash)", "max": 1}]})
    shop.agent.tool_plain(fails_with(NothingDoneError("The bank is closed.")))
    await shop.say(
        [Call("c1", "crash")], [Call("c2", "crash")], "Done.", capabilities=[Hooks(tool_execute_error=on_error)]
    )
    assert shop.told("c2") == "The bank is closed."


@pytest.mark.parametrize("error", [OSError, asyncio.CancelledError])
async def test_a_call_that_its_run_never_starts_holds_no_limit(error):
    shop = Shop({"limits": [{"match": "tool(lookup)", "max": 1}]})
    shop.agent.tool_plain(sequential=True)(fails_with(error()))
    with pytest.raises(error):
        await shop.say([Call("c1", "crash"), lookup("l1")])
    await shop.say([lookup("l2", "order-8")], "Done.")
    assert shop.ran == ["found order-8"]


async def test_an_output_function_that_did_nothing_tells_the_model():
    shop = Shop(output_type=[str, ToolOutput(fails_with(NothingDoneError("The bank is closed.")), name="send")])
    await shop.say([Call("o1", "send")], "Done.")
    assert shop.told("o1") == "The bank is closed."


class Prefixing(AbstractCapability):
    def get_wrapper_toolset(self, toolset):
        return toolset.prefixed("shop")


async def test_a_tool_keeps_its_flag_when_a_capability_renames_it():
    shop = flagged_shop("flag", changes={"tools": {"shop_lookup": {"risk": "low"}}})
    await shop.say([Call("l1", "shop_lookup", {"order": "a"})], "Done.", capabilities=[Prefixing()])
    assert (shop.ran, len(pending(shop.session))) == ([], 1)


async def test_denials_use_up_no_retries():
    shop = Shop({"deny": ["tool(lookup)"]})
    result = await shop.say(*[[lookup(f"l{n}", f"order-{n}")] for n in range(3)], "I may not.")
    assert [message.parts[0].outcome for message in result.all_messages()[2::2]] == ["denied"] * 3


async def test_a_call_that_its_tool_defers_is_judged_first_and_an_external_tool_is_left_alone():
    def defer(order: str):
        raise CallDeferred

    deny = [{"match": "tool(lookup)", "when": {"order": {"eq": "order-8"}}}]
    external = ExternalToolset([ToolDefinition(name="locate")])
    shop = Shop({"deny": deny}, tools=[Tool(defer, name="lookup")], toolsets=[external])
    result = await shop.say([lookup("l1"), lookup("l2", "order-8"), Call("e1", "locate")])
    assert [call.tool_call_id for call in result.output.calls] == ["l1", "e1"]


async def test_an_external_call_ends_every_way_to_run_as_it_would_without_the_gate(drive):
    shop = Shop(toolsets=[ExternalToolset([ToolDefinition(name="locate")])])
    requests, history = await drive(shop.agent, "Go.", shop.settings([Call("e1", "locate")]))
    results = requests.build_results(calls={"e1": "At home."})
    await drive(shop.agent, None, shop.settings("Done.", message_history=history, deferred_tool_results=results))
    assert shop.told("e1") == "At home."


@pytest.mark.parametrize("rule", ["tool(shop_lookup)", "tool(lookup)", "tool(my-shop/lookup)", "tool(my-shop/*)"])
async def test_a_prefix_does_not_hide_a_tool_from_a_deny_rule(rule):
    shop = Shop({"deny": [rule], "allow": ["tool(shop_*)"]}, tools=[])
    toolsets = [FunctionToolset([shop.lookup], id="my-shop").prefixed("shop")]
    await shop.say([Call("l1", "shop_lookup", {"order": "a"})], "Done.", toolsets=toolsets)
    assert (shop.seen[0].tools, shop.ran) == ([], [])


async def test_a_renamed_tool_of_a_dynamic_toolset_is_gated_and_queued():
    shop = Shop({"ask": [{"match": "tool(refund)", "approver": "manager"}]}, tools=[])
    shop.agent.toolset(lambda _: FunctionToolset([shop.refund]).renamed({"pay": "refund"}))
    await shop.say([Call("r1", "pay", refund("r1").args)], "It is queued.")
    assert shop.ran == []
    assert (await shop.approve_queued()).output == REFUNDED


async def test_a_tool_that_a_search_finds_is_gated():
    shop = Shop({"allow": ["tool(search_tools)"]}, tools=[])
    shop.agent.tool_plain(defer_loading=True)(shop.refund)
    paused = await shop.say([Call("s1", "search_tools", {"queries": ["refund"]})], [refund("r1")])
    assert shop.ran == []
    await shop.answer(paused, {"r1": True}, "Done.")
    assert shop.ran == [REFUNDED]


async def test_a_call_that_a_tool_makes_through_the_framework_is_gated():
    async def delegate(ctx: RunContext):
        calls = [ToolCallPart(it.tool, it.args, it.id) for it in (lookup("l1"), refund("r1", 500))]
        return [await ctx.tool_manager.handle_call(call) for call in calls]

    shop = Shop()
    shop.agent.tool(delegate)
    await shop.say([Call("d1", "delegate")], "Done.")
    assert (shop.ran, pending(shop.session)[0]["call"]["id"]) == (["found order-7"], "r1")


async def test_a_tool_is_not_run_again_for_a_call_of_its_own_that_would_pause():
    async def delegate(ctx: RunContext):
        shop.ran.append("began")
        return await ctx.tool_manager.handle_call(ToolCallPart("refund", refund("r1").args, "r1"))

    shop = Shop({"allow": ["tool(delegate)"]})
    shop.agent.tool(delegate)
    await shop.say([Call("d1", "delegate")], "Done.")
    assert (shop.ran, "did not run" in shop.told("d1")) == (["began"], True)


@pytest.mark.skipif(not hasattr(Toolset, "with_authority"), reason="This version of Pydantic AI has no such tool.")
async def test_the_tools_behind_one_that_stands_in_for_their_toolset_are_gated():
    shop = Shop({"allow": ["tool(call_*_tool)"], "limits": [{"match": "tool(lookup)", "max": 1}]}, tools=[])
    lowered = [Toolset(FunctionToolset([shop.lookup, shop.refund])).with_authority("none")]
    await shop.say("Hello.", capabilities=lowered)
    [name] = shop.seen[0].tools
    inner = [lookup("l1"), lookup("l2", "order-8"), refund("r1"), refund("r2", 500)]
    calls = [[Call(it.id, name, {"tool_name": it.tool, "args_json": json.dumps(it.args)})] for it in inner]
    await shop.say(*calls, "Done.", capabilities=lowered)
    assert shop.ran == ["found order-7"]
    assert pending(shop.session)[-1]["call"]["args"] == refund("r2", 500).args


@pytest.mark.skipif(not find_spec("fastmcp") and not os.getenv("CI"), reason="It needs `fastmcp-slim[client,server]`.")
async def test_an_mcp_tool_is_gated_by_its_servers_name_and_runs_when_queued():
    import fastmcp
    from pydantic_ai.mcp import MCPToolset

    ask = [{"match": "tool(my-shop/refund)", "approver": "manager"}]
    shop, server = Shop({"ask": ask, "deny": ["tool(my-shop/look-up)"]}), fastmcp.FastMCP()
    server.tool(shop.refund)
    server.tool(shop.lookup, name="look-up")
    shop.agent = Agent(toolsets=[MCPToolset(server, id="my-shop").prefixed("shop")])
    calls = [Call("r1", "shop_refund", refund("r1").args), Call("l1", "shop_look-up", {"order": "a"})]
    await shop.say(calls, "It is queued.")
    assert (shop.seen[0].tools, shop.ran) == (["shop_refund"], [])
    assert (await shop.approve_queued()).output == REFUNDED


@pytest.mark.parametrize("drive", [by_run, by_run_stream])
async def test_structured_output_is_no_call_and_comes_after_the_explanation(drive):
    shop = Shop(REQUIRED, output_type=Order)
    replies = [[lookup("l1")], "Found 7.", [Call("o1", "final_result", {"order": "a"})]]
    output, _ = await drive(shop.agent, "Go.", shop.settings(*replies))
    assert (output, shop.seen[1].tools, totals(shop.session)["calls"]) == (Order(order="a"), [], 1)


async def test_an_explanation_is_not_taken_for_output_in_text():
    shop = Shop(REQUIRED, output_type=NativeOutput(Order))
    assert (await shop.say([lookup("l1")], "Found 7.", '{"order": "a"}')).output == Order(order="a")


@pytest.mark.parametrize("drive", [by_run, by_run_stream])
async def test_a_pause_beside_the_final_output_does_not_block_the_next_prompt(drive):
    shop = Shop(output_type=[Order, DeferredToolRequests])
    final = Call("o1", "final_result", {"order": "a"})
    _, history = await drive(shop.agent, "Go.", shop.settings([refund("r1"), final]))
    await drive(shop.agent, "And?", shop.settings([Call("o2", final.tool, final.args)], message_history=history))
    assert (shop.ran, pending(shop.session)) == ([], [])


def shop_that_sends(as_output=ToolOutput):
    def send(to: str):
        shop.ran.append(to)
        return "Sent."

    deny = [{"match": "tool(send)", "when": {"to": {"eq": "everyone"}}, "reason": "Not to all."}]
    shop = Shop({"deny": deny}, output_type=as_output(send))
    return shop


@pytest.mark.parametrize("name", ["send", "final_result"])
async def test_an_output_function_is_judged_by_either_name(name):
    shop = shop_that_sends(lambda send: ToolOutput(send, name=name))
    result = await shop.say([Call("o1", name, {"to": "everyone"})], [Call("o2", name, {"to": "support"})])
    assert (result.output, shop.ran) == ("Sent.", ["support"])
    assert "Not to all" in shop.told("o1")


async def test_an_output_function_is_judged_though_its_arguments_come_as_text():
    shop = shop_that_sends(NativeOutput)
    await shop.say('{"to": "everyone"}', '{"to": "support"}')
    assert shop.ran == ["support"]


async def test_an_output_function_that_the_framework_does_not_name_is_refused():
    shop = shop_that_sends(lambda send: NativeOutput([Order, send]))
    with pytest.raises(UserError, match="ToolOutput"):
        await shop.say('{"result": {"kind": "send", "data": {"to": "everyone"}}}')
    assert shop.ran == []


async def test_an_output_function_runs_once_though_its_output_is_streamed():
    shop = shop_that_sends()
    async with shop.agent.run_stream("Go.", **shop.settings([Call("o1", "final_result", {"to": "support"})])) as result:
        outputs = [output async for output in result.stream_output(debounce_by=None)]
    assert (outputs, shop.ran) == (["Sent."], ["support"])


async def test_a_child_that_runs_in_a_plain_tool_is_stopped_alone():
    def delegate():
        with subagent(shop.session, budget={"tokens": 10}) as child:
            model = ScriptedModel(scripted([[lookup("l1")], "Found."]))
            return asyncio.run(Agent(model, tools=[shop.lookup]).run("Help.", capabilities=[gate(child)])).output

    shop = Shop(tools=[delegate])
    assert (await shop.say([Call("d1", "delegate")], "Done.")).output == "Done."
    assert "stopped (token_limit)" in shop.told("d1")


def test_the_error_for_a_missing_framework_names_the_extra():
    program = "import sys; sys.modules['pydantic_ai'] = None; import toolgate.adapters.pydantic_ai"
    end = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert "toolgate[pydantic-ai]" in end.stderr
