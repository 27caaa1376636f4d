//! A call that does not run gives back what it took of a limit, and no more.

use serde_json::json;

use crate::support::{Gate, gist};

fn limited(window: &str) -> Gate {
    Gate::new(&format!("extends: full-auto\nlimits: [{{ match: tool(refund), sum: amount, max: 10, {window} }}]"))
}

fn pay(gate: &mut Gate, amount: u32, at: u64) -> String {
    gist(&gate.call("refund", json!({ "amount": amount, "at": at }), json!({ "at": at })))
}

fn cancel(gate: &mut Gate, id: &str) {
    assert_eq!(gate.gist(json!({ "event": "result", "id": id, "cancelled": true })), "ok");
}

/// How much of the limit is used at that time.
fn used(gate: &mut Gate, at: u64) -> u64 {
    let answer = gate.call("refund", json!({ "amount": 100, "at": at }), json!({ "at": at }));
    answer["limit"]["observed"].as_u64().unwrap() - 100
}

#[test]
fn with_no_window_it_is_all_given_back() {
    let mut gate = limited("");
    pay(&mut gate, 3, 0);
    pay(&mut gate, 4, 0);
    cancel(&mut gate, "c1");
    assert_eq!(used(&mut gate, 0), 4);
}

#[test]
fn in_a_window_it_comes_off_the_moment_at_which_it_was_taken() {
    let mut gate = limited("per: 100s");
    for (amount, at) in [(1, 10_010), (2, 20_010), (3, 20_020), (4, 30_010)] {
        assert_eq!(pay(&mut gate, amount, at), "allow auto_approve");
    }
    cancel(&mut gate, "c2");
    let over_time = [30_010, 110_010, 120_019, 120_020, 130_010].map(|at| used(&mut gate, at));
    assert_eq!(over_time, [8, 7, 7, 4, 0]);
}

#[test]
fn what_has_left_the_window_is_not_given_back_twice() {
    let mut gate = limited("per: 100s");
    pay(&mut gate, 9, 0);
    pay(&mut gate, 8, 100_000);
    cancel(&mut gate, "c1");
    assert_eq!(used(&mut gate, 100_000), 8);
}

#[test]
fn a_call_that_came_to_ask_gives_it_back_when_it_is_replaced_and_keeps_it_when_it_runs() {
    let policy = "extends: full-auto
limits: [{ match: tool(refund), sum: amount, max: 10 }]
ask: [{ match: tool(refund), when: { $facts.odd: { exists: true } } }]";
    let replaced = json!({ "event": "call", "id": "a", "tool": "lookup" });
    for (end, expected) in [(replaced, 0), (json!({ "event": "result", "id": "a" }), 3)] {
        let mut gate = Gate::new(policy);
        for facts in [json!({}), json!({ "odd": true })] {
            gate.send(json!({ "event": "call", "id": "a", "tool": "refund", "args": { "amount": 3 }, "facts": facts }));
        }
        assert_eq!(gate.session.status(None).pending.len(), 1);
        gate.send(end);
        assert_eq!(used(&mut gate, 0), expected);
    }
}

#[test]
fn a_count_outlasts_a_policy_that_lacks_its_limit() {
    let mut gate = limited("");
    pay(&mut gate, 3, 0);
    let first = gate.policy.clone();
    gate.deploy("extends: full-auto");
    gate.policy = first;
    gate.reopen();
    assert_eq!(used(&mut gate, 0), 3);
}

#[test]
fn a_call_of_an_earlier_step_gives_nothing_to_this_one() {
    let mut gate = Gate::new("extends: full-auto\nguards: { max_tool_calls_per_step: 1 }");
    pay(&mut gate, 1, 0);
    gate.send(json!({ "event": "step" }));
    assert_eq!(pay(&mut gate, 2, 0), "allow auto_approve");
    cancel(&mut gate, "c1");
    assert_ne!(pay(&mut gate, 3, 0), "allow auto_approve");
}

#[test]
fn of_too_many_counts_those_of_the_policy_in_force_are_kept() {
    let limits: Vec<_> =
        (1..=4097).map(|n| format!("{{ match: tool(refund), sum: amount, max: 10, per: {n}s }}")).collect();
    let mut gate = Gate::new(&format!("extends: full-auto\nlimits: [{}]", limits.join(", ")));
    pay(&mut gate, 3, 0);
    gate.policy = limited("per: 7s").policy;
    gate.reopen();
    assert_eq!(used(&mut gate, 0), 3);
    assert_eq!(gate.session.snapshot().matches("slots").count(), 1);
}
