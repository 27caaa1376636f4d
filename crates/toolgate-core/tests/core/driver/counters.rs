//! Which shared counters an event reads and locks, and what it does with those that others have written.

use serde_json::{Value, json};

use super::host::{Host, Keeping, call};
use crate::support::{gist, merged, with_tools};

const POLICY: &str = "
extends: full-auto
limits: [{ match: tool(refund), sum: amount, max: 10, per: PER, by: $customer }]
budgets: [{ tokens: 100, by: $tenant }]
";
const DAY: u64 = 86_400_000;

fn session(per: &str) -> Host {
    let context = json!({ "vars": { "customer": 7, "tenant": "acme" } });
    Host::with_context(Keeping::InParts, &with_tools(&POLICY.replace("PER", per)), context)
}

fn refund(id: &str, amount: u64, at: u64) -> Value {
    merged(call(id, "refund", json!({ "amount": amount, "id": id })), json!({ "at": at }))
}

/// Sends an event in a session of its own, which shares `records` with the others.
fn elsewhere(store: &mut Host, per: &str, events: &[Value]) -> String {
    let mut other = session(per);
    std::mem::swap(&mut other.records, &mut store.records);
    let answers = Vec::from_iter(events.iter().map(|event| gist(&other.send(event.clone()))));
    std::mem::swap(&mut other.records, &mut store.records);
    answers.join(", ")
}

#[test]
fn only_a_counter_that_an_event_would_change_is_locked() {
    let mut host = session("day");
    let mut locks = |event: Value| {
        host.send(event);
        std::mem::take(&mut host.locks)
    };
    assert_eq!(locks(json!({ "event": "turn" })), [0]);
    assert_eq!(locks(call("a", "lookup", json!({}))), [0]);
    assert_eq!(locks(json!({ "event": "result", "id": "a" })), [0; 0]);
    assert_eq!(locks(refund("b", 1, 0)), [1]);
    assert_eq!(locks(json!({ "event": "response", "usage": { "input": 1 } })), [1]);
}

#[test]
fn no_transaction_waits_for_a_counter_while_it_holds_another() {
    let mut host = session("day");
    let before = [json!({ "event": "response", "usage": { "input": 1 } })];
    assert_eq!(host.drive(json!({ "before": before, "event": refund("a", 1, 0) }))["decision"], "allow");
    assert_eq!(host.steps, ["open", "records", "save", "open", "records", "save"]);
}

#[test]
fn the_reading_is_logged_and_shows_nothing_of_who_shares_it() {
    let mut host = session("day");
    elsewhere(&mut host, "day", &[refund("a", 4, 0)]);
    assert_eq!(gist(&host.send(refund("b", 7, 0))), "deny usage_limit");
    let line: Value = host.log.last().unwrap().as_str().unwrap().parse().unwrap();
    let mut used = Vec::from_iter(line["shared"]["used"].as_object().unwrap().values().map(Value::to_string));
    used.sort();
    assert_eq!(used, [r#""0""#, r#""4""#]);
    assert!(!json!(host.records).to_string().contains("acme"));
}

#[test]
fn a_straggler_from_before_midnight_counts_in_the_new_day() {
    let store = &mut session("day");
    assert_eq!(elsewhere(store, "day", &[refund("a", 10, DAY - 5)]), "allow auto_approve");
    assert_eq!(elsewhere(store, "day", &[refund("b", 6, DAY)]), "allow auto_approve");
    assert_eq!(elsewhere(store, "day", &[refund("c", 4, DAY - 1)]), "allow auto_approve");
    assert_eq!(elsewhere(store, "day", &[refund("d", 1, DAY + 1)]), "deny usage_limit");
}

#[test]
fn sessions_that_come_out_of_order_keep_a_sliding_window_exact() {
    let store = &mut session("1s");
    let cancel = json!({ "event": "result", "id": "c", "cancelled": true });
    elsewhere(store, "1s", &[refund("a", 3, 500)]);
    elsewhere(store, "1s", &[refund("b", 3, 400)]);
    assert_eq!(elsewhere(store, "1s", &[refund("c", 4, 500), cancel]), "allow auto_approve, ok");
    assert_eq!(
        elsewhere(store, "1s", &[refund("d", 8, 1400), refund("e", 7, 1400)]),
        "deny usage_limit, allow auto_approve"
    );
}

#[test]
fn a_store_that_keeps_sessions_whole_has_no_shared_counters() {
    let policy = with_tools(&POLICY.replace("PER", "day"));
    let mut host = Host::with_context(Keeping::Whole, &policy, json!({ "vars": { "customer": 7, "tenant": "acme" } }));
    assert_eq!(gist(&host.send(json!({ "event": "turn" }))), "stop cannot_count");
}
