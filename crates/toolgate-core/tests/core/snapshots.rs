//! Snapshots and logs: their faults, and the bounds on what a session keeps. `tests/compat` has released ones.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolgate_core::Session;

use crate::support::Gate;

const POLICY: &str = "
extends: trusted
tools: { web: { fetches: url }, search: { risk: low, cost: 0.1 } }
marks: { untrusted: { set_by: [fetch(*)] } }
ask: [{ match: tool(refund), after: untrusted }]
";

fn gate() -> Gate {
    Gate::from(&toolgate_core::protocol::PolicySource::from_text(POLICY))
}

#[test]
fn a_log_holds_digests_and_no_output() {
    let mut gate = gate();
    let mut line = |event: Value| gate.session.record(event.to_string().parse().unwrap()).entry.unwrap().line;
    line(json!({ "event": "call", "id": "a", "tool": "search" }));
    let lines = [
        line(json!({ "event": "result", "id": "a", "output": "PRIVATE" })),
        line(json!({ "event": "response", "text": "sha256:PRIVATE" })),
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
        (good.replace(r#""snapshot":2"#, r#""snapshot":3"#), "is in format 3"),
        (good.replace(r#""now":0"#, r#""now":1"#), "checksum"),
        (good.replace("}}", "}"), "corrupt"),
        (String::new(), "corrupt"),
    ] {
        let error = Session::restore(gate.policy.clone(), &bad).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn agents_that_form_no_tree_are_refused_under_a_right_checksum() {
    let mut gate = gate();
    gate.send(json!({ "event": "spawn", "child": "k" }));
    gate.call("search", json!({}), json!({ "agent": "k" }));
    let good = gate.session.snapshot().parse::<Value>().unwrap()["state"].take();
    let opens = |state: &Value| {
        let sum = Sha256::digest([b"{}\xff", state.to_string().as_bytes(), b"\xff"].concat());
        let snapshot = format!(r#"{{"snapshot":1,"sum":"{sum:x}","context":{{}},"state":{state}}}"#);
        Session::restore(gate.policy.clone(), &snapshot).is_ok()
    };
    assert!(opens(&good));
    for (place, value) in [
        ("/agents/running/k/parent", json!("k")),
        ("/agents/running/k/id", json!("other")),
        ("/calls/0/agent", json!("other")),
        ("/agents/running/root/id", json!("other")),
    ] {
        let mut state = good.clone();
        *state.pointer_mut(place).unwrap() = value;
        assert!(!opens(&state), "{place}");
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
            gate.call(tool, json!({ "n": n }), json!({ "at": n }));
            gate.send(json!({ "event": "grant", "rule": format!("tool(t{n})") }));
        }
        gate.session.snapshot().len()
    };
    let (early, late) = (size_after(10_000, 14_000), size_after(14_000, 22_000));
    assert!(late < early + early / 20, "{early} grew to {late}");
    // The calls that were dropped stay charged.
    assert_eq!(gate.session.status(None).agents[0].totals.cost.to_string(), "400");
}
