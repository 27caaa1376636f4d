"""One store, shared with the command and with Node."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from stores.support import CHECKOUT, POLICY, TOOLS, approval, call, gist, lacks, never_runs, outcome, toolgate
from toolgate import load_policy
from toolgate._waiting import block_on
from toolgate.stores.postgres import PostgresStore
from toolgate.stores.sqlite import SqliteStore

NODE_PRELUDE = """
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
const [url, text] = process.argv.slice(1);
const [store, policy] = [new PostgresStore(url), loadPolicy(text)];
"""


@pytest.fixture
def node(url):
    """Runs a script that has `store` and `policy`, and gives what it prints."""
    if not (shutil.which("node") and (CHECKOUT / "pkg/dist").exists()):
        lacks("Node or the npm package is missing. `cargo xtask build` builds the package.")

    def run(script, database=url):
        command = ["node", "--input-type=module", "-e", NODE_PRELUDE + script, database, TOOLS]
        return subprocess.run(command, cwd=CHECKOUT / "pkg", check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


def test_the_command_approves_a_call_that_python_then_runs_once(store, command):
    session = POLICY.stored_session(store, labels={"team": "billing"})
    request = session.send(call("a", "refund", amount=5))["request"]
    assert [it["request"] for it in json.loads(command("pending", "--label", "team=billing", "--json"))] == [request]
    command("approve", request)

    [approved] = store.pending(state="approved")
    assert session.finish(approved, lambda amount: f"refunded {amount}") == "refunded 5"
    assert outcome(session.finish, approved, never_runs) == "refused"


def test_the_command_refuses_a_call(store, command):
    session = POLICY.stored_session(store)
    command("refuse", session.send(call("a", "refund"))["request"], "--reason", "Too late.")
    [ended] = session.outcomes()
    assert ended["state"] == "refused" and "Too late." in ended["message"]


def test_python_approves_a_call_that_a_hook_then_lets_pass_once(tmp_path):
    def is_held(id):
        message = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(tmp_path), "tool_use_id": id}
        message |= {"tool_name": "refund", "tool_input": {"amount": 5}}
        hook = ["hook", "codex", "--only-gate", "--policy", "manual"]
        return '"deny"' in toolgate(tmp_path, *hook, input=json.dumps(message))

    assert is_held("1")
    with SqliteStore(tmp_path / "sessions.db") as store:
        [waiting] = store.pending()
        load_policy("manual").resume(store, waiting["session"]).send(approval(waiting["request"]))
    assert [is_held("2"), is_held("3")] == [False, True]


def test_a_stop_by_the_command_holds_until_it_is_lifted(store, command):
    acme, other = (POLICY.stored_session(store, labels={"tenant": name}) for name in ("acme", "other"))
    command("fleet", "stop", "--label", "tenant=acme", "--reason", "Payments are down.")
    assert [gist(it.send(call("a", "search"))) for it in (acme, other)] == ["stop halted", "allow below_threshold"]
    command("fleet", "lift", "--label", "tenant=acme")
    assert gist(acme.send(call("b", "search"))) == "allow below_threshold"


def test_a_rollout_by_the_command_replaces_the_policy(store, command, tmp_path):
    session = POLICY.stored_session(store)
    (tmp_path / "strict.yaml").write_text("{deny: [tool(search)], limits: [{id: mails, match: tool(mail), max: 3}]}")
    command("fleet", "roll-out", "strict.yaml")
    assert [counter["left"] for counter in session.usage()] == [3]
    assert gist(session.send(call("a", "search"))) == "deny deny_rule"
    command("fleet", "end-rollout")
    assert gist(session.send(call("b", "search"))) == "allow below_threshold"


def test_the_command_verifies_the_log(store, command):
    policy = load_policy(f"limits: [{{match: tool(refund), sum: amount, max: 8, per: day, by: $user}}]{TOOLS}")
    session = policy.stored_session(store, id="job", vars={"user": "zoë"}, approver=lambda request: True)
    refund = session.wrap("refund", lambda amount: "😀")
    assert [outcome(refund, 5), outcome(refund, 4)] == ["😀", "usage_limit"]
    assert command("log", "job", "--json").splitlines() == store.log("job")
    command("replay", "--verify", "--strict")


def test_node_approves_a_call_that_python_then_runs_once(url, node):
    with PostgresStore(url) as store:
        session = POLICY.stored_session(store)
        session.send(call("a", "refund", amount=5))
        node("""
            const [{ session, request }] = await store.pending();
            await (await policy.resume(store, session)).send({ event: 'resolve', request, approve: true });
        """)
        [approved] = store.pending(state="approved")
        assert session.finish(approved, lambda amount: f"refunded {amount}") == "refunded 5"
        assert outcome(session.finish, approved, never_runs) == "refused"


def test_python_approves_a_call_that_node_then_runs_once(url, node):
    node("await (await policy.storedSession(store)).send({ event: 'call', id: 'a', tool: 'refund', args: { n: 5 } });")
    with PostgresStore(url) as store:
        [waiting] = store.pending()
        session = POLICY.resume(store, waiting["session"])
        assert (session.warning, gist(session.send(approval(waiting["request"])))) == (None, "allow approved")
        printed = node("""
            const [approved] = await store.pending({ state: 'approved' });
            await (await policy.resume(store, approved.session)).finish(approved, ({ n }) => console.log(n));
        """)
        assert (printed, outcome(session.finish, waiting, never_runs)) == ("5\n", "refused")


def test_node_waits_for_the_turn_that_python_holds(url, node):
    script = "console.log(await store.exclusive(async () => 'had it').catch(() => 'waited')); await store.close();"

    async def hold(session):
        async with session._channel.exclusive():
            return node(script, f"{url}?statement_timeout=500")

    with PostgresStore(url) as store:
        assert [block_on(hold(POLICY.stored_session(store))), node(script)] == ["waited\n", "had it\n"]


def test_the_worker_for_the_races_of_rust_answers_from_the_latest_session(location, store):
    events = [call("a", "refund"), {"event": "start", "id": "second"}, {"event": "nonsense"}, call("b", "search")]
    printed = subprocess.run(
        [sys.executable, CHECKOUT / "crates/toolgate/tests/host/fleet/worker.py"],
        input="".join(f"{json.dumps(event)}\n" for event in events),
        env={**os.environ, "PYTHONPATH": str(CHECKOUT / "python"), "FLEET_STORE": location, "FLEET_POLICY": TOOLS},
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    ready, *answers = (line.removeprefix("> ") for line in printed.splitlines())
    assert (ready, [next(iter(json.loads(it))) for it in answers]) == ("ready", ["decision", "ok", "error", "decision"])
    assert [len(store.log(id)) for id in ("shared", "second")] == [2, 2]
