//! The life of a request, and what is remembered of it.

use serde_json::{Value, json};

use crate::support::{Gate, gist, merged};

fn refund(id: &str, fields: Value) -> Value {
    merged(json!({ "event": "call", "id": id, "tool": "refund", "args": { "n": 1 } }), fields)
}

#[test]
fn an_ask_says_everything_that_an_approver_needs() {
    let mut gate = Gate::new("approval: { timeout: 1m }");
    let mut ask = gate.call("bash", json!({ "command": "ls && kubectl get pods" }), json!({ "at": 5 }));
    let token = ask["request"].take();
    let expected = json!({
        "decision": "ask",
        "code": "risk_threshold",
        "reason": "`kubectl get pods` asks a service or the machine, so it needs approval.",
        "risk": "high",
        "parts": [{ "kind": "run", "target": "kubectl get pods", "risk": "high", "span": [6, 22] }],
        "request": null,
        "expires_at": 60_005,
        "remember": ["run(kubectl get *)"],
        "user_message": "This needs your approval.",
    });
    assert_eq!(ask, expected);
    assert_eq!(json!(gate.session.status(None).pending[0].request), token);
    assert!(gate.session.status(Some(60_006)).pending.is_empty());
}

#[test]
fn a_request_ends_exactly_once() {
    let mut gate = Gate::new("");
    let first = gate.send(refund("a", json!({})))["request"].clone();
    assert_eq!(gate.send(refund("a", json!({})))["request"], first);
    let second = gate.send(refund("a", json!({ "args": { "n": 2 } })))["request"].clone();
    let resolve = |token: &Value| json!({ "event": "resolve", "id": "a", "request": token, "approve": true });
    assert_eq!(gate.gist(resolve(&first)), "error unknown_request");
    assert_eq!(gate.gist(resolve(&second)), "allow approved");
    assert_eq!(gate.gist(resolve(&second)), "error unknown_request");

    gate.send(refund("b", json!({})));
    gate.send(json!({ "event": "result", "id": "b", "cancelled": true }));
    assert_eq!(gate.gist(json!({ "event": "resolve", "id": "b", "approve": true })), "error unknown_request");
}

#[test]
fn a_refusal_reaches_the_model_and_stands_until_the_next_turn() {
    let mut gate = Gate::new("");
    gate.send(refund("a", json!({})));
    let refusal = gate.follow("resolve", json!({ "id": "a", "approve": false, "reason": "Wrong\u{1b}[2J order." }));
    assert_eq!(refusal["result"], "This call did not run. The approver refused the call: Wrong\\u{1b}[2J order.");
    assert_eq!(gate.gist(json!({ "event": "resolve", "id": "a", "approve": true })), "deny refused");
    assert_eq!(gate.send(refund("a", json!({}))), refusal);
    gate.send(json!({ "event": "turn" }));
    assert_eq!(gate.gist(refund("a", json!({}))), "ask risk_threshold");
}

#[test]
fn an_approval_belongs_to_one_agent_server_and_directory() {
    let mut gate = Gate::new("");
    gate.send(json!({ "event": "spawn", "child": "k" }));
    for other in [json!({ "agent": "k" }), json!({ "server": "shop" }), json!({ "cwd": "/etc" })] {
        gate.send(refund("a", json!({})));
        assert_eq!(gate.gist(json!({ "event": "resolve", "id": "a", "approve": true })), "allow approved");
        assert_eq!(gate.gist(refund("a", other)), "ask risk_threshold");
        gate.send(json!({ "event": "result", "id": "a", "cancelled": true }));
        gate.send(json!({ "event": "user" }));
    }
}

#[test]
fn an_approval_lifts_only_what_its_request_showed() {
    let mut gate = Gate::new("ask: [write(docs/**), write(legal/**)]\nguards: { tool_denylist: [write] }");
    let ask = gate.call("write", json!({ "path": "docs/a" }), json!({}));
    assert_eq!(
        ask["also"].as_array().unwrap().iter().map(|it| &it["code"]).collect::<Vec<_>>(),
        ["denylist", "risk_threshold"]
    );
    assert_eq!(gate.approve(), "allow approved");

    for (path, expected) in [("legal/a", "ask ask_rule"), ("/etc/a", "ask risk_threshold"), ("src/a", "allow approved")]
    {
        let ask = gate.call("write", json!({ "path": "docs/b" }), json!({}));
        let answer = gate.follow("resolve", json!({ "approve": true, "args": { "path": path } }));
        assert_eq!((gist(&answer), &answer["args"]), (expected.into(), &json!({ "path": path })));
        assert_ne!(answer["request"], ask["request"]);
    }
}

#[test]
fn each_role_lifts_its_own_rule() {
    let mut gate = Gate::new("ask: [{ match: tool(refund), approver: boss }, { match: tool(ref*), approver: legal }]");
    assert_eq!(gate.call("refund", json!({}), json!({}))["role"], "boss");
    assert_eq!(gate.approve(), "error role_required");
    assert_eq!(gate.follow("resolve", json!({ "approve": true, "role": "boss" }))["role"], "legal");
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "boss" }))), "error role_required");
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "legal" }))), "allow approved");
}

#[test]
fn a_rule_added_in_the_meantime_still_wins() {
    for (added, expected) in
        [("deny: [tool(refund)]", "deny deny_rule"), ("ask: [{ match: tool(refund), approver: boss }]", "ask ask_rule")]
    {
        let mut gate = Gate::new("");
        gate.tool("refund", json!({}));
        assert_eq!(gate.gist(json!({ "event": "policy", "text": "deny: [" })), "error bad_policy");
        assert_eq!(gate.gist(json!({ "event": "policy", "text": added })), "ok");
        assert_eq!(gate.approve(), expected);
    }
}

#[test]
fn a_result_for_a_pending_call_counts_it_as_run() {
    let mut gate = Gate::new("explanation: { required: true }\nlimits: [{ match: tool(refund), max: 1 }]");
    gate.tool("refund", json!({}));
    assert!(gate.follow("result", json!({}))["reminder"].is_string());
    gate.send(json!({ "event": "response", "text": "Done." }));
    assert_eq!(gate.tool("refund", json!({ "n": 2 })), "deny usage_limit");
}

#[test]
fn for_a_host_that_cannot_pause_a_retry_passes_once_under_any_id() {
    let mut gate = Gate::new("").context(json!({ "match_retries": true }));
    let token = gate.send(refund("a", json!({ "claim": true })))["request"].clone();
    assert_eq!(gate.send(refund("b", json!({ "claim": true })))["request"], token);
    assert_eq!(gate.gist(json!({ "event": "resolve", "request": token, "approve": true })), "allow approved");
    assert_eq!(gate.gist(refund("c", json!({ "claim": true }))), "allow approved");
    assert_eq!(gate.gist(refund("d", json!({ "claim": true }))), "ask risk_threshold");
}

#[test]
fn what_is_offered_to_remember_is_narrow() {
    for (tool, value, offered) in [
        ("write", "src/a/b.rs", json!(["write(src/a/**)"])),
        ("write", "top.md", json!(["write(./*)"])),
        ("write", "app/[id]/a", json!(["write(app/[[]id]/**)"])),
        ("write", ".git/config", json!(null)),
        ("read", "/etc/ssl/a", json!(["read(/etc/ssl/**)"])),
        ("read", "~/a.txt", json!(["read(/home/dev/a.txt)"])),
        ("web", "https://u:secret@docs.example/a?k=secret", json!(["fetch(docs.example)"])),
        ("bash", "cargo build > out/log", json!(["run(cargo build *)", "write(out/**)"])),
        ("bash", "touch a/x/*.o", json!(["write(a/x/**)"])),
        ("bash", "rm -r a/x", json!(["write(a/x/**)"])),
        ("bash", "python /tmp/a.py", json!(["run(python /tmp/a.py *)"])),
        ("bash", "touch {1..9}/a", json!(null)),
        ("bash", "sudo make", json!(null)),
        ("bash", "eval \"$X\"", json!(null)),
        ("refund", "", json!(["tool(refund)"])),
    ] {
        let args = json!({ "path": value, "url": value, "command": value });
        assert_eq!(Gate::new("").call(tool, args, json!({}))["remember"], offered, "{tool} {value}");
    }
    let flagged = Gate::new("").call("bash", json!({ "command": "ls" }), json!({ "requires_approval": true }));
    assert_eq!(flagged["remember"], json!(null));
}

#[test]
fn a_grant_lifts_no_rule_and_can_be_revoked() {
    let mut gate = Gate::new("ask: [{ match: tool(refund), when: { n: { gt: 5 } } }]");
    gate.tool("refund", json!({ "n": 9 }));
    let once = gate.follow("resolve", json!({ "approve": true, "remember": "session" }));
    assert!(once["warning"].is_string() && gate.session.status(None).grants.is_empty());

    gate.send(json!({ "event": "grant", "rule": "tool(refund)" }));
    assert_eq!(gate.tool("refund", json!({ "n": 1 })), "allow grant");
    assert_eq!(gate.tool("refund", json!({ "n": 8 })), "ask ask_rule");
    assert_eq!(gate.gist(json!({ "event": "revoke", "rule": "tool(refund)" })), "ok");
    assert_eq!(gate.gist(json!({ "event": "revoke", "rule": "tool(refund)" })), "error unknown_grant");
    assert_eq!(gate.tool("refund", json!({ "n": 2 })), "ask risk_threshold");
}

#[test]
fn shadow_mode_reports_and_enforces_nothing() {
    let mut gate =
        Gate::new("deny: [tool(refund)]\nexplanation: { required: true }").context(json!({ "shadow": true }));
    let answer = gate.call("refund", json!({}), json!({}));
    assert_eq!(
        (gist(&answer), &answer["would"], &answer["shadow"]),
        ("allow deny_rule".into(), &json!("deny"), &json!(true))
    );
    assert_eq!(gate.follow("result", json!({})), json!({ "ok": true, "shadow": true }));
    let turn = gate.send(json!({ "event": "turn" }));
    assert_eq!((&turn["tools"], &turn["hidden"]), (&json!("all"), &Value::Null));
    assert_eq!(gate.send(json!({ "event": "response", "text": "Done." }))["explained"], false);
    assert_eq!(gate.session.status(None).agents[0].totals.calls, 1);
}

#[test]
fn an_edit_leaves_the_old_facts_behind() {
    for (facts, expected) in [
        (json!({}), "ask unresolved"),
        (json!({ "value": 900 }), "deny deny_rule"),
        (json!({ "value": 7 }), "allow approved"),
    ] {
        let mut gate = Gate::new("deny: [{ match: tool(refund), when: { $facts.value: { gt: 100 } } }]");
        gate.call("refund", json!({ "order": 1 }), json!({ "facts": { "value": 5 } }));
        let edit = json!({ "approve": true, "args": { "order": 2 }, "facts": facts });
        assert_eq!(gist(&gate.follow("resolve", edit)), expected);
    }
}

#[test]
fn an_approval_is_judged_on_the_facts_that_come_with_it() {
    let mut gate = Gate::new("deny: [{ match: tool(refund), when: { $facts.total: { gt: 500 } } }]");
    for (facts, expected) in [(json!({}), "allow approved"), (json!({ "total": 800 }), "deny deny_rule")] {
        gate.call("refund", json!({}), json!({ "facts": { "total": 400 } }));
        assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "facts": facts }))), expected);
    }
}

#[test]
fn an_edit_that_asks_again_still_needs_the_role() {
    let mut gate = Gate::new(
        "ask: [{ match: tool(refund), approver: boss }]
deny: [{ match: tool(refund), when: { $facts.total: { gt: 500 } } }]",
    );
    gate.call("refund", json!({ "amount": 400 }), json!({ "facts": { "total": 400 } }));
    let again = gate.follow("resolve", json!({ "approve": true, "role": "boss", "args": { "amount": 900 } }));
    assert_eq!((gist(&again), &again["role"]), ("ask unresolved".into(), &json!("boss")));
    assert_eq!(gate.approve(), "error role_required");
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "boss" }))), "allow approved");
}

#[test]
fn only_an_ask_for_risk_alone_is_left_to_the_host() {
    for (policy, verdict) in [("", "allow"), ("ask: [tool(refund)]", "ask")] {
        let answer = Gate::new(policy).call("refund", json!({}), json!({ "defer_risk": true }));
        let reason = answer["also"][0]["code"].as_str().or(answer["code"].as_str());
        assert_eq!((answer["decision"].as_str(), reason), (Some(verdict), Some("risk_threshold")));
    }
}
