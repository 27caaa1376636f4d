use super::*;

#[test]
fn an_override_settles_its_own_tool_alone() {
    let mut gate = Gate::new("approval: { tool_overrides: { refund: true, lookup: false } }");
    for (tool, expected) in
        [("refund", "allow tool_override"), ("lookup", "deny tool_override"), ("other", "ask risk_threshold")]
    {
        assert_eq!(gate.tool(tool, json!({})), expected);
    }
    let elsewhere = gate.call("refund", json!({}), json!({ "server": "shop" }));
    assert_eq!(gist(&elsewhere), "ask risk_threshold");
}

#[test]
fn a_childs_gate_binds_it_whichever_setting_makes_one() {
    for (approval, expected) in [
        (json!({ "risk_threshold": "low" }), "ask risk_threshold"),
        (json!({ "auto_approve": false }), "ask risk_threshold"),
        (json!({ "timeout": "1m" }), ALLOWED),
    ] {
        let mut gate = gate("");
        gate.send(json!({ "event": "spawn", "child": "k", "profile": { "approval": approval } }));
        assert_eq!(gist(&gate.call("refund", json!({}), json!({ "agent": "k" }))), expected, "{approval}");
    }
}

#[test]
fn a_host_takes_over_only_what_asks_for_its_risk_alone() {
    for (policy, fields, expected) in [
        ("", json!({ "defer_risk": true }), "allow risk_threshold"),
        ("", json!({}), "ask risk_threshold"),
        ("", json!({ "defer_risk": true, "requires_approval": true }), "ask requires_approval"),
        ("ask: [tool(refund)]", json!({ "defer_risk": true }), "ask ask_rule"),
        ("extends: full-auto", json!({ "defer_risk": true }), ALLOWED),
    ] {
        assert_eq!(gist(&Gate::new(policy).call("refund", json!({}), fields)), expected, "{policy}");
    }
}

#[test]
fn approving_a_flagged_tool_covers_no_riskier_edit() {
    for (path, expected) in [("b", "allow approved"), ("/etc/b", "ask requires_approval")] {
        let mut gate = Gate::new("");
        gate.call("write", json!({ "path": "a" }), json!({ "requires_approval": true }));
        assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "args": { "path": path } }))), expected);
    }
}

#[test]
fn approving_one_guard_or_a_risk_lifts_no_other() {
    for before in ["guards: { tool_denylist: [refund] }", "approval: { risk_threshold: low }"] {
        for (guard, expected) in
            [("tool_allowlist: []", "ask allowlist"), ("require_approval_for_writes: true", "ask write_approval")]
        {
            let mut gate = Gate::new(before);
            gate.tool("refund", json!({}));
            gate.send(json!({ "event": "policy", "text": format!("guards: {{ {guard} }}") }));
            assert_eq!(gate.approve(), expected);
        }
    }
    let mut gate = Gate::new("");
    gate.tool("refund", json!({}));
    gate.send(json!({ "event": "policy", "text": "tools: { refund: { risk: low, requires_approval: true } }" }));
    assert_eq!(gate.approve(), "ask requires_approval");
}

#[test]
fn an_allow_covers_what_it_matches_and_what_follows_from_that() {
    for (rule, command, expected) in [
        ("tool(bash)", "make > /tmp/a", "allow allow_rule"),
        ("tool(bash)", "echo > .git/config", "ask risk_threshold"),
        ("run(cp *)", "cp a /tmp/a", "allow allow_rule"),
        ("run(cp *)", "cp a b; mv a /tmp/a", "ask risk_threshold"),
        ("run(make)", "make > /tmp/a", "ask risk_threshold"),
    ] {
        assert_eq!(Gate::new(&format!("allow: [{rule}]")).bash(command), expected, "{rule} {command}");
    }
}

#[test]
fn an_allow_names_its_rule_and_where_that_is_written() {
    let mut gate = Gate::new("allow: [tool(refund)]");
    gate.send(json!({ "event": "grant", "rule": "tool(other)" }));
    let explain = |tool| {
        let event = json!({ "event": "call", "id": "a", "tool": tool }).to_string().parse().unwrap();
        let explanation = gate.session.explain(event).unwrap();
        (explanation.decision.reason, explanation.decision.rule.unwrap(), explanation.location.map(|it| it.column))
    };
    assert_eq!(explain("refund"), ("Allowed by the rule `tool(refund)`.".into(), "tool(refund)".into(), Some(9)));
    assert_eq!(
        explain("other"),
        ("Allowed by the remembered approval `tool(other)`.".into(), "tool(other)".into(), None)
    );
}

#[test]
fn no_rule_is_offered_that_would_not_spare_the_question() {
    let offered =
        |policy, command| Gate::new(policy).call("bash", json!({ "command": command }), json!({}))["remember"].take();
    assert_eq!(offered("", "touch {1..8}/a").as_array().unwrap().len(), 8);
    assert_eq!(offered("extends: manual", "grep -r x ."), json!(["read(./**)"]));
    assert_eq!(offered("", "grep -r x ~"), json!(null));
    // A `run` allow holds only in a workspace.
    assert_eq!(offered("", "cd /etc && make"), json!(null));
}
