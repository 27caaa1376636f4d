//! A call that is sent again, in each phase of its life.

use serde_json::{Value, json};

use crate::support::{Gate, gist, merged};

const BY_FACTS: &str = "extends: trusted
approval: { timeout: 1s }
ask:
  - { match: tool(lookup), when: { $facts.a: { exists: true } } }
  - { match: tool(lookup), when: { $facts.b: { exists: true } } }
deny: [{ match: tool(lookup), when: { $facts.bad: { exists: true } } }]";

fn lookup(fields: Value) -> Value {
    merged(json!({ "event": "call", "id": "x", "tool": "lookup" }), fields)
}

fn with_fact(name: &str) -> Value {
    lookup(json!({ "facts": { name: true } }))
}

fn resolve(fields: Value) -> Value {
    merged(json!({ "event": "resolve", "id": "x", "approve": true }), fields)
}

#[test]
fn one_that_is_running_is_judged_but_stays_claimed() {
    let mut gate = Gate::new(BY_FACTS);
    let claim = lookup(json!({ "claim": true }));
    gate.send(claim.clone());
    assert_eq!(gate.gist(lookup(json!({}))), "allow below_threshold");
    assert_eq!(gate.gist(with_fact("a")), "deny already_started");
    assert_eq!(gate.gist(with_fact("bad")), "deny deny_rule");
    assert_eq!(gate.gist(claim), "deny already_started");
}

#[test]
fn one_that_a_rule_denied_is_judged_afresh_and_a_result_does_not_end_it() {
    let mut gate = Gate::new(&format!("{BY_FACTS}\nexplanation: {{ required: true }}"));
    assert_eq!(gate.gist(with_fact("bad")), "deny deny_rule");
    assert_eq!(gate.gist(resolve(json!({}))), "error unknown_request");
    assert_eq!(gate.send(json!({ "event": "result", "id": "x" })), json!({ "ok": true }));
    assert_eq!(gate.gist(lookup(json!({}))), "allow below_threshold");
}

#[test]
fn one_that_waits_keeps_its_request_until_there_is_more_to_show_or_time_is_up() {
    let mut gate = Gate::new(BY_FACTS);
    let first = gate.send(merged(with_fact("a"), json!({ "at": 0 })))["request"].take();
    assert_eq!(gate.send(with_fact("a"))["request"], first);
    assert_ne!(gate.send(with_fact("b"))["request"], first);
    assert_eq!(gate.gist(merged(with_fact("b"), json!({ "at": 1001 }))), "deny expired");
}

#[test]
fn a_refusal_needs_no_role_and_gives_way_to_a_stop() {
    let mut gate = Gate::new("ask: [{ match: tool(lookup), approver: boss }]\nsafeguards: { max_duration: 1m }");
    gate.send(lookup(json!({ "at": 0 })));
    assert_eq!(gate.gist(resolve(json!({ "approve": false }))), "deny refused");
    assert_eq!(gate.send(lookup(json!({ "at": 61_000 })))["decision"], "stop");
}

#[test]
fn with_nobody_to_ask_a_denial_offers_nothing_to_answer() {
    let policy = "approval: { timeout: 1s }\nask: [{ match: tool(lookup), approver: boss }]";
    for tool in ["lookup", "refund"] {
        let mut gate = Gate::new(policy);
        gate.send(lookup(json!({ "tool": tool })));
        let denial = gate.send(resolve(json!({ "approve": false, "no_approver": true })));
        assert_eq!(gist(&denial), "deny no_approver");
        assert!(denial["reason"].to_string().contains("nobody to ask"));
        assert!(["request", "expires_at", "role", "remember"].iter().all(|key| denial[key].is_null()), "{denial}");
    }
}

#[test]
fn in_shadow_an_ask_would_be_a_denial_only_with_nobody_to_ask() {
    for (interactive, tool, would) in [(true, "refund", "ask"), (false, "refund", "deny"), (false, "lookup", "allow")] {
        let mut gate = Gate::new("").context(json!({ "shadow": true, "interactive": interactive }));
        assert_eq!(gate.call(tool, json!({}), json!({}))["would"], would);
    }
}

#[test]
fn a_key_names_the_same_event_whether_or_not_it_spells_out_the_root() {
    let mut gate = Gate::new("");
    gate.send(json!({ "event": "spawn", "child": "k" }));
    let mut step = |agent: Value| gate.gist(json!({ "event": "step", "key": "s", "agent": agent }));
    assert_eq!([json!(null), json!("root"), json!("k")].map(&mut step), ["ok", "ok", "error key_reused"]);
}

#[test]
fn a_stop_for_a_loop_outlasts_a_turn_and_is_named_at_the_exit() {
    let mut gate = Gate::new("safeguards: { repeat_call_limit: 2 }");
    for _ in 0..3 {
        gate.tool("lookup", json!({}));
        gate.succeed();
    }
    assert_eq!(gate.gist(json!({ "event": "turn" })), "stop repeat_call_limit");
    assert_eq!(gate.tool("search", json!({})), "stop repeat_call_limit");
    let exit = gate.send(json!({ "event": "exit" }));
    assert_eq!((&exit["stop_reason"], &exit["limit"]["max"]), (&json!("repeat_call_limit"), &json!(2)));
}

#[test]
fn a_stop_for_a_budget_ends_when_the_budget_is_raised() {
    let mut gate = Gate::new("guards: { max_total_tokens: 5 }");
    let stop_reason = |gate: &Gate| gate.session.status(None).agents[0].stop_reason;
    gate.send(json!({ "event": "response", "usage": { "input_tokens": 9 } }));
    assert_eq!(gate.send(json!({ "event": "turn" }))["decision"], "stop");
    assert!(stop_reason(&gate).is_some());
    assert_eq!(gate.gist(json!({ "event": "budget", "tokens": 99 })), "ok");
    assert_eq!(gate.tool("lookup", json!({})), "allow below_threshold");
    assert!(stop_reason(&gate).is_none());
}
