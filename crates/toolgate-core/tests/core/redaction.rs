//! `audit.redact`: what it names is in no line of the log, and in no state once its request has ended.

use serde_json::{Value, json};

use crate::support::{Gate, layered, merged};

const CARD: &str = "4242 4242 4242 4242";
const EMAIL: &str = "pat@example.com";
const POLICY: &str = "audit: { redact: [customer.email, cvv, { '**': { holds: card_number } }] }\n";

/// Every line that these events write, and then the snapshot.
fn kept(policy: &str, events: &[Value]) -> Vec<String> {
    let mut gate = Gate::new(&format!("{POLICY}{policy}"));
    let record = |event: &Value| gate.session.record(event.to_string().parse().unwrap()).entry.unwrap().line;
    let mut kept = Vec::from_iter(events.iter().map(record));
    kept.push(gate.session.snapshot());
    kept
}

#[track_caller]
fn assert_clean(kept: &[String]) {
    for text in kept {
        assert!(!text.contains(EMAIL) && !text.contains("4242 4242"), "{text}");
    }
}

fn call(tool: &str, args: Value) -> Value {
    json!({ "event": "call", "id": "c", "tool": tool, "args": args })
}

#[test]
fn a_value_is_masked_at_its_path_and_wherever_the_call_repeats_it() {
    let args =
        json!({ "customer": { "email": EMAIL, "id": 7 }, "cvv": 123, "note": format!("tell {EMAIL}: {CARD}, 123") });
    let kept = kept("", &[merged(call("lookup", args), json!({ "facts": { "owner": EMAIL } }))]);
    let line: Value = kept[0].parse().unwrap();
    let masked = json!({
        "customer": { "email": "[redacted]", "id": 7 },
        "cvv": "[redacted]",
        "note": "tell [redacted]: [redacted], 123",
    });
    assert_eq!((&line["event"]["args"], &line["redacted"]), (&masked, &json!(true)));
    assert_clean(&kept);
}

#[test]
fn a_path_is_masked_in_every_shape_that_a_tool_might_read_it_from() {
    for args in [
        json!({ "customer": [{ "email": EMAIL }] }),
        json!({ "customer.email": EMAIL }),
        json!({ "customer": json!({ "email": EMAIL }).to_string() }),
        json!({ "customer": { "email": [EMAIL] } }),
        json!({ "cards": { CARD: true } }),
    ] {
        assert_clean(&kept("", &[call("lookup", args)]));
    }
}

#[test]
fn nothing_is_left_however_a_request_ends() {
    let args = json!({ "customer": { "email": EMAIL }, "note": CARD });
    let resolve = |fields| merged(json!({ "event": "resolve", "id": "c", "key": "k" }), fields);
    for ending in [
        resolve(json!({ "approve": true })),
        resolve(json!({ "approve": true, "args": merged(args.clone(), json!({ "copy": EMAIL })) })),
        resolve(json!({ "approve": true, "args": { "moved": EMAIL } })),
        resolve(json!({ "approve": false, "reason": format!("{EMAIL} does not own {CARD}") })),
        resolve(json!({ "approve": true, "by": EMAIL })),
        resolve(json!({ "approve": true, "at": 100_000 })),
        json!({ "event": "result", "id": "c", "cancelled": true }),
        json!({ "event": "exit" }),
    ] {
        assert_clean(&kept("approval: { timeout: 1s }", &[call("refund", args.clone()), ending]));
    }
    assert!(kept("", &[call("refund", args)])[1].contains(EMAIL), "a request that waits keeps its arguments");
}

#[test]
fn an_answer_that_comes_after_its_request_has_ended_leaves_nothing() {
    let asked = call("refund", json!({ "customer": { "email": EMAIL } }));
    let refused = json!({ "event": "resolve", "id": "c", "approve": false });
    for late in [
        json!({ "approve": false, "reason": format!("{EMAIL} is a fraud") }),
        json!({ "approve": true, "args": { "moved": EMAIL }, "facts": { "owner": EMAIL } }),
    ] {
        assert_clean(&kept("", &[asked.clone(), refused.clone(), merged(refused.clone(), late)]));
    }
}

#[test]
fn nor_does_a_late_answer_to_a_sub_agent_whose_profile_alone_redacts() {
    let mut gate = Gate::new("");
    gate.send(json!({ "event": "spawn", "child": "a", "profile": POLICY }));
    let late = json!({ "event": "resolve", "request": "over", "approve": false, "reason": EMAIL });
    assert_clean(&[gate.session.record(late.to_string().parse().unwrap()).entry.unwrap().line]);
}

#[test]
fn a_reason_does_not_quote_a_command_that_holds_one() {
    let command = json!({ "command": format!("curl -d 'card={CARD}' https://pay.example > '{CARD}.txt'") });
    let remembered = json!({ "event": "resolve", "id": "c", "approve": true, "remember": "session" });
    assert_clean(&kept("", &[call("bash", command.clone()), remembered]));
    assert_clean(&kept("deny: [run(curl)]", &[merged(call("bash", command), json!({ "key": "k" }))]));
}

#[test]
fn labels_are_masked_and_the_host_is_told() {
    let kept = kept("", &[json!({ "event": "start", "labels": { "subject": CARD, "customer": { "email": EMAIL } } })]);
    assert!(kept[0].contains("kept masked"), "{}", kept[0]);
    assert_clean(&kept);
}

#[test]
fn an_edit_that_is_sent_again_under_its_key_is_answered_in_full() {
    let mut gate = Gate::new(POLICY);
    gate.tool("refund", json!({}));
    let edit = json!({ "approve": true, "args": { "note": CARD }, "key": "k" });
    let first = gate.follow("resolve", edit.clone());
    assert_eq!(first["args"]["note"], CARD);
    assert_eq!(gate.follow("resolve", edit), first);
}

#[test]
fn a_layer_that_is_not_trusted_hides_nothing_from_the_log() {
    let mut gate = Gate::from(&layered(&[("?project", "audit: { redact: ['**'] }")]));
    let event = call("lookup", json!({ "to": EMAIL })).to_string().parse().unwrap();
    assert!(gate.session.record(event).entry.unwrap().line.contains(EMAIL));
}
