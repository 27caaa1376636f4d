//! The names of tools and of arguments, as hosts and models write them.

use serde_json::{Value, json};

use crate::support::{Gate, gist, layered};

fn verdict(policy: &str, tool: &str, fields: Value) -> Value {
    Gate::from(&layered(&[("p", policy)])).call(tool, json!({}), fields)["decision"].take()
}

#[test]
fn a_rule_that_tightens_meets_a_tool_however_a_host_rewrites_its_name() {
    let policy = "extends: full-auto\ndeny: [tool(my-db/drop-table), 'tool(a.b/{x-y,z.[0-9]}-*)']";
    for (server, tool, expected) in [
        (Some("my_db"), "drop_table", "deny"),
        (Some("my.db"), "drop.table", "deny"),
        (None, "my-db/drop-table", "deny"),
        (None, "my_db__drop_table", "deny"),
        (None, "mcp__my_db__drop_table", "deny"),
        (Some("a_b"), "x_y_all", "deny"),
        (Some("a_b"), "z_5_all", "deny"),
        (Some("a_b"), "z___all", "allow"),
        (Some("mydb"), "drop_table", "allow"),
        (Some("my_db"), "droptable", "allow"),
        (None, "drop_table", "allow"),
    ] {
        assert_eq!(verdict(policy, tool, json!({ "server": server })), expected, "{server:?} {tool}");
    }
    assert_eq!(verdict("extends: full-auto\ndeny: [tool(drop_table)]", "drop-table", json!({})), "deny");
    assert_eq!(verdict("extends: full-auto\ndeny: [tool(apply)]", "__apply", json!({})), "allow");
}

#[test]
fn a_rule_or_description_that_loosens_needs_the_very_name() {
    for policy in ["allow: [tool(db/get-row)]", "tools: { db/get-row: { risk: low } }"] {
        assert_eq!(verdict(policy, "get-row", json!({ "server": "db" })), "allow");
        assert_eq!(verdict(policy, "get_row", json!({ "server": "db" })), "ask");
        assert_eq!(verdict(policy, "other", json!({ "facts": { "toolgate.alias": "db/get-row" } })), "ask");
    }
}

#[test]
fn what_a_tool_is_said_to_do_holds_under_a_rewritten_name() {
    let policy = "extends: full-auto\ntools: { fs/read-file: { reads: path } }\ndeny: [read(.env)]";
    let mut gate = Gate::from(&layered(&[("p", policy)]));
    assert_eq!(gist(&gate.call("read_file", json!({ "path": ".env" }), json!({ "server": "fs" }))), "deny deny_rule");
}

#[test]
fn a_host_may_give_a_tools_other_name() {
    let alias = json!({ "facts": { "toolgate.alias": "crm/delete" } });
    assert_eq!(verdict("extends: full-auto\ndeny: [tool(crm/delete)]", "crm_delete_4f2a", alias), "deny");
}

#[test]
fn a_wildcard_in_a_condition_tests_each_value_that_it_finds() {
    for (when, args, expected) in [
        ("'*': { eq: x }", json!({ "a": 1, "b": "x" }), "deny"),
        ("'*': { eq: x }", json!({ "a": 1, "b": "y" }), "allow"),
        ("'*': { eq: x }", json!({}), "allow"),
        ("'*': { matches: drop }", json!({ "a": 1, "b": true, "c": null }), "allow"),
        ("'*': { matches: '^41' }", json!({ "a": 4111 }), "deny"),
        ("'*': { matches: drop }", json!({ "a": { "b": ["drop"] } }), "ask"),
        ("'*': { matches: drop }", json!({ "a": { "b": ["keep"] } }), "allow"),
        ("'*': { gt: 5 }", json!({ "a": "text", "b": 5 }), "allow"),
        ("'*': { gt: 5, lt: 7 }", json!({ "a": 4, "b": 8 }), "allow"),
        ("'*': { eq: true }", json!({ "a": 1, "b": "yes" }), "allow"),
        ("'*': { eq: true }", json!({ "a": "true" }), "ask"),
        ("'*': { eq: true }", json!({ "a": true }), "deny"),
        ("'*': { not: { glob: 'a*' } }", json!({ "a": "ab", "b": null }), "allow"),
        ("'*': { any: { glob: 'a*' } }", json!({ "a": ["b", "ab"], "b": null }), "deny"),
        ("'**': { matches: drop }", json!({ "a": { "b": [1, { "c": "drop" }] } }), "deny"),
        ("'**.to': { eq: x }", json!({ "a": [{ "to": "x" }] }), "deny"),
        ("'**.to': { eq: x }", json!({ "a": [{ "from": "x" }], "b": "text" }), "allow"),
        ("'**.to': { not: { eq: x } }", json!({ "a": { "to": "x" } }), "allow"),
        ("'*_id': { eq: 7 }", json!({ "order_id": 7 }), "deny"),
        ("'*_id': { eq: 7 }", json!({ "amount": 7 }), "allow"),
        ("'{env,target}': { eq: prod }", json!({ "target": "prod" }), "deny"),
        ("'{env,target}': { eq: prod }", json!({ "note": "prod" }), "allow"),
        ("'items.*.n': { gt: 5 }", json!({ "items": [{ "n": 1 }, { "n": 6 }] }), "deny"),
        ("'items.n*': { gt: 5 }", json!({ "items": [1] }), "ask"),
        ("'items[].n': { gt: 5 }", json!({ "items": [{ "n": 6 }] }), "deny"),
        ("'items[1].n': { gt: 5 }", json!({ "items": [{ "n": 6 }, { "n": 1 }] }), "allow"),
        ("'*': { eq: x }", json!({ "*": "y", "a": "x" }), "deny"),
        ("to: { eq: [a, b] }", json!({ "to": ["a", "b"] }), "deny"),
        ("to: { eq: [a, b] }", json!({ "to": ["a"] }), "allow"),
        ("order.id: { eq: 7 }", json!({ "order.id": 7 }), "ask"),
    ] {
        let mut gate = Gate::new(&format!("extends: full-auto\ndeny: [{{ match: tool(refund), when: {{ {when} }} }}]"));
        assert_eq!(gate.call("refund", args.clone(), json!({}))["decision"], expected, "{when} on {args}");
    }
}

#[test]
fn an_allow_needs_every_value_that_a_wildcard_finds_to_pass() {
    let mut gate = Gate::new("allow: [{ match: tool(refund), when: { 'items.*.n': { lt: 5 } } }]");
    let mut refund = |items| gate.call("refund", json!({ "items": items }), json!({}))["decision"].take();
    assert_eq!(refund(json!([{ "n": 1 }, { "n": 4 }])), "allow");
    assert_eq!(refund(json!([{ "n": 1 }, { "n": 5 }])), "ask");
    assert_eq!(refund(json!([{ "n": 1 }, {}])), "ask");
    assert_eq!(refund(json!([])), "ask");
}

#[test]
fn a_description_may_name_arguments_by_a_wildcard() {
    let policy = "extends: trusted\ntools: { edit: { writes: edits.*.path } }\ndeny: [write(db/**)]";
    let mut gate = Gate::from(&layered(&[("p", policy)]));
    let mut edit = |edits| gate.tool("edit", json!({ "edits": edits }));
    assert_eq!(edit(json!([{ "path": "a" }, { "path": "b" }])), "allow below_threshold");
    assert_eq!(edit(json!([{ "path": "a" }, { "path": "db/b" }])), "deny deny_rule");
    assert_eq!(edit(json!([{ "path": "a" }, {}])), "deny invalid_arguments");
}

#[test]
fn a_trusted_server_is_believed_as_far_as_its_annotations_go() {
    for (annotations, risk) in [
        (json!({ "read_only": true }), "low"),
        (json!({ "read_only": true, "open_world": true }), "medium"),
        (json!({ "destructive": false }), "medium"),
        (json!({}), "high"),
    ] {
        let mut gate = Gate::new("trust_annotations: [docs]\nask: [tool(find)]");
        let answer = gate.call("find", json!({}), json!({ "server": "docs", "annotations": annotations }));
        assert_eq!(answer["risk"], risk, "{annotations}");
    }
}

#[test]
fn a_list_equals_the_list_in_a_variable() {
    let mut gate = Gate::new("extends: full-auto\ndeny: [{ match: tool(refund), when: { to: { eq: $all } } }]")
        .context(json!({ "vars": { "all": ["a", "b"] } }));
    assert_eq!(gate.tool("refund", json!({ "to": ["a", "b"] })), "deny deny_rule");
}
