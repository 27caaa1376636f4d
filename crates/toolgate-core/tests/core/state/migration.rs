//! A snapshot in format 1 names its meters and approvals by their rules' words.
//!
//! The one here has drawn once on each limit, by a call that is named after its tool. `long` has had no result.
//! Each tool that asks has one call that is approved, and one that waits.

use serde_json::{Value, json};
use toolgate_core::Session;
use toolgate_core::protocol::PolicySource;

use crate::support::Gate;

fn migrated() -> Gate {
    let mut gate = Gate::from(&PolicySource::from_text(include_str!("migration/policy.yaml")));
    gate.session = Session::restore(gate.policy.clone(), include_str!("migration/format-1.json")).unwrap();
    gate.reopen();
    gate
}

fn call(id: &str, tool: &str) -> Value {
    json!({ "event": "call", "id": id, "tool": tool, "args": { "n": 5, "s": "a", "l": [1] } })
}

#[test]
fn every_limit_keeps_its_count() {
    for tool in ["plain", "other", "sum", "order", "value", "text", "there", "nested", "long"] {
        assert_eq!(migrated().gist(call("new", tool)), "deny usage_limit", "{tool}");
    }
}

#[test]
fn a_call_that_is_cancelled_gives_back_what_it_drew() {
    let mut gate = migrated();
    gate.send(json!({ "event": "result", "id": "long", "cancelled": true }));
    assert_eq!(gate.send(call("new", "long"))["decision"], "allow");
}

#[test]
fn approvals_stand_and_requests_can_be_approved() {
    for tool in ["asked", "boss", "over"] {
        let (mut gate, waiting) = (migrated(), format!("{tool} waiting"));
        assert_eq!(gate.gist(call(&format!("{tool} approved"), tool)), "allow approved", "{tool}");
        let answer = json!({ "event": "resolve", "id": waiting, "approve": true, "role": "boss" });
        assert_eq!(gate.gist(answer), "allow approved", "{tool}");
    }
}

#[test]
fn no_key_is_in_words_afterwards() {
    fn keys(value: &Value) -> Vec<&str> {
        match value {
            Value::Object(fields) => fields.iter().flat_map(|(key, it)| [vec![&**key], keys(it)].concat()).collect(),
            Value::Array(items) => items.iter().flat_map(keys).collect(),
            _ => Vec::new(),
        }
    }
    let worded = |snapshot: &str| keys(&snapshot.parse().unwrap()).iter().filter(|key| key.contains(" of ")).count();
    assert_eq!(worded(include_str!("migration/format-1.json")), 10);
    assert_eq!(worded(&migrated().session.snapshot()), 0);
}
