//! Cost, tokens, limits and time.

use serde_json::json;

use crate::support::{Gate, gist};

fn cost(gate: &Gate) -> String {
    gate.session.status(None).agents[0].totals.cost.to_string()
}

#[test]
fn a_call_reserves_its_cost_and_settles_at_its_result() {
    let mut gate = Gate::new("guards: { max_total_cost: 1, max_tool_calls_per_step: 2 }");
    gate.tool("search", json!({ "q": 1 }));
    assert_eq!(cost(&gate), "0.1");
    gate.follow("result", json!({ "cancelled": true }));
    assert_eq!(cost(&gate), "0");
    gate.tool("search", json!({ "q": 2 }));
    assert!(gate.follow("result", json!({ "cost": 0.8 }))["warning"].as_str().unwrap().contains("80%"));
    assert_eq!(gist(&gate.follow("result", json!({ "cost": 0.8 }))), "error unknown_call");
    assert_eq!(gate.tool("search", json!({ "q": 3 })), "allow below_threshold");
    assert_eq!(gate.tool("search", json!({ "q": 4 })), "ask call_limit");
    assert_eq!(cost(&gate), "0.9");
}

#[test]
fn prices_turn_usage_into_cost() {
    let mut gate =
        Gate::new("prices: { 'big-*': { input: 3, output: 15, cached: 0.3 }, '*': { input: 100, output: 100 } }");
    let usage = json!({ "input_tokens": 1000, "cached_tokens": 400, "output_tokens": 10 });
    gate.send(json!({ "event": "response", "model": "big-2", "usage": usage }));
    assert_eq!(cost(&gate), "0.00207");
    gate.send(json!({ "event": "response", "model": "big-2", "usage": usage, "cost": 1 }));
    assert_eq!((cost(&gate), gate.session.status(None).agents[0].totals.tokens), ("1.00207".into(), 2020));
}

#[test]
fn under_a_cap_usage_with_no_price_is_never_free() {
    let unpriced = json!({ "event": "response", "model": "m", "usage": { "output_tokens": 5 } });
    let mut gate = Gate::new("guards: { max_total_cost: 1 }");
    gate.send(unpriced.clone());
    assert_eq!(gate.gist(json!({ "event": "turn" })), "allow within_limits");
    assert_eq!(gate.tool("lookup", json!({})), "ask unresolved");
    assert_eq!(gate.approve(), "allow approved");
    assert_eq!(gate.tool("lookup", json!({ "n": 2 })), "allow below_threshold");

    let mut gate = gate.context(json!({ "interactive": false }));
    gate.send(unpriced);
    assert_eq!(gate.gist(json!({ "event": "turn" })), "stop cost_limit");
}

#[test]
fn with_a_spent_budget_an_ask_that_is_not_granted_stops() {
    let mut gate = Gate::new("ask: [tool(lookup)]\nguards: { max_total_tokens: 10 }");
    gate.send(json!({ "event": "response", "usage": { "input_tokens": 10 } }));
    assert_eq!(gate.tool("lookup", json!({})), "ask ask_rule");
    let stop = gate.follow("resolve", json!({ "approve": false }));
    assert_eq!(gist(&stop), "stop token_limit");
    assert_eq!(stop["limit"], json!({ "agent": "root", "setting": "max_total_tokens", "max": 10, "observed": 10 }));
    assert_eq!(gate.send(json!({ "event": "exit" }))["stop_reason"], "token_limit");
}

#[test]
fn approving_past_a_budget_lets_one_turn_follow_unless_it_is_raised() {
    let mut gate = Gate::new("guards: { max_total_cost: 1 }");
    gate.send(json!({ "event": "response", "cost": 1 }));
    gate.tool("lookup", json!({}));
    gate.approve();
    assert_eq!(gate.gist(json!({ "event": "turn" })), "allow within_limits");
    assert_eq!(gate.gist(json!({ "event": "turn" })), "stop cost_limit");
    gate.tool("search", json!({}));
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "budget": { "cost": 5 } }))), "allow approved");
    assert_eq!(gate.gist(json!({ "event": "turn" })), "allow within_limits");
    assert_eq!(json!(gate.session.status(None).agents[0].left), json!({ "cost": 3.9 }));
}

#[test]
fn a_childs_budget_binds_it_and_its_descendants_alone() {
    let mut gate = Gate::new("guards: { max_total_cost: 10 }");
    gate.send(json!({ "event": "spawn", "child": "k", "budget": { "cost": 1 } }));
    gate.send(json!({ "event": "spawn", "agent": "k", "child": "g" }));
    gate.send(json!({ "event": "response", "agent": "g", "cost": 1 }));
    assert_eq!(gate.send(json!({ "event": "turn", "agent": "g" }))["limit"]["agent"], "k");
    assert_eq!(gate.gist(json!({ "event": "turn" })), "allow within_limits");
    let left: Vec<_> = gate.session.status(None).agents.iter().map(|it| json!([it.id, it.left.cost])).collect();
    assert_eq!(json!(left), json!([["root", 9], ["k", 0], ["g", 0]]));
    assert_eq!(
        gate.send(json!({ "event": "exit", "agent": "k" }))["totals"],
        json!({ "calls": 0, "turns": 1, "tokens": 0, "cost": 1 })
    );
    assert_eq!(gate.gist(json!({ "event": "turn", "agent": "g" })), "error unknown_agent");
}

#[test]
fn a_sum_takes_no_negative_amount_and_no_guess() {
    let mut gate = Gate::new(
        "extends: full-auto\nlimits: [{ match: tool(refund), sum: n, max: 10 }, { match: tool(refund), sum: n, max: 8, then: ask }]",
    );
    for (n, expected) in [
        (json!(-100), "allow auto_approve"),
        (json!("8"), "allow auto_approve"),
        (json!(2.01), "deny usage_limit"),
        (json!(1e300), "deny usage_limit"),
        (json!("all"), "ask unresolved"),
        (json!(2), "ask usage_limit"),
    ] {
        assert_eq!(gate.tool("refund", json!({ "n": n })), expected, "{n}");
    }
}

#[test]
fn requests_that_wait_together_cannot_pass_a_limit_together() {
    let mut gate = Gate::new("limits: [{ match: tool(refund), max: 1 }]");
    gate.tool("refund", json!({ "n": 1 }));
    gate.tool("refund", json!({ "n": 2 }));
    assert_eq!(gate.approve(), "allow approved");
    assert_eq!(gate.gist(json!({ "event": "resolve", "id": "c1", "approve": true })), "deny usage_limit");
}

#[test]
fn a_limit_counts_each_command_and_its_window_slides() {
    let mut gate = Gate::new("extends: full-auto\nlimits: [{ match: run(git push), max: 2, per: 1m }]");
    let mut at = |at: u64, command: &str| gist(&gate.call("bash", json!({ "command": command }), json!({ "at": at })));
    assert_eq!(at(0, "git push; git push; git push"), "deny usage_limit");
    assert_eq!(at(0, "while true; do git push; done"), "ask unresolved");
    assert_eq!(at(0, "git push a"), "allow auto_approve");
    assert_eq!(at(30_000, "git push b"), "allow auto_approve");
    assert_eq!(at(59_999, "git $X"), "ask unresolved");
    assert_eq!(at(60_000, "git push c"), "allow auto_approve");
    assert_eq!(at(5, "git push d"), "deny usage_limit");
}

#[test]
fn a_new_policy_keeps_the_counts() {
    let mut gate = Gate::new("extends: full-auto\nlimits: [{ match: tool(refund), max: 5 }]");
    gate.tool("refund", json!({}));
    gate.send(json!({ "event": "policy", "text": "extends: full-auto\nlimits: [{ match: tool(a), max: 9 }, { match: tool(refund), max: 1 }]" }));
    assert_eq!(gate.tool("refund", json!({})), "deny usage_limit");
}

#[test]
fn a_session_is_bounded_in_time_and_agents() {
    let mut gate = Gate::new("safeguards: { max_duration: 1h, max_agents: 3 }");
    let spawn = |child: &str| json!({ "event": "spawn", "child": child, "at": 1_800_000_000_000_u64 });
    assert_eq!(
        [gate.gist(spawn("a")), gate.gist(spawn("a")), gate.gist(spawn("b"))],
        ["allow within_limits", "error duplicate_agent", "allow within_limits"]
    );
    gate.send(json!({ "event": "exit", "agent": "a" }));
    assert_eq!(gate.gist(spawn("c")), "deny agent_limit");
    gate.send(json!({ "event": "step" }));
    assert_eq!(gate.gist(spawn("c")), "allow within_limits");
    assert_eq!(gate.gist(json!({ "event": "turn", "at": 1_800_003_600_000_u64 })), "allow within_limits");
    assert_eq!(gate.gist(json!({ "event": "turn", "at": 1_800_003_600_001_u64 })), "stop duration_limit");
    assert_eq!(gate.tool("lookup", json!({})), "stop duration_limit");
}

#[test]
fn a_key_gets_its_first_answer_and_no_other_events() {
    let mut gate = Gate::new("");
    let claim =
        |at: u32, tool: &str| json!({ "event": "call", "id": "a", "tool": tool, "claim": true, "key": "k", "at": at });
    let first = gate.send(claim(1, "search"));
    assert_eq!(gate.send(claim(2, "search")), first);
    assert_eq!(gate.gist(claim(2, "lookup")), "error key_reused");
    assert_eq!(cost(&gate), "0.1");
}
