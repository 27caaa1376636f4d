//! Which calls cannot be judged without fresh facts.

use serde_json::json;

use crate::support::{Gate, layered};

fn reads_facts(policy: &str, tool: &str) -> bool {
    let call = json!({ "event": "call", "id": "1", "tool": tool, "args": { "amount": 1 } });
    Gate::from(&layered(&[("p", policy)])).session.reads_facts(&call.to_string().parse().unwrap()).unwrap()
}

#[test]
fn facts_are_read_wherever_the_policy_names_one_for_that_tool() {
    for policy in [
        "deny: [{ match: tool(pay), when: { $facts.paid: { exists: true } } }]",
        "allow: [{ match: tool(pay), when: { amount: { lte: $facts.left } } }]",
        "ask: [{ match: tool(pay), when: { amount: { not: { in: [0, $facts.price] } } } }]",
        "deny: [{ match: tool(*), unless: tool(other), when: { $facts.late: { eq: true } } }]",
        "limits: [{ match: tool(pay), sum: $facts.value, max: 5 }]",
        "limits: [{ match: tool(pay), when: { $facts.new: { eq: true } }, max: 5 }]",
        "tools: { pay: [{ when: { $facts.dry: { eq: true } }, risk: low }, { risk: high }] }",
        "tools: { pay: { reads: $facts.file? } }",
    ] {
        assert!(reads_facts(policy, "pay"), "{policy}");
        assert!(!reads_facts(policy, "other"), "{policy}");
    }
}

#[test]
fn arguments_and_variables_are_no_facts() {
    let policy = "tools: { pay: { reads: file? } }
deny: [{ match: tool(pay), when: { amount: { gt: $cap, not: { in: [0] }, exists: true } } }]
limits: [{ match: tool(pay), sum: amount, max: 5 }]";
    assert!(!reads_facts(policy, "pay"));
}
