//! What happens at each bound on an event and on a session's state.

use serde_json::{Value, json};

use crate::support::{Gate, gist};

#[test]
fn a_name_is_neither_empty_nor_longer_than_a_kibibyte() {
    let events: [fn(String) -> Value; 7] = [
        |name| json!({ "event": "step", "key": name }),
        |name| json!({ "event": "call", "id": name, "tool": "lookup" }),
        |name| json!({ "event": "call", "id": "1", "tool": name }),
        |name| json!({ "event": "call", "id": "1", "tool": "lookup", "server": name }),
        |name| json!({ "event": "spawn", "child": name }),
        |name| json!({ "event": "workspace", "path": name }),
        |name| json!({ "event": "mark", "name": name }),
    ];
    for event in events {
        let is_refused = |length| Gate::new("").gist(event("a".repeat(length))) == "error bad_event";
        assert_eq!([0, 1024, 1025].map(is_refused), [true, false, true], "{}", event("a".into()));
    }
}

#[test]
fn only_its_size_bounds_the_links_of_an_event() {
    let mut links: Value = (0..20_000).map(|n| (format!("/ws/{n}"), "a")).collect();
    links["/ws/19999"] = ".env".into();
    let mut gate = Gate::new("deny: [read(.env)]");
    let mut read = |path| gist(&gate.call("read", json!({ "path": path }), json!({ "links": links })));
    assert_eq!(read("19998"), "allow below_threshold");
    assert_eq!(read("19999"), "deny deny_rule");
}

#[test]
fn a_profile_and_a_granted_rule_are_at_most_64_kibibytes() {
    for (extra, profile, grant) in [(0, "allow within_limits", "ok"), (1, "error too_large", "error too_large")] {
        let padded = |text: &str| format!("{text}{}", " ".repeat((64 << 10) + extra - text.len()));
        let mut gate = Gate::new("");
        assert_eq!(gate.gist(json!({ "event": "spawn", "child": "k", "profile": padded("{}") })), profile);
        assert_eq!(gate.gist(json!({ "event": "grant", "rule": padded("tool(a)") })), grant);
    }
}

#[test]
fn the_oldest_request_is_cancelled_whatever_order_they_were_sent_again_in() {
    let mut gate = Gate::new("");
    let refund = |n: u32| json!({ "event": "call", "id": n.to_string(), "tool": "refund", "args": { "n": n } });
    let pending = |gate: &Gate| Vec::from_iter(gate.session.status(None).pending.into_iter().map(|it| it.call.id));
    for n in (0..256).chain([100, 0]) {
        gate.send(refund(n));
    }
    assert_eq!(pending(&gate), Vec::from_iter((0..256).map(|n| n.to_string())));
    gate.send(refund(256));
    assert_eq!(pending(&gate), Vec::from_iter((1..257).map(|n| n.to_string())));
}

#[test]
fn the_latest_256_grants_are_kept_and_each_once() {
    let mut gate = Gate::new("");
    for n in (0..300).chain([299, 200]) {
        gate.send(json!({ "event": "grant", "rule": format!("tool(t{n})") }));
    }
    let grants = gate.session.status(None).grants;
    assert_eq!((grants.len(), &*grants[0].rule, &*grants[255].rule), (256, "tool(t44)", "tool(t200)"));
}

#[test]
fn a_deadline_is_exact() {
    let mut gate = Gate::new("approval: { timeout: 1s }");
    gate.send(json!({ "event": "grant", "rule": "tool(a)", "remember": "1s", "at": 0 }));
    gate.tool("refund", json!({}));
    let left = |at| {
        let status = gate.session.status(Some(at));
        (status.grants.len(), status.pending.len())
    };
    assert_eq!([999, 1000, 1001].map(left), [(1, 1), (0, 1), (0, 0)]);
}

#[test]
fn only_the_root_starts_afresh_and_it_takes_no_event_after_its_exit() {
    let mut gate = Gate::new("extends: full-auto\nlimits: [{ match: tool(refund), max: 1 }]");
    gate.tool("refund", json!({ "n": 1 }));
    gate.send(json!({ "event": "spawn", "child": "k" }));
    assert_eq!(gate.gist(json!({ "event": "start", "agent": "k" })), "error bad_event");
    assert_eq!(gate.tool("refund", json!({ "n": 2 })), "deny usage_limit");
    gate.send(json!({ "event": "exit" }));
    assert_eq!(gate.tool("lookup", json!({})), "error unknown_agent");
    gate.send(json!({ "event": "start", "agent": "root" }));
    assert_eq!(gate.tool("refund", json!({ "n": 3 })), "allow auto_approve");
}
