//! One step of a session that lives in a store.

use serde_json::{Value, json};
use toolgate_core::Session;

use crate::support::Gate;

#[test]
fn the_time_of_the_store_beats_that_of_the_event() {
    let gate = Gate::new("approval: { timeout: 1s }");
    let call = json!({ "event": "call", "id": "a", "tool": "refund", "at": 5 }).to_string();
    let step = Session::transact(gate.policy.clone(), Some(&gate.session.snapshot()), &call, Some(7000)).unwrap();
    assert_eq!(step.answer.parse::<Value>().unwrap()["expires_at"], 8000);
}

#[test]
fn a_second_start_resumes_and_commits_nothing() {
    let gate = Gate::new("").context(json!({ "shadow": true }));
    let start = r#"{"event":"start"}"#;
    let step = Session::transact(gate.policy.clone(), Some(&gate.session.snapshot()), start, None).unwrap();
    assert_eq!(step.answer.parse::<Value>().unwrap(), json!({ "ok": true, "resumed": true, "shadow": true }));
    assert!(step.commit.is_none());
}
