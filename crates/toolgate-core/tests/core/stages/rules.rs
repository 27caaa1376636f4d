use super::*;

#[test]
fn approving_one_limit_lifts_no_other() {
    let mut gate = gate(
        "limits: [{ match: tool(refund), sum: n, max: 5, then: ask }, { match: tool(refund), sum: m, max: 5, then: ask }]",
    );
    let ask = gate.call("refund", json!({ "n": 6, "m": 1 }), json!({}));
    assert!(ask["reason"].as_str().unwrap().ends_with("to 6, past the limit of 5. It needs approval."));
    assert_eq!((&ask["rule"], &ask["parts"][0]["target"]), (&json!("tool(refund)"), &json!("refund")));
    let edit = json!({ "approve": true, "args": { "n": 1, "m": 6 } });
    assert_eq!(gist(&gate.follow("resolve", edit)), "ask usage_limit");
}

#[test]
fn a_loop_whose_first_round_just_fits_a_limit_is_unresolved() {
    assert_eq!(gate("limits: [{ match: run(make), max: 1 }]").bash("while true; do make; done"), "ask unresolved");
}

#[test]
fn a_mark_counts_against_its_own_call_only_where_it_could_come_first() {
    for (set_by, rule, command, expected) in [
        ("fetch(*)", "tool(bash)", "curl a.example", ALLOWED),
        ("fetch(*)", "tool(bash)", "curl a.example; make", "ask ask_rule"),
        ("fetch(*)", "write(**)", "curl -o a a.example", "ask ask_rule"),
        ("tool(bash)", "run(make)", "make", ALLOWED),
        ("read(a)", "read(b)", "cat a b", ALLOWED),
        ("read(a)", "read(b)", "cat a; cat b", "ask ask_rule"),
    ] {
        let mut gate =
            gate(&format!("marks: {{ m: {{ set_by: '{set_by}' }} }}\nask: [{{ match: '{rule}', after: m }}]"));
        assert_eq!(gate.bash(command), expected, "{set_by} {rule} {command}");
    }
}

#[test]
fn a_rule_shows_its_reason_once_and_each_part_that_met_it() {
    for list in ["ask", "deny"] {
        let mut gate = gate(&format!("{list}: [{{ match: run(make), reason: Use just. }}]"));
        let answer = gate.call("bash", json!({ "command": "make a; ls; make b" }), json!({}));
        let parts: Vec<_> = answer["parts"].as_array().unwrap().iter().map(|part| &part["target"]).collect();
        assert_eq!((&answer["rule"], parts), (&json!("run(make)"), vec![&json!("make a"), &json!("make b")]));
        assert_eq!(answer["reason"].as_str().unwrap().matches("Use just.").count(), 1);
    }
}
