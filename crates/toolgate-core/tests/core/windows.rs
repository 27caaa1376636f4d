//! Limits and budgets: calendar windows, caps from variables, ids, and amounts that are given back.

use serde_json::{Value, json};
use toolgate_core::Policy;
use toolgate_core::protocol::PolicySource;

use crate::support::{Gate, gist};

const HOUR: u64 = 3_600_000;
const DAY: u64 = 24 * HOUR;
/// Midnight UTC on Monday, 28 February 2028, which is in a leap year.
const MONDAY: u64 = 1_835_308_800_000;

fn refunds(keys: &str) -> Gate {
    Gate::new(&format!("extends: full-auto\nlimits: [{{ match: tool(refund), sum: amount, {keys} }}]"))
}

fn refund(gate: &mut Gate, amount: u64, at: u64) -> String {
    let args = json!({ "amount": amount, "after": gate.last() });
    gist(&gate.call("refund", args, json!({ "at": at })))
}

fn fault(policy: &str) -> String {
    Policy::load(&PolicySource::from_text(policy)).unwrap_err().message
}

#[test]
fn a_calendar_window_starts_again_at_its_boundary_and_not_before() {
    for (per, first, next) in [
        ("day", MONDAY, MONDAY + DAY),
        ("week", MONDAY, MONDAY + 7 * DAY),
        ("month", MONDAY - 27 * DAY, MONDAY + 2 * DAY),
        ("day +02:00", MONDAY - 2 * HOUR, MONDAY + 22 * HOUR),
        ("day UTC-5", MONDAY + 5 * HOUR, MONDAY + 29 * HOUR),
        ("month +05:30", MONDAY - 27 * DAY - 11 * HOUR / 2, MONDAY + 2 * DAY - 11 * HOUR / 2),
    ] {
        let mut gate = refunds(&format!("max: 10, per: {per}"));
        assert_eq!(refund(&mut gate, 10, first - 1), "allow auto_approve", "{per}");
        assert_eq!(refund(&mut gate, 10, first), "allow auto_approve", "{per}");
        gate.reopen();
        assert_eq!(refund(&mut gate, 1, next - 1), "deny usage_limit", "{per}");
        assert_eq!(refund(&mut gate, 10, next), "allow auto_approve", "{per}");
    }
}

#[test]
fn a_cap_follows_its_variable_and_is_a_refusal_without_it() {
    let mut gate = refunds("max: $plan.cap");
    let refusal = gate.call("refund", json!({ "amount": 1 }), json!({}));
    assert_eq!(gist(&refusal), "deny cannot_count");
    assert!(refusal["reason"].as_str().unwrap().contains("`$plan.cap`"), "{refusal}");
    assert_eq!(gate.tool("lookup", json!({})), "allow auto_approve");

    let mut refund_under = |cap: Value, amount| {
        assert_eq!(gate.gist(json!({ "event": "vars", "vars": { "plan": { "cap": cap } } })), "ok");
        refund(&mut gate, amount, 0)
    };
    assert_eq!(refund_under(json!(5), 5), "allow auto_approve");
    assert_eq!(refund_under(json!(5), 1), "deny usage_limit");
    assert_eq!(refund_under(json!("6.5"), 1), "allow auto_approve");
    for no_amount in [json!(-1), json!("lots"), json!(true), json!([9])] {
        assert_eq!(refund_under(no_amount, 0), "deny cannot_count");
    }
}

#[test]
fn what_is_shared_is_never_counted_in_private() {
    let vars = json!({ "vars": { "customer": "c1" } });
    let refusal =
        refunds("max: 10, by: $customer").context(vars.clone()).call("refund", json!({ "amount": 1 }), json!({}));
    assert_eq!(gist(&refusal), "deny cannot_count");
    assert!(refusal["reason"].as_str().unwrap().contains("not in a store"), "{refusal}");

    let mut gate = Gate::new("extends: full-auto\nbudgets: [{ by: $customer, tokens: 10 }]").context(vars);
    assert_eq!(gate.gist(json!({ "event": "turn" })), "stop cannot_count");
}

#[test]
fn a_policys_own_tests_can_count_what_is_shared() {
    let policy = "
extends: full-auto
limits: [{ match: tool(refund), max: 1, by: $customer }]
tests:
  - context: { vars: { customer: c1 } }
    steps:
      - { send: { event: call, id: a, tool: refund }, expect: allow }
      - { send: { event: call, id: b, tool: refund }, expect: deny }
";
    let mut engine = toolgate_core::Engine::new(|| 0);
    engine.request(json!({ "load": PolicySource::from_text(policy) }).to_string().as_bytes()).unwrap();
    let reports = json!(engine.request(br#"{"test":{"policy":1}}"#).unwrap());
    assert_eq!((reports.as_array().unwrap().len(), &reports[0]["failure"]), (1, &Value::Null));
}

#[test]
fn an_id_names_its_rule_and_keeps_its_count_when_the_rule_is_rewritten() {
    let mut gate = refunds("max: 10, id: refunds");
    assert_eq!(refund(&mut gate, 10, 0), "allow auto_approve");
    gate.deploy(
        "
allow: [{ id: safe, match: tool(credit) }]
ask: [{ id: mail/any, match: tool(mail) }]
limits: [{ id: refunds, match: [tool(refund), tool(credit)], sum: total, max: 10 }]",
    );
    let mut rule = |tool, total: u64| gate.call(tool, json!({ "total": total }), json!({}))["rule"].clone();
    assert_eq!([rule("credit", 1), rule("credit", 0), rule("mail", 0)], ["refunds", "safe", "mail/any"]);
}

#[test]
fn a_call_that_did_nothing_gives_its_amount_back_and_one_that_only_failed_does_not() {
    let mut gate = refunds("max: 10, per: day");
    for (ending, fields, next) in [
        ("give_back", json!({}), "allow auto_approve"),
        ("result", json!({ "failed": true, "cancelled": true }), "deny usage_limit"),
    ] {
        assert_eq!(gate.call("refund", json!({ "amount": 10 }), json!({ "claim": true }))["decision"], "allow");
        gate.reopen();
        assert_eq!(gate.follow(ending, fields)["ok"], true);
        assert_eq!(gist(&gate.follow("give_back", json!({}))), "error unknown_call");
        assert_eq!(gist(&gate.call("refund", json!({ "amount": 10, "n": 2 }), json!({}))), next);
        gate.follow("result", json!({ "cancelled": true }));
    }
    assert_eq!(gate.session.status(None).agents[0].totals.calls, 2);
}

#[test]
fn a_spent_budget_stops_and_no_approver_lifts_it() {
    let policy = "extends: full-auto\nbudgets: [{ id: plan, cost: $cap, per: day }]\nprices: { m: { input: 1000000, output: 0 } }";
    let mut gate = Gate::new(policy).context(json!({ "vars": { "cap": 10.05 } }));
    let spend = |gate: &mut Gate, tokens: u64| {
        gate.send(json!({ "event": "response", "model": "m", "usage": { "input": tokens }, "at": MONDAY }))
    };
    assert!(spend(&mut gate, 10)["warning"].as_str().unwrap().contains("10 of the cost budget of 10.05"));
    assert_eq!(gate.tool("search", json!({})), "deny cost_limit");
    assert_eq!(gate.tool("lookup", json!({})), "allow auto_approve");
    spend(&mut gate, 1);

    assert_eq!(gate.gist(json!({ "event": "budget", "cost": 100 })), "ok");
    let stop = gate.send(json!({ "event": "turn" }));
    assert_eq!(
        (gist(&stop), &stop["rule"], &stop["limit"]["setting"]),
        ("stop cost_limit".into(), &json!("plan"), &json!("budgets"))
    );
    assert_eq!(gate.tool("lookup", json!({ "n": 2 })), "stop cost_limit");
    assert_eq!(gate.gist(json!({ "event": "spawn", "child": "k" })), "stop cost_limit");
    assert_eq!(gate.gist(json!({ "event": "turn", "at": MONDAY + DAY })), "allow within_limits");
}

#[test]
fn a_budget_counts_what_a_call_really_cost_and_notices_usage_with_no_price() {
    let mut gate = Gate::new("extends: full-auto\nbudgets: [{ cost: 1 }]");
    gate.tool("search", json!({}));
    gate.follow("result", json!({ "cost": 0.9 }));
    assert_eq!(gate.tool("search", json!({ "n": 2 })), "allow auto_approve");
    gate.follow("give_back", json!({}));

    gate.send(json!({ "event": "response", "model": "unknown", "usage": { "input": 5 } }));
    assert_eq!(gate.tool("lookup", json!({})), "ask unresolved");
}

#[test]
fn cache_writes_have_a_price_of_their_own_and_a_call_on_the_side_is_no_reply() {
    let mut gate = Gate::new("prices: { m: { input: 4, output: 0, cached: 1, cache_write: 5 } }");
    let usage = json!({ "input_tokens": 6_000_000, "cached_tokens": 2_000_000, "cache_write_tokens": 3_000_000 });
    gate.send(json!({ "event": "response", "model": "m", "usage": usage, "aside": true }));
    let totals = json!(gate.session.status(None).agents[0].totals);
    assert_eq!(totals, json!({ "calls": 0, "turns": 0, "tokens": 6_000_000, "cost": 21 }));
}

#[test]
fn a_faulty_counter_names_its_cause() {
    for (policy, cause) in [
        ("limits: [{ match: tool(a), max: 1, by: customer }]", "`customer` is not one of the session's variables"),
        ("limits: [{ match: tool(a), max: 1, by: $facts.customer }]", "not one of the session's variables"),
        ("limits: [{ match: tool(a), max: $5 }]", "not one of the session's variables"),
        ("limits: [{ match: tool(a), max: 1, per: daily }]", "nor `day`, `week` or `month`"),
        ("limits: [{ match: tool(a), max: 1, per: day CET }]", "`CET` is not an offset from UTC"),
        ("limits: [{ id: a, match: tool(a), max: 1 }, { id: a, match: tool(b), max: 1 }]", "another limit has the id"),
        ("deny: [{ id: no cards, match: tool(a) }]", "`no cards` is not a valid id"),
        ("budgets: [{ by: $tenant }]", "this budget has no cap"),
    ] {
        assert!(fault(policy).contains(cause), "{policy}: {}", fault(policy));
    }
}
