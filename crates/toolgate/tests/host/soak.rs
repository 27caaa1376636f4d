//! Long use under a small cap on memory. A leak of a few bytes an event would fill it.

use serde_json::json;
use toolgate::{Context, Policy};

const CAP: u32 = 8 << 20;

fn policy() -> Policy {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/soak/policy.yaml");
    Policy::builder().layer(file).memory_limit(CAP).load().unwrap()
}

/// The events of one round, with `#` where its number goes.
fn round(number: usize) -> impl Iterator<Item = String> {
    include_str!("../../../../tests/soak/round.jsonl").lines().map(move |it| it.replace('#', &number.to_string()))
}

#[test]
fn a_session_takes_millions_of_events() {
    let session = policy().session(Context::default()).unwrap();
    for event in (0..).flat_map(round).take(2_000_000) {
        let answer = session.handle_json(&event).unwrap();
        assert!(!answer.contains(r#""error""#) && !answer.contains(r#""stop""#), "{event}: {answer}");
    }
}

#[test]
fn fifty_thousand_sessions_come_and_go() {
    let policy = policy();
    for number in 0..50_000 {
        let session = policy.session(crate::named(&number.to_string())).unwrap();
        let asked = session.handle(&crate::call("a", "refund", json!({ "n": number })).into()).unwrap();
        assert!(asked.decision().unwrap().request.is_some());
    }
}
