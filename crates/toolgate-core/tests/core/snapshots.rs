//! Snapshots and logs: their formats, their faults, and the bounds on what a session keeps.

use serde_json::{Value, json};
use toolgate_core::Session;

use crate::support::Gate;

const POLICY: &str = include_str!("format-1/policy.yaml");

fn gate() -> Gate {
    Gate::from(&toolgate_core::protocol::PolicySource::from_text(POLICY))
}

/// Each line of a stored log, recorded again from its own event.
fn record_again(session: &mut Session, log: &str) {
    for line in log.lines() {
        let (stored, event) = (serde_json::from_str::<Value>(line).unwrap(), line.split_once(r#""event":"#).unwrap().1);
        let event = event.rsplit_once(r#","answer":"#).unwrap().0.parse().unwrap();
        let answer: Value = serde_json::from_str(&session.record(event).answer).unwrap();
        assert_eq!(crate::support::gist(&answer), crate::support::gist(&stored["answer"]), "{line}");
    }
}

#[test]
fn a_log_in_format_1_replays() {
    let mut gate = gate();
    record_again(&mut gate.session, include_str!("format-1/log.jsonl"));
    assert_eq!(gate.session.status(None).pending.len(), 1);
}

#[test]
fn a_snapshot_in_format_1_opens_whole() {
    let mut gate = gate();
    gate.session = Session::restore(gate.policy.clone(), include_str!("format-1/snapshot.json")).unwrap();
    let status = gate.session.status(None);
    assert_eq!(
        (status.id.as_deref(), status.marks, status.agents[0].totals.cost.to_string()),
        (Some("fixture"), vec!["untrusted".into()], "0.45".into())
    );

    assert_eq!(
        gate.gist(json!({ "event": "resolve", "id": "waiting", "approve": true, "role": "manager" })),
        "allow approved"
    );
    assert_eq!(gate.tool("refund", json!({ "amount": 51 })), "deny usage_limit");
    assert_eq!(gate.bash("kubectl get nodes"), "allow grant");
    assert_eq!(
        gate.gist(
            json!({ "event": "call", "id": "approved", "tool": "refund", "args": { "amount": 150 }, "claim": true })
        ),
        "allow approved"
    );
    assert_eq!(gate.gist(json!({ "event": "response", "cost": 9, "key": "r1" })), "error key_reused");
    assert_eq!(
        gate.gist(json!({ "event": "call", "agent": "helper", "id": "3", "tool": "search" })),
        "stop repeat_call_limit"
    );
}

#[test]
fn a_log_holds_digests_and_no_output() {
    let mut gate = gate();
    let mut line = |event: Value| gate.session.record(event.to_string().parse().unwrap()).entry.unwrap().line;
    line(json!({ "event": "call", "id": "a", "tool": "search" }));
    let lines = [
        line(json!({ "event": "result", "id": "a", "output": "PRIVATE" })),
        line(json!({ "event": "response", "text": "PRIVATE" })),
    ];
    assert!(
        lines[0].contains(r#""digest":""#)
            && lines[1].contains(r#""text":"sha256:"#)
            && !lines.concat().contains("PRIVATE")
    );
}

#[test]
fn a_corrupt_or_newer_snapshot_is_refused() {
    let gate = gate();
    let good = gate.session.snapshot();
    for (bad, cause) in [
        (good.replace(r#""snapshot":1"#, r#""snapshot":2"#), "is in format 2"),
        (good.replace(r#""now":0"#, r#""now":1"#), "checksum"),
        (good.replace("}}", "}"), "corrupt"),
        (String::new(), "corrupt"),
    ] {
        let error = Session::restore(gate.policy.clone(), &bad).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn arguments_nested_to_the_limit_survive_a_snapshot() {
    let mut gate = gate();
    let event =
        format!(r#"{{"event":"call","id":"a","tool":"x","args":{{"a":{}{}}}}}"#, "[".repeat(125), "]".repeat(125));
    gate.session.handle_json(&event).unwrap();
    assert_eq!(Session::restore(gate.policy.clone(), &gate.session.snapshot()).unwrap().status(None).pending.len(), 1);
}

#[test]
fn a_mark_survives_a_change_of_layers() {
    let mut gate = gate();
    gate.tool("web", json!({ "url": "https://a.example" }));
    let layered = Gate::from(&crate::support::layered(&[("org", "{}"), ("user", POLICY)])).policy;
    assert_eq!(Session::restore(layered, &gate.session.snapshot()).unwrap().status(None).marks, ["untrusted"]);
}

#[test]
fn the_state_is_bounded_however_long_a_session_runs() {
    let mut gate = Gate::new("deny: [tool(gone)]\nlimits: [{ match: tool(search), max: 1000000, per: 1s }]");
    let mut size_after = |from: u32, to: u32| {
        for n in from..to {
            let tool = ["search", "refund", "gone"][n as usize % 3];
            gate.call(tool, json!({ "n": n }), json!({ "at": n, "key": n.to_string() }));
            gate.send(json!({ "event": "grant", "rule": format!("tool(t{n})") }));
        }
        gate.session.snapshot().len()
    };
    let (early, late) = (size_after(10_000, 14_000), size_after(14_000, 22_000));
    assert!(late < early + early / 20, "{early} grew to {late}");
    // The calls that were dropped stay charged.
    assert_eq!(gate.session.status(None).agents[0].totals.cost.to_string(), "400");
}
