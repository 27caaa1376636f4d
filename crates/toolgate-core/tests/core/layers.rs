//! Several profiles as one policy, and sub-agents with profiles of their own.

use serde_json::json;

use crate::support::{Gate, gist, layered, with_tools};

#[test]
fn a_layer_with_one_deny_changes_nothing_else() {
    let mut gate = Gate::from(&layered(&[("org", "deny: [run(rm)]"), ("user", &with_tools("extends: full-auto"))]));
    assert_eq!(gate.bash("make"), "allow auto_approve");
    assert_eq!(gate.bash("rm a"), "deny deny_rule");
}

#[test]
fn each_setting_takes_its_strictest_value() {
    let org = "approval: { risk_threshold: high }\nguards: { max_total_cost: 5, tool_allowlist: [a, b] }\nsafeguards: { max_children: null }";
    let user = "extends: full-auto\nguards: { max_total_cost: 9, tool_allowlist: [b, c] }\nsafeguards: { max_children: 50, cycle_limit: null }";
    let profile = Gate::from(&layered(&[("org", org), ("user", user)])).policy.profile();
    assert!(!profile.approval.auto_approve);
    assert_eq!(
        (profile.guards.max_total_cost, profile.guards.tool_allowlist),
        (Some(5.into()), Some(vec!["b".into()]))
    );
    assert_eq!((profile.safeguards.max_children, profile.safeguards.cycle_limit), (Some(50), None));
}

#[test]
fn a_false_override_switches_off_an_inherited_auto_approve() {
    let mut gate = Gate::new("extends: full-auto\napproval: { tool_overrides: { refund: false } }");
    assert_eq!(gate.tool("refund", json!({})), "deny tool_override");
    assert_eq!(gate.bash("make"), "allow below_threshold");
    assert_eq!(gate.send(json!({ "event": "turn" }))["hidden"], json!(["refund"]));
    let mut gate = Gate::new("approval: { auto_approve: true, tool_overrides: { refund: false } }");
    assert_eq!(gate.tool("refund", json!({})), "allow auto_approve");
}

#[test]
fn from_an_untrusted_layer_only_what_tightens_counts() {
    let project = "
extends: full-auto
workspaces: [/etc]
allow: [run(make), tool(refund)]
approval: { tool_overrides: { refund: true } }
tools: { wipe: { risk: low }, lookup: { requires_approval: true }, bash: { runs: command, cwd: dir } }
safeguards: { repeat_call_limit: null, max_children: 99, max_agents: 3 }
deny: [read(a.txt)]
";
    let mut gate = Gate::from(&layered(&[("user", &with_tools("allow: [run(cargo test)]")), ("?project", project)]));
    gate.expect("bash", "ask", &["make", "cat /etc/hosts"]);
    gate.expect("bash", "allow", &["cargo test", "cat b.txt"]);
    gate.expect("bash", "deny", &["cat a.txt"]);
    assert_eq!(gate.tool("refund", json!({})), "ask risk_threshold");
    assert_eq!(gate.tool("wipe", json!({})), "ask risk_threshold");
    assert_eq!(gate.tool("lookup", json!({})), "ask requires_approval");
    let safeguards = gate.policy.profile().safeguards;
    assert_eq!(
        (safeguards.repeat_call_limit, safeguards.max_children, safeguards.max_agents),
        (Some(5), Some(20), Some(3))
    );
}

#[test]
fn marks_are_private_to_their_layer() {
    let org = with_tools(
        "extends: full-auto\nmarks: { ok: { set_by: [run(cargo test)] } }\ndeny: [{ match: tool(refund), unless_after: ok }]",
    );
    let project = "marks: { ok: { set_by: [tool(lookup)] } }\nask: [{ match: tool(search), unless_after: ok }]";
    let mut gate = Gate::from(&layered(&[("org", &org), ("project", project)]));
    gate.tool("lookup", json!({}));
    gate.succeed();
    assert_eq!(gate.tool("search", json!({})), "allow auto_approve");
    assert_eq!(gate.tool("refund", json!({})), "deny deny_rule");
}

#[test]
fn the_most_specific_description_counts_and_a_bare_one_cannot_vouch_for_a_server() {
    let policy =
        "deny: [read(.env)]\ntools: { crm/*: { risk: high }, crm/get_*: { risk: low }, open: { reads: path } }";
    let mut gate = Gate::from(&layered(&[("p", policy)]));
    let mut on =
        |server: &str, tool, path: &str| gist(&gate.call(tool, json!({ "path": path }), json!({ "server": server })));
    assert_eq!(on("crm", "get_user", ""), "allow below_threshold");
    assert_eq!(on("crm", "set_user", ""), "ask risk_threshold");
    assert_eq!(on("fs", "open", "a.txt"), "ask risk_threshold");
    assert_eq!(on("fs", "open", ".env"), "deny deny_rule");
}

#[test]
fn what_the_host_or_a_server_says_of_a_described_tool_only_tightens() {
    let mut gate = Gate::new("trust_annotations: [wiki]\nguards: { require_approval_for_writes: true }");
    let mut call = |tool, fields| gist(&gate.call(tool, json!({ "path": "a" }), fields));
    assert_eq!(call("other", json!({ "risk": "low", "is_write": false })), "allow below_threshold");
    assert_eq!(call("other", json!({ "risk": "low" })), "ask write_approval");
    assert_eq!(call("refund", json!({ "risk": "low", "is_write": false })), "ask risk_threshold");
    assert_eq!(call("write", json!({ "is_write": false })), "ask write_approval");
    assert_eq!(call("read", json!({ "risk": "high" })), "ask risk_threshold");
    assert_eq!(call("read", json!({ "is_write": true })), "ask write_approval");
    assert_eq!(
        call("find", json!({ "server": "wiki", "annotations": { "read_only": true } })),
        "allow below_threshold"
    );
    assert_eq!(call("find", json!({ "server": "shop", "annotations": { "read_only": true } })), "ask write_approval");
}

#[test]
fn a_child_may_widen_its_own_limits_but_not_its_ancestors() {
    let mut gate = Gate::new("extends: full-auto\nsafeguards: { max_depth_below: 1 }\nguards: { max_total_cost: 1 }");
    let profile = json!({ "safeguards": { "repeat_call_limit": 7, "max_depth_below": 5 }, "deny": ["tool(refund)"] });
    gate.send(json!({ "event": "spawn", "child": "k", "profile": profile, "budget": { "cost": 50 } }));
    let mut call = |tool| gist(&gate.call(tool, json!({}), json!({ "agent": "k" })));
    assert_eq!(call("refund"), "deny deny_rule");
    assert_eq!((0..8).map(|_| call("unknown")).position(|it| it != "allow auto_approve"), Some(7));

    gate.send(json!({ "event": "spawn", "child": "j", "profile": profile }));
    assert_eq!(gate.gist(json!({ "event": "spawn", "agent": "j", "child": "g" })), "deny depth_limit");
    gate.send(json!({ "event": "response", "agent": "j", "cost": 1 }));
    assert_eq!(gate.gist(json!({ "event": "turn", "agent": "j" })), "stop cost_limit");
    assert_eq!(gate.gist(json!({ "event": "spawn", "child": "x", "profile": "nope" })), "error bad_policy");
}

#[test]
fn what_two_layers_both_say_of_a_tool_counts_once() {
    let org = "tools: { x: { runs: c, cwd: d } }\nlimits: [{ match: run(make), max: 1 }]";
    let user = "extends: full-auto\ntools: { x: { runs: c, writes: o?, cwd: d } }\ndeny: [write(sub/a)]";
    let mut gate = Gate::from(&layered(&[("org", org), ("user", user)]));
    assert_eq!(gate.tool("x", json!({ "c": "make" })), "allow auto_approve");
    assert_eq!(gate.tool("x", json!({ "c": "ls", "o": "a", "d": "sub" })), "deny deny_rule");
}
