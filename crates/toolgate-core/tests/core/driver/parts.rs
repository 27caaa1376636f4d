//! A session whose pending requests are in rows of their own answers as the whole one does.

use fastrand::Rng;
use serde_json::{Value, json};

use super::host::{Host, Keeping, call};
use crate::random;
use crate::support::gist;

fn assert_alike(policy: &str, context: &Value, events: impl Iterator<Item = Value>) -> Host {
    let open = |keeping| Host::with_context(keeping, policy, context.clone());
    let (mut whole, mut in_parts) = (open(Keeping::Whole), open(Keeping::InParts));
    for event in events {
        assert_eq!(in_parts.send(event.clone()), whole.send(event.clone()), "{policy}\n{:.300}", event.to_string());
    }
    assert_eq!(in_parts.log, whole.log);
    assert_eq!(in_parts.whole_snapshot(), whole.whole_snapshot(), "{policy}");
    in_parts
}

#[test]
fn random_sessions_are_alike() {
    let mut rows_read = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let (policy, context) = (random::profile(rng).to_string(), json!({ "match_retries": rng.bool() }));
        rows_read += assert_alike(&policy, &context, (0..60).map(|_| random::event(rng))).rows_read;
    }
    assert!(rows_read > 300, "{rows_read}");
}

#[test]
fn the_oldest_request_gives_way_alike_by_count_and_by_weight() {
    let ask = |n: usize, bytes: usize| call(&n.to_string(), "refund", json!({ "n": n, "text": "x".repeat(bytes) }));
    assert_eq!(assert_alike("manual", &json!({}), (0..260).map(|n| ask(n, 1))).rows.len(), 256);
    assert!(assert_alike("manual", &json!({}), (0..4).map(|n| ask(n, 9 << 20))).rows.len() < 4);
}

#[test]
fn an_event_reads_and_writes_only_its_own_request() {
    let mut host = Host::new(Keeping::InParts, "");
    let ask = |n: usize| call(&n.to_string(), "refund", json!({ "n": n, "text": "x".repeat(1000) }));
    let asks = Vec::from_iter((0..200).map(|n| host.send(ask(n))));
    assert_eq!((host.rows_read, host.rows_written), (0, 200));
    assert!(host.snapshot.as_ref().unwrap().len() < 5000);

    assert_eq!(gist(&host.send(call("other", "lookup", json!({})))), "allow below_threshold");
    assert_eq!(host.send(ask(7))["request"], asks[7]["request"]);
    let approved = host.send(json!({ "event": "resolve", "request": asks[9]["request"], "approve": true }));
    assert_eq!(gist(&approved), "allow approved");
    // The call that was sent again counts that in its row, and the approved one's now only lists it.
    assert_eq!((host.rows_read, host.rows_written, host.rows.len()), (2, 202, 200));
}

#[test]
fn a_head_without_its_rows_or_with_a_changed_one_is_refused() {
    let mut host = Host::new(Keeping::InParts, "");
    let request = host.send(call("a", "refund", json!({ "amount": 5 })))["request"].clone();
    let row = host.rows.values_mut().next().unwrap();
    row["body"] = row["body"].as_str().unwrap().replace(r#""amount":5"#, r#""amount":500"#).into();
    assert_eq!(
        gist(&host.send(json!({ "event": "resolve", "request": request, "approve": true }))),
        "error bad_snapshot"
    );

    let restore = json!({ "restore": { "policy": 1, "snapshot": host.snapshot } });
    assert_eq!(gist(&host.request(&restore)), "error bad_snapshot");
}
