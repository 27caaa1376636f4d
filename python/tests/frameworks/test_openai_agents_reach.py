"""The ways in which the OpenAI Agents SDK reaches a tool other than by its name: handoffs, namespaces and MCP."""

from types import SimpleNamespace

import pydantic
import pytest
from agents import (
    Agent,
    MaxTurnsExceeded,
    ProgrammaticToolCallingTool,
    RunContextWrapper,
    Runner,
    RunState,
    ToolSearchTool,
    function_tool,
    handoff,
    tool_namespace,
)
from agents.extensions.handoff_filters import remove_all_tools
from agents.mcp import MCPServer
from agents.testing import ScriptedModel, assistant_message, function_call
from mcp.types import CallToolResult, TextContent, Tool as McpTool

from frameworks.drivers.openai_agents_driver import agent_of, run_to_end
from frameworks.world import SHOP, Call, Reply, lookup, pending, policy_of, refund, scripted, shop_tools, stopped
from toolgate import NothingDoneError, ToolgateError
from toolgate.adapters.openai_agents import answer_queued, as_subagent, gate

DONE = [assistant_message("Done.")]


async def approved(agent, paused):
    state = await RunState.from_string(agent, paused.to_state().to_string())
    for ask in state.get_interruptions():
        state.approve(ask)
    return await Runner.run(agent, state)


class Why(pydantic.BaseModel):
    why: str


async def hand_off(policy, *, before=(), replies=("Back.",), stream=False, tools=None, **options):
    """A front desk that makes these calls and then a handoff, and answers itself if it has to."""
    heard, seen = [], []
    transfer = Call("h1", "transfer_to_back", {"why": "refund"})
    front = agent_of(scripted([[*before, transfer], "Front."], seen), shop_tools([]), "front")
    front.handoffs = [
        handoff(
            agent_of(scripted(replies), {}, "back"),
            input_type=Why,
            on_handoff=lambda _, given: heard.append(given.why),
            input_filter=lambda history: heard.append("filter") or history,
        )
    ]
    session = policy_of(policy).session(**options)
    result = await run_to_end(gate(session, front, tools), "Go.", stream)
    return SimpleNamespace(text=result.final_output, heard=heard, seen=seen, session=session, model=front.model)


async def test_a_denied_handoff_does_not_happen_and_the_model_reads_why(stream):
    end = await hand_off({"deny": [{"match": "tool(transfer_to_back)", "reason": "Stay here."}]}, stream=stream)
    assert (end.text, end.heard, end.model.last_call.handoffs) == ("Front.", [], [])
    assert "Stay here." in next(entry["text"] for entry in end.seen[1].input if "result" in entry)


@pytest.mark.parametrize(
    "policy",
    [
        {"deny": [{"match": "tool(transfer_*)", "when": {"why": {"eq": "refund"}}}]},
        {"limits": [{"match": "tool(transfer_to_back)", "max": 0}]},
        {"guards": {"tool_denylist": ["transfer_to_back"]}},
        {"tools": {"transfer_to_back": {"risk": "high"}}},
        {"guards": {"tool_allowlist": ["lookup"]}, "ask": ["tool(transfer_to_back)"]},
    ],
)
async def test_a_handoff_meets_what_singles_it_out(policy):
    end = await hand_off(policy)
    assert (end.text, pending(end.session)) == ("Front.", [])


async def test_a_handoff_meets_a_mark_that_a_call_in_the_same_reply_has_set():
    marks = {"untrusted": {"set_by": ["tool(lookup)"]}}
    policy = {**SHOP, "marks": marks, "deny": [{"match": "tool(transfer_*)", "after": "untrusted"}]}
    assert (await hand_off(policy)).text == "Back."
    assert (await hand_off(policy, before=[lookup("l1")])).text == "Front."


@pytest.mark.parametrize(("why", "text", "heard"), [("exchange", "Back.", ["exchange", "filter"]), (1, "Front.", [])])
async def test_an_ask_about_a_handoff_goes_to_the_approver_who_may_edit_it(why, text, heard):
    answer = {"approve": True, "args": {"why": why}}
    end = await hand_off({"ask": ["tool(transfer_to_back)"]}, approver=lambda _: answer)
    assert (end.text, end.heard) == (text, heard)


async def test_a_handoff_takes_options_by_its_name():
    assert (await hand_off(SHOP, tools={"transfer_to_back": {"requires_approval": True}})).text == "Front."


@pytest.mark.parametrize(
    ("policy", "before"),
    [
        ({"extends": "cautious"}, []),
        ({"extends": "manual"}, []),
        ({"guards": {"tool_allowlist": ["lookup"], "require_approval_for_writes": True}}, []),
        ({**SHOP, "guards": {"max_tool_calls_per_step": 1}}, [lookup("l1")]),
    ],
)
async def test_a_handoff_that_no_rule_names_asks_nobody(policy, before):
    end = await hand_off(policy, before=before, approver=lambda _: False)
    assert (end.text, end.heard) == ("Back.", ["refund", "filter"])


@pytest.mark.parametrize(("allowed", "text"), [("transfer_to_back", "Back."), ("lookup", "Front.")])
async def test_where_nobody_is_asked_a_handoff_has_to_be_on_an_allowlist(allowed, text):
    assert (await hand_off({"guards": {"tool_allowlist": [allowed]}}, interactive=False)).text == text


async def test_the_agent_that_takes_over_explains_the_handoff():
    end = await hand_off({"explanation": {"required": True}}, replies=["I have taken over.", "Back."])
    assert end.text == "Back."


def desk(name, ran, *replies):
    return agent_of(scripted(replies), shop_tools(ran), name)


async def test_agents_that_hand_off_to_each_other_are_all_gated_across_a_saved_state():
    ran, session = [], policy_of(SHOP).session()
    front = desk("front", ran, [Call("h1", "transfer_to_back")], [Call("w2", "wipe")], "Done.")
    back = desk("back", ran, [Call("w1", "wipe")], [refund("r1")], [Call("h2", "transfer_to_front")])
    front.handoffs, back.handoffs = [handoff(back)], [front]
    paused = await Runner.run(gate(session, front), "Go.")
    assert (await approved(gate(session, front), paused)).final_output == "Done."
    assert ran == ["refunded 20 on order-7"]


async def test_a_handoff_that_is_added_later_and_picks_its_own_target_leads_to_a_gated_agent():
    ran = []
    gated = gate(policy_of(SHOP).session(), desk("front", ran, [Call("h1", "transfer_to_back")]))

    async def pick(context, arguments):
        return desk("other", ran, [Call("w1", "wipe"), lookup("l1")], "Done.")

    gated.handoffs.append(handoff(Agent("back")))
    gated.handoffs[-1].on_invoke_handoff = pick
    await Runner.run(gated, "Go.")
    assert ran == ["found order-7"]


async def test_a_handoff_that_is_added_too_late_to_be_gated_ends_the_run():
    front = desk("front", [], "Hello.")
    front.instructions = lambda _, agent: agent.handoffs.append(Agent("back")) or ""
    with pytest.raises(ToolgateError, match="handoff was added"):
        await Runner.run(gate(policy_of(SHOP).session(), front), "Go.")


async def test_a_handoff_whose_filter_leaves_the_users_message_last_does_not_clear_a_loop():
    ids = iter(range(100))
    agent = agent_of(lambda *_: Reply(calls=[Call(f"h{next(ids)}", "transfer_to_agent")]), {})
    agent.handoffs = [handoff(agent, input_filter=remove_all_tools)]
    stop = await stopped(Runner.run(gate(policy_of(SHOP).session(), agent), "Go.", max_turns=20))
    assert stop["code"] == "repeat_call_limit"


async def test_a_run_that_ends_on_a_handoff_does_not_make_the_next_deaf_to_the_user():
    session = policy_of(SHOP).session()
    front = desk("front", [], [Call("h1", "transfer_to_back")], "Hello.")
    front.handoffs = [Agent("back")]
    gated = gate(session, front)
    with pytest.raises(MaxTurnsExceeded):
        await Runner.run(gated, "Go.", max_turns=1)
    session.send({"event": "call", "id": "r1", "tool": "refund", "args": refund("r1").args})
    await Runner.run(gated, "Never mind.")
    assert pending(session) == []


async def test_a_handoff_that_did_nothing_tells_the_model():
    def closed(context):
        raise NothingDoneError("The office is closed.")

    front = desk("front", [], [Call("h1", "transfer_to_back")], "Front.")
    front.handoffs = [handoff(Agent("back"), on_handoff=closed)]
    assert "is closed" in (await Runner.run(gate(policy_of(SHOP).session(), front), "Go.")).new_items[1].output


async def test_a_handoffs_own_error_is_its_own_to_word_or_to_raise():
    def start(**settings):
        front = desk("front", [], [Call("h1", "transfer_to_back")], "Front.")
        front.handoffs = [handoff(Agent("back"), on_handoff=lambda _: 1 / 0, **settings)]
        return Runner.run(gate(policy_of(SHOP).session(), front), "Go.")

    assert (await start(failure_error_function=lambda *_: "Closed.")).new_items[1].output == "Closed."
    with pytest.raises(ZeroDivisionError):
        await start()


class Server(MCPServer):
    """An MCP server in this process, whose tools note each run."""

    name = connect = cleanup = list_prompts = get_prompt = None

    def __init__(self, ran, name, tools, **settings):
        super().__init__(**settings)
        self.ran, self.name, self.tools = ran, name, tools

    async def list_tools(self, *_, **__):
        return [McpTool(name=name, inputSchema={"type": "object"}) for name in self.tools]

    async def call_tool(self, name, *_, **__):
        self.ran.append(f"{self.name}/{name}")
        return CallToolResult(content=[TextContent(type="text", text="Ran.")])


def noting(ran, name, note, **settings):
    return function_tool(lambda: ran.append(note), name_override=name, **settings)


def namespace(ran, name, tools):
    return tool_namespace(name=name, description=name, tools=[noting(ran, tool, f"{name}/{tool}") for tool in tools])


@pytest.fixture(params=["namespace", "server", "prefixed_server"])
def start(request):
    """Gives an agent the tools of `my-db` and of `docs`, and a model that calls these of them."""

    def name_of(path):
        group, name = path.split("/")
        return f"mcp_{group}__{name}" if request.param == "prefixed_server" else name

    def start(policy, *paths):
        ran, groups = [], {"docs": ["find"], "my-db": ["drop-table", "read"]}
        is_namespace = request.param == "namespace"
        calls = [
            [function_call(name_of(path), {}, call_id=path, namespace=path.split("/")[0] if is_namespace else None)]
            for path in paths
        ]
        agent = Agent("desk", model=ScriptedModel([*calls, DONE]))
        if is_namespace:
            agent.tools = [tool for group in groups.items() for tool in namespace(ran, *group)]
        else:
            agent.mcp_servers = [Server(ran, *group) for group in groups.items()]
            agent.mcp_config = {"include_server_in_tool_names": request.param == "prefixed_server"}
        return policy_of(policy).session(), agent, ran

    start.name_of = name_of
    return start


@pytest.mark.parametrize("rule", ["tool(my-db/drop-table)", "tool(my-db/drop*)", "tool(drop-table)"])
async def test_a_tool_is_denied_and_hidden_by_where_it_is_from(start, rule):
    policy = {"extends": "full-auto", "deny": [rule, "tool(docs/read)"]}
    session, agent, ran = start(policy, "my-db/drop-table", "my-db/read")
    result = await Runner.run(gate(session, agent), "Go.")
    assert ran == ["my-db/read"]
    assert [tool.name for tool in agent.model.last_call.tools] == [*map(start.name_of, ["docs/find", "my-db/read"])]
    assert "denied by the rule" in result.new_items[1].output


async def test_a_tool_is_allowed_and_described_by_the_name_that_the_model_sees(start):
    policy = {"allow": [f"tool({start.name_of('my-db/read')})"], "tools": {start.name_of("docs/find"): {"risk": "low"}}}
    session, agent, ran = start(policy, "my-db/read", "docs/find")
    await Runner.run(gate(session, agent), "Go.")
    assert ran == ["my-db/read", "docs/find"]


async def test_a_tool_pauses_under_a_rule_with_its_server_and_resumes(start):
    session, agent, ran = start({"extends": "full-auto", "ask": ["tool(my-db/*)"]}, "my-db/drop-table")
    paused = await Runner.run(gate(session, agent), "Go.")
    assert ran == []
    await approved(gate(session, agent), paused)
    assert ran == ["my-db/drop-table"]


async def test_a_tool_is_queued_under_a_rule_with_its_server_and_run_by_an_answer(start):
    ask = [{"match": "tool(my-db/drop-table)", "approver": "dba"}]
    session, agent, ran = start({"extends": "full-auto", "ask": ask}, "my-db/drop-table")
    await Runner.run(gate(session, agent), "Go.")
    answer = {"request": pending(session)[0]["request"], "approve": True, "role": "dba"}
    await answer_queued(session, await agent.get_all_tools(RunContextWrapper(None)), answer)
    assert ran == ["my-db/drop-table"]


@pytest.mark.parametrize(
    ("server", "config"), [({"require_approval": "always"}, {}), ({}, {"tool_needs_approval": True})]
)
async def test_the_sdks_own_approval_of_an_mcp_tool_asks(server, config):
    ran, session = [], policy_of({"tools": {"find": {"risk": "low"}}}).session()
    model = ScriptedModel([[function_call("find", {}, call_id="c1")], DONE])
    agent = Agent("desk", model=model, mcp_servers=[Server(ran, "docs", ["find"], **server)], mcp_config=config)
    paused = await Runner.run(gate(session, agent), "Go.")
    assert (pending(session)[0]["ask"]["code"], ran) == ("requires_approval", [])
    await approved(gate(session, agent), paused)
    assert ran == ["docs/find"]


async def test_an_approval_of_a_prefetched_mcp_tool_is_spent():
    ran, session = [], policy_of({"tools": {"find": {"risk": "low"}}}).session()
    servers = [Server(ran, "docs", ["find"])]
    tools = await Agent("other", mcp_servers=servers).get_all_tools(RunContextWrapper(None))
    model = ScriptedModel([[function_call("find", {}, call_id="c1")], DONE, DONE])
    agent = Agent("desk", model=model, tools=tools, mcp_config={"tool_needs_approval": True})
    paused = await Runner.run(gate(session, agent), "Go.")
    for _ in ("once", "again"):
        await approved(gate(session, agent), paused)
    assert ran == ["docs/find"]


async def test_the_url_that_an_mcp_server_is_named_by_stays_out_of_the_log(tmp_path):
    ran, log = [], tmp_path / "log.jsonl"
    model = ScriptedModel([[function_call("find", {}, call_id="c1")], DONE])
    agent = Agent("desk", model=model, mcp_servers=[Server(ran, "streamable_http: https://db.example/hush", ["find"])])
    await Runner.run(gate(policy_of({"extends": "full-auto"}).session(log=log), agent), "Go.")
    assert len(ran) == 1
    assert "find" in log.read_text()
    assert "hush" not in log.read_text()


async def test_options_may_name_a_servers_tool_and_a_misspelt_one_does_not_run():
    ran = []

    def start(tools):
        model = ScriptedModel([[function_call("lookups", {}, call_id="c1")], DONE])
        servers = [Server(ran, "docs", ["lookups"])]
        agent = Agent("desk", model=model, tools=[noting(ran, "lookup", "own")], mcp_servers=servers)
        return Runner.run(gate(policy_of({"extends": "full-auto"}).session(), agent, tools), "Go.")

    with pytest.raises(Exception, match="Did you mean `lookups`"):
        await start({"lokups": {}})
    await start({"lookups": {}})
    assert ran == ["docs/lookups"]


async def test_tools_of_one_name_in_two_namespaces_are_two_requests_and_each_answer_runs_its_own():
    ran, session = [], policy_of({"ask": [{"match": "tool(reset)", "approver": "dba"}]}).session()
    tools = [*namespace(ran, "staging", ["reset"]), *namespace(ran, "live", ["reset"])]
    calls = [function_call("reset", {}, call_id=name, namespace=name) for name in ("live", "staging")]
    await Runner.run(gate(session, Agent("desk", model=ScriptedModel([calls, DONE]), tools=tools)), "Go.")
    for waiting in pending(session):
        await answer_queued(session, tools, {"request": waiting["request"], "approve": True, "role": "dba"})
    assert ran == ["live/reset", "staging/reset"]


async def test_a_subagent_in_a_namespace_runs_as_a_gated_child():
    ran = []
    child = as_subagent(desk("child", ran, [Call("w1", "wipe"), lookup("l1")], "Found."), "delegate")
    model = ScriptedModel([[function_call("delegate", {"input": "Go."}, call_id="d1", namespace="team")], DONE])
    agent = Agent("desk", model=model, tools=tool_namespace(name="team", description="team", tools=[child]))
    await Runner.run(gate(policy_of(SHOP).session(), agent), "Go.")
    assert ran == ["found order-7"]


@pytest.mark.parametrize(
    ("means", "settings"),
    [
        (ToolSearchTool(), {"defer_loading": True}),
        (ProgrammaticToolCallingTool(), {"allowed_callers": ["programmatic"]}),
    ],
)
@pytest.mark.parametrize("name", ["wipe", "lookup"])
async def test_a_means_of_reaching_tools_is_withheld_with_the_last_of_them(means, settings, name):
    agent = Agent("desk", model=ScriptedModel([DONE]), tools=[means, noting([], name, name, **settings)])
    await Runner.run(gate(policy_of(SHOP).session(), agent), "Go.")
    assert [tool.name for tool in agent.model.last_call.tools] == ([] if name == "wipe" else [means.name, name])
