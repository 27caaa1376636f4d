//! A stored session that is opened under one policy after another.

use serde_json::json;
use toolgate_core::Session;

use crate::support::{Gate, layered, with_tools};

const MARKED: &str = "extends: full-auto
marks: { untrusted: { set_by: fetch(*), cleared_by: tool(search) }, tested: { set_by: run(make), cleared_by: write(**) } }
ask: [{ match: tool(refund), after: untrusted }]
deny: [{ match: run(git push), unless_after: tested }]";
const PLAIN: &str = "extends: full-auto";

#[test]
fn a_mark_outlasts_a_policy_that_lacks_it() {
    let mut gate = Gate::new(MARKED);
    gate.tool("web", json!({ "url": "https://a.example" }));
    gate.deploy(PLAIN);
    assert_eq!(gate.tool("refund", json!({ "n": 1 })), "allow auto_approve");
    assert_eq!(gate.session.status(None).marks, ["untrusted"]);
    gate.deploy(MARKED);
    assert_eq!(gate.tool("refund", json!({ "n": 2 })), "ask ask_rule");

    for policy in [PLAIN, MARKED] {
        assert_eq!(gate.gist(json!({ "event": "policy", "text": with_tools(policy) })), "ok");
    }
    assert_eq!(gate.tool("refund", json!({ "n": 3 })), "ask ask_rule");
}

#[test]
fn a_proof_does_not_outlast_a_policy_that_could_not_see_it_spoilt() {
    let mut gate = Gate::new(MARKED);
    gate.bash("make");
    gate.succeed();
    gate.deploy(PLAIN);
    gate.tool("write", json!({ "path": "a" }));
    gate.deploy(MARKED);
    assert_eq!(gate.bash("git push"), "deny deny_rule");
}

#[test]
fn a_mark_that_was_cleared_under_other_layers_stays_cleared() {
    let mut gate = Gate::new(MARKED);
    gate.tool("web", json!({ "url": "https://a.example" }));
    gate.policy = Gate::from(&layered(&[("org", "{}"), ("user", &with_tools(MARKED))])).policy;
    gate.reopen();
    gate.tool("search", json!({}));
    gate.succeed();
    gate.reopen();
    assert_eq!(gate.tool("refund", json!({})), "allow auto_approve");
}

#[test]
fn an_event_sets_a_mark_only_for_the_rules_that_tighten() {
    let mut gate = Gate::new(MARKED);
    assert_eq!(gate.send(json!({ "event": "mark", "name": "untrusted" })), json!({ "ok": true }));
    gate.send(json!({ "event": "mark", "name": "tested" }));
    assert_eq!(gate.tool("refund", json!({})), "ask ask_rule");
    assert_eq!(gate.bash("git push"), "deny deny_rule");

    let mut gate = Gate::new(PLAIN);
    assert!(gate.send(json!({ "event": "mark", "name": "untrusted" }))["warning"].is_string());
    gate.deploy(MARKED);
    assert_eq!(gate.tool("refund", json!({})), "ask ask_rule");
}

#[test]
fn an_event_sets_the_one_mark_that_it_names() {
    let policy = "extends: full-auto
marks: { a: { set_by: fetch(*) }, b: { set_by: fetch(*) } }
deny: [{ match: tool(refund), after: a }, { match: tool(search), after: b }]";
    let mut gate = Gate::new(policy);
    assert!(gate.send(json!({ "event": "mark", "name": "c" }))["warning"].is_string());
    gate.send(json!({ "event": "mark", "name": "a" }));
    assert_eq!(
        [gate.tool("refund", json!({})), gate.tool("search", json!({}))],
        ["deny deny_rule", "allow auto_approve"]
    );
    assert_eq!(gate.session.status(None).marks, ["a", "c"]);
}

#[test]
fn a_replacement_holds_until_another_policy_is_deployed_and_the_host_is_told() {
    let notice = |gate: &Gate| {
        let (snapshot, start) = (gate.session.snapshot(), r#"{"event":"start"}"#);
        Session::transact(gate.policy.clone(), Some(&snapshot), start, None).unwrap().answer
    };
    let mut gate = Gate::new("extends: cautious");
    assert!(!notice(&gate).contains("warning"));
    gate.send(json!({ "event": "policy", "text": PLAIN }));
    gate.reopen();
    assert_eq!(gate.tool("refund", json!({ "n": 1 })), "allow auto_approve");
    assert!(notice(&gate).contains("put in place"));

    gate.deploy("deny: [tool(refund)]");
    assert_eq!(gate.tool("refund", json!({ "n": 2 })), "deny deny_rule");
    assert!(notice(&gate).contains("no longer holds"));

    // A rolling deploy has not reached every process.
    gate.deploy("extends: cautious");
    assert_eq!(gate.tool("refund", json!({ "n": 3 })), "allow auto_approve");
}
