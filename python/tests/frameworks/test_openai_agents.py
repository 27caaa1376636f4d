"""What is particular to the OpenAI Agents SDK: its saved state, its hooks and its kinds of tool."""

import asyncio
import dataclasses
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pydantic
import pytest
from agents import (
    Agent,
    AgentHooks,
    ApplyPatchTool,
    ComputerTool,
    CustomTool,
    FunctionTool,
    LocalShellTool,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Runner,
    RunState,
    ShellTool,
    ToolGuardrailFunctionOutput,
    UserError,
    function_tool,
    tool_input_guardrail,
)
from agents.run_internal import run_loop, turn_preparation
from agents.sandbox import SandboxAgent
from agents.testing import ScriptedModel, assistant_message
from agents.tool_context import ToolContext
from openai.types.responses import ResponseCustomToolCall

from frameworks.drivers.openai_agents_driver import agent_of, run_to_end
from frameworks.openai_agents_shop import shop
from frameworks.world import SHOP, Call, Reply, lookup, pending, policy_of, refund, totals
from toolgate import NothingDoneError, ToolgateError
from toolgate.adapters.openai_agents import answer_queued, as_subagent, gate

DONE = [assistant_message("Done.")]


async def test_a_live_state_resumes_and_guardrails_that_run_before_approval_approve_nothing():
    desk = shop([refund("r1")], "Done.")
    gated = gate(desk.session, desk.agent)
    config = RunConfig(tool_execution={"pre_approval_tool_input_guardrails": True})
    state = (await Runner.run(gated, "Go.", run_config=config)).to_state()
    again = await Runner.run(gated, state, run_config=config)
    assert (len(again.interruptions), desk.ran) == (1, [])
    state = again.to_state()
    state.approve(again.interruptions[0])
    assert (await Runner.run(gated, state, run_config=config)).final_output == "Done."
    assert desk.ran == ["refunded 20 on order-7"]


@pytest.mark.parametrize("replies", [[[refund("r1")]], ["Hello."]], ids=["paused", "not paused"])
async def test_a_saved_state_is_not_restored_with_the_ungated_agent(stream, replies):
    desk = shop(*replies)
    saved = (await run_to_end(gate(desk.session, desk.agent), "Go.", stream)).to_state().to_string()
    await RunState.from_string(gate(desk.session, desk.agent), saved)
    with pytest.raises(UserError, match="absent from the restored graph"):
        await RunState.from_string(desk.agent, saved)


async def test_a_run_that_begins_meanwhile_does_not_lift_a_tools_own_needs_approval():
    class Meanwhile(RunHooks):
        async def on_tool_start(self, *_):
            await Runner.run(gated, "Hello?")

    desk = shop([lookup("l1")], "Hello.", "Done.", approver=lambda _: False)
    desk.agent.tools[0].needs_approval = True
    gated = gate(desk.session, desk.agent)
    await Runner.run(gated, "Go.", hooks=Meanwhile())
    assert desk.ran == []


def test_a_plain_run_is_gated():
    desk = shop([Call("w1", "wipe"), lookup("l1")], "Done.")
    assert Runner.run_sync(gate(desk.session, desk.agent), "Go.").final_output == "Done."
    asyncio.get_event_loop().close()  # The SDK leaves it open for the next run.
    assert desk.ran == ["found order-7"]


async def test_always_approve_answers_only_the_request_that_was_shown():
    desk = shop([refund("r1")], [lookup("l1"), refund("r2", 30)], "Done.")
    gated = gate(desk.session, desk.agent)
    state = (await Runner.run(gated, "Go.")).to_state()
    state.approve(state.get_interruptions()[0], always_approve=True)
    await Runner.run(gated, state)
    assert "always_approve" in desk.told()
    assert desk.ran == ["refunded 20 on order-7", "found order-7"]


async def test_a_tools_own_needs_approval_asks_and_is_asked_once():
    desk, asked = shop([lookup("l1", "order-8")], [lookup("l2")]), []

    async def needs_approval(context, args, id):
        asked.append(id)
        return args["order"] == "order-7"

    desk.agent.tools[0].needs_approval = needs_approval
    await Runner.run(gate(desk.session, desk.agent), "Go.")
    assert [request["ask"]["code"] for request in pending(desk.session)] == ["requires_approval"]
    assert (asked, desk.ran) == (["l1", "l2"], ["found order-8"])


async def test_arguments_that_a_schema_converts_do_not_slip_past_a_tools_own_needs_approval():
    async def is_large(context, args, id):
        return args["amount"] == 50

    @function_tool(needs_approval=is_large)
    def pay(amount: int):
        pytest.fail("It ran.")

    desk = shop([Call("p1", "pay", {"amount": "50"})], policy={"tools": {"pay": {"risk": "low"}}})
    assert (await Runner.run(gate(desk.session, desk.agent.clone(tools=[pay])), "Go.")).interruptions


async def test_an_agent_keeps_its_hooks_and_is_itself_left_ungated():
    heard = []

    class Hooks(AgentHooks):
        async def on_llm_start(self, *_):
            heard.append("request")

        async def on_llm_end(self, *_):
            heard.append("reply")

        async def on_tool_end(self, context, agent, tool, result):
            heard.append(result)

    desk = shop([lookup("l1")], "Done.", [Call("w1", "wipe")], "Done.")
    desk.agent.hooks = Hooks()
    await Runner.run(gate(desk.session, desk.agent), "Go.")
    assert heard == ["request", "reply", "found order-7", "request", "reply"]
    await Runner.run(desk.agent, "Go.")
    assert (desk.ran[-1], totals(desk.session)["turns"]) == ("wiped", 2)


async def test_an_agent_that_is_gated_twice_runs_its_calls_once():
    desk = shop([lookup("l1")], "Done.")
    await Runner.run(gate(desk.session, gate(desk.session, desk.agent)), "Go.")
    assert (desk.ran, totals(desk.session)["turns"]) == (["found order-7"], 2)


async def test_a_tool_that_is_added_after_gate_is_gated():
    desk = shop([Call("w1", "wipe")], "Done.")
    gated = gate(desk.session, desk.agent.clone(tools=[]))
    gated.tools += desk.agent.tools
    await Runner.run(gated, "Go.")
    assert "Nothing is ever wiped" in desk.told()


class Count(pydantic.BaseModel):
    count: int


@pytest.mark.parametrize(("name", "told"), [("wipe", "Nothing is ever wiped"), ("crash", "An error occurred")])
async def test_a_tool_with_an_output_schema_is_denied_or_fails_in_words(name, told):
    @function_tool(name_override=name, output_type=Count)
    def count():
        raise OSError

    desk = shop([Call("c1", name)], "Done.")
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[count])), "Go.")
    assert told in desk.told()


async def forever():
    await asyncio.Event().wait()


async def breaks():
    raise OSError


async def is_cancelled():
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("work", "settings", "told"),
    [
        (breaks, {"failure_error_function": lambda *_: "Sorry."}, "Sorry."),
        (forever, {"timeout": 0.01}, "timed out"),
        (forever, {"timeout": 0.01, "timeout_error_function": lambda *_: "Too slow."}, "Too slow."),
    ],
)
async def test_a_failure_in_the_tools_own_words_proves_nothing(work, settings, told):
    marks = {"checked": {"set_by": ["tool(crash)"]}}
    policy = {**SHOP, "marks": marks, "deny": [{"match": "tool(lookup)", "unless_after": "checked"}]}
    desk = shop([Call("c1", "crash")], [lookup("l1")], "Done.", policy=policy)
    desk.agent.tools[-1] = function_tool(work, name_override="crash", **settings)
    result = await Runner.run(gate(desk.session, desk.agent), "Go.")
    assert told in result.new_items[1].output
    assert desk.ran == []


async def test_a_tool_that_words_no_errors_still_ends_the_run():
    by_hand = FunctionTool("crash", "", {}, lambda context, arguments: breaks())
    for tool in (by_hand, function_tool(breaks, name_override="crash", failure_error_function=None)):
        desk = shop([Call("c1", "crash")])
        with pytest.raises(UserError, match="Error running tool crash"):
            await Runner.run(gate(desk.session, desk.agent.clone(tools=[tool])), "Go.")


def raise_again(context, error):
    raise LookupError from error


@pytest.mark.parametrize("config", [{}, {"tool_error_formatter": lambda failure: f"It was {failure.error!r}."}])
@pytest.mark.parametrize(
    ("work", "settings"),
    [
        (breaks, {}),
        (breaks, {"output_type": Count}),
        (breaks, {"failure_error_function": None}),
        (breaks, {"failure_error_function": raise_again}),
        (breaks, {"failure_error_function": lambda *_: '{"count": 0}', "output_type": Count}),
        (is_cancelled, {}),
        (forever, {"timeout": 0.01}),
        (forever, {"timeout": 0.01, "timeout_behavior": "raise_exception"}),
    ],
)
async def test_a_tools_exception_ends_as_it_would_ungated(work, settings, config):
    async def ending(is_gated):
        desk = shop([Call("c1", "crash")], "Done.")
        agent = desk.agent.clone(tools=[function_tool(work, name_override="crash", **settings)])
        try:
            await Runner.run(gate(desk.session, agent) if is_gated else agent, "Go.", run_config=RunConfig(**config))
        except Exception as error:
            return repr(error), repr(error.__cause__)
        return desk.told()

    assert await ending(is_gated=True) == await ending(is_gated=False)


@pytest.mark.parametrize("on_error", [None, raise_again])
async def test_a_function_for_errors_does_not_hide_that_a_tool_did_nothing(on_error):
    @function_tool(failure_error_function=on_error)
    def crash():
        raise NothingDoneError("The bank is closed.")

    policy = {**SHOP, "limits": [{"match": "tool(crash)", "max": 1}]}
    desk = shop([Call("c1", "crash")], [Call("c2", "crash")], "Done.", policy=policy)
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[crash])), "Go.")
    assert "The bank is closed" in desk.told()


async def test_an_approvers_time_is_not_the_tools():
    async def approver(request):
        await asyncio.sleep(0.3)
        return True

    desk = shop([refund("r1")], "Done.", approver=approver)
    desk.agent.tools[1].timeout_seconds = 0.2
    await Runner.run(gate(desk.session, desk.agent), "Go.")
    assert desk.ran == ["refunded 20 on order-7"]


async def test_a_tools_own_custom_data_comes_with_the_status():
    desk = shop([Call("w1", "wipe")], "Done.")
    desk.agent.tools[2].custom_data_extractor = lambda _: {"mine": 1}
    data = (await Runner.run(gate(desk.session, desk.agent), "Go.")).new_items[1].custom_data
    assert (data["mine"], data["toolgate"]["status"]) == (1, "denied")


async def test_an_explanation_is_not_held_to_the_agents_output_type(stream):
    desk = shop([lookup("l1")], "Found one.", '{"count": 1}', policy={**SHOP, "explanation": {"required": True}})
    result = await run_to_end(gate(desk.session, desk.agent.clone(output_type=Count)), "Go.", stream)
    assert result.final_output == Count(count=1)
    assert [bool(request.output_schema) for request in desk.agent.model.calls] == [True, False, True]


async def test_endless_delegation_ends_at_the_depth_limit():
    told = []

    def respond(input, tools):
        if "result" not in input[-1]:
            return Reply(calls=[Call("d", "again", {"input": "Go."})])
        told.append(input[-1]["text"])
        return Reply("Over.")

    agent = agent_of(respond, {})
    agent.tools.append(as_subagent(agent, "again"))
    await Runner.run(
        gate(policy_of({"extends": "full-auto", "safeguards": {"max_depth_below": 2}}).session(), agent), "Go."
    )
    assert "Depth limit exceeded" in told[0]
    assert told[1:] == ["Over.", "Over."]


async def test_a_subagent_does_not_run_under_an_ungated_agent():
    child, parent = shop("Hello."), shop([Call("d1", "delegate", {"input": "Go."})])
    with pytest.raises(UserError, match="only in an agent that is behind `gate`"):
        await Runner.run(parent.agent.clone(tools=[as_subagent(child.agent, "delegate")]), "Go.")
    assert child.agent.model.calls == ()


@pytest.mark.parametrize(
    ("tool", "advice"),
    [
        (Agent("other").as_tool(None, None), "as_subagent"),
        (ComputerTool(lambda **_: None), "function tool"),
        (LocalShellTool(lambda _: ""), "function tool"),
        (CustomTool("grammar", "", lambda *_: ""), "function tool"),
    ],
)
def test_a_tool_that_the_gate_cannot_stand_before_is_refused(tool, advice):
    with pytest.raises(ToolgateError, match=advice):
        gate(shop().session, Agent("desk", tools=[tool]))


def test_a_sandbox_agent_which_gets_its_tools_as_it_runs_is_refused():
    for agent in (SandboxAgent(name="boxed"), Agent("desk", handoffs=[SandboxAgent(name="boxed")])):
        with pytest.raises(ToolgateError, match="SandboxAgent"):
            gate(shop().session, agent)


async def test_a_copy_of_a_gated_agent_does_not_run():
    desk = shop("Hello.")
    gated = gate(desk.session, desk.agent)
    with pytest.raises(ToolgateError, match="cannot be cloned"):
        gated.clone(name="other")
    with pytest.raises(ToolgateError, match="not behind the gate"):
        await Runner.run(dataclasses.replace(gated), "Go.")
    assert desk.agent.model.calls == ()


async def test_no_request_is_sent_by_an_sdk_that_picks_its_model_another_way(monkeypatch, stream):
    desk = shop("Hello.")
    gated = gate(desk.session, desk.agent)
    monkeypatch.setattr(run_loop, "get_model", turn_preparation.get_model)
    with pytest.raises(ToolgateError, match=r"openai-agents==0\.30"):
        await run_to_end(gated, "Go.", stream)
    assert desk.agent.model.calls == ()


def printed_by(program):
    end = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    return end.stdout + end.stderr


def test_importing_the_adapter_leaves_the_sdk_as_it_was():
    program = "from agents.run_internal import run_loop as it; own = it.get_model\n"
    assert printed_by(f"{program}import toolgate.adapters.openai_agents; print(it.get_model is own)") == "True\n"


@pytest.mark.parametrize(("owner", "name"), [(run_loop, "get_model"), (FunctionTool, "_mcp_tool_binding")])
def test_an_sdk_that_lacks_a_private_part_is_refused_with_the_version_that_has_it(monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    with pytest.raises(ToolgateError, match=rf"{name}.*openai-agents==0\.30"):
        gate(shop().session, Agent("desk"))


def test_an_sdk_that_lacks_an_import_is_refused_with_the_version_that_has_it():
    program = "import agents.tool; del agents.tool.invoke_function_tool; import toolgate.adapters.openai_agents"
    assert "openai-agents==0.30" in printed_by(program)


async def queued(tool):
    """Queues a refund by this tool, and gives a way to approve it."""
    desk = shop([refund("r1", 500)], "Queued.")
    await Runner.run(gate(desk.session, desk.agent.clone(tools=[tool])), "Go.")
    answer = {"request": pending(desk.session)[0]["request"], "approve": True, "role": "manager"}
    return lambda context=None, **fields: answer_queued(desk.session, [tool], answer | fields, context=context)


@pytest.mark.parametrize("context", ["mine", RunContextWrapper("mine")])
async def test_a_queued_tool_gets_its_context_and_its_call(context):
    @function_tool(name_override="refund")
    def tool(given: ToolContext, order: str, amount: int):
        return [given.context, given.tool_call_id, json.loads(given.tool_arguments)["amount"]]

    outcome = await (await queued(tool))(context, args=refund("r1", 200).args)
    assert outcome.output == ["mine", "r1", 200]


async def test_an_edit_has_to_pass_the_tools_input_guardrails():
    @tool_input_guardrail
    def own_order(data):
        if "order-7" in data.context.tool_arguments:
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content("Not your order.")

    @function_tool(name_override="refund", tool_input_guardrails=[own_order])
    def tool(order: str, amount: int):
        return amount

    approve = await queued(tool)
    with pytest.raises(ToolgateError, match="Not your order"):
        await approve(args={"order": "order-8", "amount": 200})
    assert (await approve(args={"order": "order-7", "amount": 200})).output == 200


def coder(*replies):
    """An agent with the SDK's shell and editor, which only note what they are asked to do."""
    ran = []

    def note(operation):
        ran.append(f"{operation.path} to {operation.move_to}" if operation.move_to else operation.path)

    shell = ShellTool(lambda request: ran.extend(request.data.action.commands) or "Noted.")
    tools = [shell, ApplyPatchTool(SimpleNamespace(create_file=note, update_file=note, delete_file=note))]
    policy = {
        "extends": "trusted",
        "tools": {"shell": {"runs": "command"}, "apply_patch": {"writes": "path"}},
        "deny": ["run(git push)", "write(.env)"],
        "ask": [{"match": "run(deploy)", "approver": "lead"}],
    }
    session, model = policy_of(policy).session(workspace="/project"), ScriptedModel([*replies, DONE])
    return SimpleNamespace(
        session=session,
        agent=gate(session, Agent("coder", model=model, tools=tools)),
        tools=tools,
        ran=ran,
        told=lambda id: str([item for item in model.last_call.input if item.get("call_id") == id][-1]),
    )


def commands(id, *commands):
    return {"type": "shell_call", "id": id, "call_id": id, "status": "completed", "action": {"commands": [*commands]}}


def change(path, **fields):
    return {"type": "update_file", "path": path, "diff": "-", **fields}


def patch(id, operation):
    return {"type": "apply_patch_call", "id": id, "call_id": id, "status": "completed", "operation": operation}


async def test_the_shell_is_gated_command_by_command_and_so_is_the_editor():
    desk = coder(
        [
            commands("s1", "ls", "grep 'a b' notes"),
            commands("s2", "echo '", "git push", "'"),
            patch("p1", change("a", move_to="b")),
            patch("p2", change("a", move_to=".env")),
        ]
    )
    await Runner.run(desk.agent, "Go.")
    assert sorted(desk.ran) == ["a to b", "grep 'a b' notes", "ls"]
    assert "did not run" in desk.told("s2")
    assert "did not run" in desk.told("p2")


async def test_the_shell_pauses_resumes_once_and_queues():
    desk = coder([commands("s1", "make"), commands("s2", "deploy")], DONE)
    saved = (await Runner.run(desk.agent, "Go.")).to_state().to_string()
    assert desk.ran == []
    for _ in ("once", "again"):
        state = await RunState.from_string(desk.agent, saved)
        state.approve(state.get_interruptions()[0])
        await Runner.run(desk.agent, state)
    answer = {"request": pending(desk.session)[0]["request"], "approve": True, "role": "lead"}
    with pytest.raises(ToolgateError, match="not of type 'string'"):
        await answer_queued(desk.session, desk.tools, {**answer, "args": {"command": ["ls"]}})
    await answer_queued(desk.session, desk.tools, answer)
    assert desk.ran == ["make", "deploy"]


async def test_an_edit_of_a_patch_has_to_be_a_patch():
    desk = coder([patch("p1", change("/elsewhere/a"))])
    await Runner.run(desk.agent, "Go.")
    answer = {"request": pending(desk.session)[0]["request"], "approve": True}
    for edit in (change("a", type="rename"), change(["a", "b", "c"]), change("a", diff=1)):
        with pytest.raises(ToolgateError, match="do not fit"):
            await answer_queued(desk.session, desk.tools, {**answer, "args": edit})
    await answer_queued(desk.session, desk.tools, {**answer, "args": change("a")})
    assert desk.ran == ["a"]


async def test_each_operation_of_one_call_is_judged():
    operations = json.dumps({"operations": [change(".env"), change("a"), change("b"), change(".env")]})
    desk = coder([ResponseCustomToolCall(type="custom_tool_call", name="apply_patch", input=operations, call_id="p1")])
    await Runner.run(desk.agent, "Go.")
    assert desk.ran == ["a", "b"]
