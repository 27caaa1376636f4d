//! The person who is chatting is no approver, and is shown nothing of the policy.

use serde_json::{Value, json};

use crate::support::{Gate, gist, layered};

const NOT_MINE: &str = "deny: [{ match: tool(lookup), when: { $facts.mine: { eq: false } } }]\n";

#[test]
fn what_cannot_be_told_is_denied_where_any_layer_says_so() {
    let limit = "limits: [{ match: tool(search), sum: pages, max: 5 }]\n";
    let mut gate = Gate::new(&format!("{NOT_MINE}{limit}approval: {{ unresolved: deny }}"));
    for tool in ["lookup", "search"] {
        let denial = gate.call(tool, json!({}), json!({}));
        assert_eq!(gist(&denial), "deny unresolved");
        assert!(denial["reason"].as_str().unwrap().contains("denies what it cannot tell"), "{denial}");
    }

    let (lenient, strict) = (format!("{NOT_MINE}approval: {{ unresolved: ask }}"), "approval: { unresolved: deny }");
    let mut gate = Gate::from(&layered(&[("?project", strict), ("user", &lenient)]));
    assert_eq!(gate.tool("lookup", json!({})), "deny unresolved");
}

#[test]
fn under_a_default_role_only_that_role_approves_anything() {
    let policy = "approval: { default_role: staff }\nguards: { max_total_tokens: 10, tool_denylist: [search] }\n";
    let mut gate = Gate::new(&format!("{NOT_MINE}{policy}"));
    let needs_staff = |gate: &mut Gate, tool, fields: Value| {
        assert_eq!(gate.call(tool, json!({}), fields)["role"], "staff", "{tool}");
        assert_eq!(gate.approve(), "error role_required");
        gate.reopen();
        assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "staff" }))), "allow approved");
    };
    for tool in ["lookup", "search", "refund"] {
        needs_staff(&mut gate, tool, json!({}));
    }
    needs_staff(&mut gate, "undescribed", json!({ "defer_risk": true }));
    gate.send(json!({ "event": "response", "usage": { "input": 10 } }));
    needs_staff(&mut gate, "lookup", json!({ "facts": { "mine": true } }));
}

#[test]
fn a_rules_own_role_answers_for_the_calls_risk_too() {
    let policy = "
approval: { default_role: staff }
ask: [{ match: tool(refund), approver: treasurer }]";
    let mut gate = Gate::new(policy);
    assert_eq!(gate.call("refund", json!({}), json!({}))["role"], "treasurer");
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "staff" }))), "error role_required");
    assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "treasurer" }))), "allow approved");
}

#[test]
fn a_rule_that_names_the_customer_lets_them_lift_nothing_else() {
    let confirm = "ask: [{ match: tool(refund), approver: customer }]";
    let staffed = |more: &str| format!("approval: {{ default_role: staff }}\n{more}");
    for source in [
        layered(&[("base", &staffed("")), ("?project", confirm)]),
        layered(&[("base", &staffed("ask: [tool(refund)]")), ("project", confirm)]),
        layered(&[("base", &staffed("guards: { tool_denylist: [refund] }")), ("project", confirm)]),
        layered(&[("base", &staffed("limits: [{ match: tool(refund), max: 0, then: ask }]")), ("project", confirm)]),
    ] {
        let mut gate = Gate::from(&source);
        gate.tool("refund", json!({}));
        assert_eq!(gate.follow("resolve", json!({ "approve": true, "role": "customer" }))["role"], "staff");
        assert_eq!(gist(&gate.follow("resolve", json!({ "approve": true, "role": "staff" }))), "allow approved");
    }

    let mut gate = Gate::new(&staffed(&format!("guards: {{ max_total_tokens: 10 }}\n{confirm}")));
    gate.send(json!({ "event": "response", "usage": { "input": 10 } }));
    gate.tool("refund", json!({}));
    let raised = json!({ "approve": true, "role": "customer", "budget": { "tokens": 1000 } });
    assert_eq!(gist(&gate.follow("resolve", raised)), "error role_required");
}

#[test]
fn a_later_layer_cannot_change_the_default_role_and_a_profile_that_extends_can() {
    let role = |source| Gate::from(&source).call("refund", json!({}), json!({}))["role"].clone();
    let base = ("base.yaml", "approval: { default_role: staff }");
    assert_eq!(role(layered(&[base, ("?project", "approval: { default_role: anyone }")])), "staff");
    assert_eq!(role(layered(&[("?project", "approval: { default_role: anyone }"), base])), "staff");
    let mut extending = layered(&[("own", "{ extends: base.yaml, approval: { default_role: null } }"), base]);
    extending.layers.pop();
    assert_eq!(role(extending), Value::Null);
}

#[test]
fn an_end_users_wording_shows_nothing_of_the_rule() {
    let mut gate = Gate::new("deny: [{ id: fraud-7, match: tool(refund), reason: Suspected of fraud. }]");
    let denial = gate.call("refund", json!({}), json!({}));
    assert_eq!(denial["user_message"], "The assistant cannot do this.");
    assert_eq!(gate.call("lookup", json!({}), json!({}))["user_message"], Value::Null);
}

fn holds(kind: &str, value: Value) -> bool {
    let mut gate =
        Gate::new(&format!("extends: full-auto\ndeny: [{{ match: tool(*), when: {{ '**': {{ holds: {kind} }} }} }}]"));
    let verdict =
        gate.call("mail", json!({ "to": ["a"], "parts": [{ "body": value }] }), json!({}))["decision"].clone();
    assert_ne!(verdict, "ask");
    verdict == "deny"
}

#[test]
fn a_card_number_is_found_however_it_is_written() {
    for text in [
        "4242424242424242",
        "my card is 4242-4242-4242-4242.",
        "4242 4242 4242 4242 12/29 123",
        "order 2041 4242 4242 4242 4242",
        "4242.4242.4242.4242",
        "4242\u{a0}4242\u{a0}4242\u{a0}4242",
        "4242 - 4242 - 4242 - 4242",
        "4242\n4242\n4242\n4242",
        "４２４２４２４２４２４２４２４２",
        "card#5555555555554444",
        "order A1.4242424242424242",
        "3782 822463 10005",
        "2223003122003222",
        "6011111111111117",
    ] {
        assert!(holds("card_number", json!(text)), "{text}");
    }
    assert!(holds("card_number", json!(4_242_424_242_424_242_u64)));
}

#[test]
fn other_numbers_are_no_cards() {
    for text in [
        "4242424242424241",
        "0000000000000000",
        "at 1700000000004",
        "94242424242424242424242",
        "0.4242424242424242",
        "42 42 42 42 42 42 42 42",
        "4242, 4242, 4242, 4242",
    ] {
        assert!(!holds("card_number", json!(text)), "{text}");
    }
}

#[test]
fn a_secret_is_a_key_in_a_known_format() {
    let tail = "a1B2c3D4e5F6g7H8i9J0";
    for start in ["sk-", "sk_live_", "ghp_", "xoxb-", "-----BEGIN PRIVATE KEY-----\n"] {
        assert!(holds("secret", json!(format!("use {start}{tail} for it"))), "{start}");
    }
    assert!(holds("[card_number, secret]", json!(format!("AKIA{}", tail.to_uppercase()))));
    for text in ["sk-learn-pipeline-notes", "risk-assessment-2027-final", "sk-123", tail] {
        assert!(!holds("secret", json!(text)), "{text}");
    }
}
