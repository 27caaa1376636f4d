//! Claims and keys, long after they were made.

use serde_json::{Value, json};

use crate::support::{Gate, gist, merged};

fn claim(n: u32) -> Value {
    json!({ "event": "call", "id": n.to_string(), "tool": "lookup", "args": { "n": n }, "claim": true })
}

#[test]
fn a_claimed_call_cannot_be_claimed_again_however_many_follow_it() {
    let mut gate = Gate::new("");
    for n in 0..3000 {
        assert_eq!(gate.gist(claim(n)), "allow below_threshold");
    }
    gate.reopen();
    assert_eq!([gate.gist(claim(0)), gate.gist(claim(1500))], ["deny already_started"; 2]);

    // As for any other call, its id is free once it has a result, or for other arguments.
    assert_eq!(gate.gist(json!({ "event": "result", "id": "0" })), "ok");
    assert_eq!(gate.gist(json!({ "event": "result", "id": "0" })), "error unknown_call");
    assert_eq!(gate.gist(claim(0)), "allow below_threshold");
    assert_eq!(gate.gist(json!({ "event": "call", "id": "1", "tool": "lookup" })), "allow below_threshold");
    assert_eq!(gate.gist(claim(2)), "deny already_started");
}

#[test]
fn a_claim_outlasts_another_call_that_takes_its_id() {
    let mut gate = Gate::new("");
    let with_args = |n: u32| merged(claim(0), json!({ "args": { "n": n } }));
    let result = json!({ "event": "result", "id": "0" });
    for n in [1, 2, 3] {
        assert_eq!(gate.gist(with_args(n)), "allow below_threshold");
    }
    assert_eq!([gate.gist(with_args(1)), gate.gist(with_args(2))], ["deny already_started"; 2]);

    // Each has a result of its own, and the latest is taken to end first.
    assert_eq!([gate.gist(result.clone()), gate.gist(result)], ["ok"; 2]);
    assert_eq!(gate.gist(with_args(1)), "deny already_started");
    assert_eq!(gate.gist(with_args(2)), "allow below_threshold");
}

#[test]
fn a_retry_gets_its_first_answer_after_ten_thousand_other_keys() {
    let mut gate = Gate::new("extends: full-auto\nlimits: [{ match: tool(refund), max: 1 }]");
    let refund = json!({ "event": "call", "id": "r", "tool": "refund", "claim": true, "key": "refund" });
    // It falls at the very end of a batch.
    let step = |n: u32| json!({ "event": "step", "key": n.to_string() });
    (0..9_999).for_each(|n| drop(gate.send(step(n))));
    let first = gate.send(refund.clone());
    gate.send(json!({ "event": "result", "id": "r" }));
    (10_000..20_000).for_each(|n| drop(gate.send(step(n))));
    gate.reopen();

    assert_eq!(gist(&first), "allow auto_approve");
    assert_eq!(gate.send(refund), first);
    assert_eq!(gate.gist(json!({ "event": "user", "key": "refund" })), "error key_reused");
    assert_eq!(gate.gist(json!({ "event": "user", "key": "new" })), "ok");
}

#[test]
fn old_keys_and_claims_are_bounded() {
    let mut gate = Gate::new("");
    let mut size_after = |from: u32, to: u32| {
        for n in from..to {
            gate.send(merged(claim(n), json!({ "key": n.to_string() })));
        }
        gate.session.snapshot().len()
    };
    let (early, late) = (size_after(100_000, 122_000), size_after(122_000, 132_000));
    assert!(late < early + early / 100, "{early} grew to {late}");
}
