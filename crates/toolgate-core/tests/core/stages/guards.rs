use toolgate_core::Engine;
use toolgate_core::protocol::PolicySource;

use super::*;

#[test]
fn each_guard_asks_for_its_own_kind_alone() {
    for (guard, passed, held, code) in [
        ("tool_denylist: [refund]", "lookup", "refund", "denylist"),
        ("tool_allowlist: [lookup, web]", "lookup", "refund", "allowlist"),
        ("require_approval_for_writes: true", "read", "write", "write_approval"),
        ("require_approval_for_apply: true", "refund", "__apply__", "apply_approval"),
    ] {
        let (mut guarded, args) = (gate(&format!("guards: {{ {guard} }}")), json!({ "path": "a" }));
        assert_eq!(guarded.tool(passed, args.clone()), ALLOWED, "{guard}");
        assert_eq!(guarded.tool(held, args.clone()), format!("ask {code}"));
        assert_eq!(gate("").tool(held, args), ALLOWED, "{guard}");
    }
}

#[test]
fn a_call_is_counted_once_and_the_count_ends_with_the_step() {
    let mut gate = gate("guards: { max_tool_calls_per_step: 2, max_total_cost: 0.1 }");
    lookup(&mut gate, 1);
    let search = json!({ "event": "call", "id": "s", "tool": "search" });
    assert_eq!([gate.gist(search.clone()), gate.gist(search)], [ALLOWED; 2]);
    assert_eq!(limit(&lookup(&mut gate, 3)), "ask call_limit 3 of 2");
    gate.send(json!({ "event": "step" }));
    assert_eq!(limit(&lookup(&mut gate, 4)), "ask cost_limit 0.1 of 0.1");
}

#[test]
fn a_budget_warns_from_four_fifths_and_asks_once_spent() {
    for (guard, field, code) in
        [("max_total_cost", "/cost", "cost_limit"), ("max_total_tokens", "/usage/input_tokens", "token_limit")]
    {
        let mut gate = gate(&format!("guards: {{ {guard}: 100 }}"));
        for (n, (spent, verdict, warns)) in
            [(79, ALLOWED, false), (1, ALLOWED, true), (19, ALLOWED, true), (1, &format!("ask {code}"), false)]
                .into_iter()
                .enumerate()
        {
            let mut response = json!({ "event": "response", "cost": 0, "usage": { "input_tokens": 0 } });
            *response.pointer_mut(field).unwrap() = spent.into();
            gate.send(response);
            let answer = lookup(&mut gate, n);
            assert_eq!((gist(&answer).as_str(), answer["warning"].is_string()), (verdict, warns), "{guard} {n}");
        }
    }
    assert_eq!(
        limit(&gate("guards: { max_total_cost: 0.09 }").call("search", json!({}), json!({}))),
        "ask cost_limit 0.1 of 0.09"
    );
}

#[test]
fn the_guards_answer_alone_as_they_do_in_a_session() {
    let mut engine = Engine::new(|| 0);
    let mut request =
        |body: Value| engine.request(body.to_string().as_bytes()).map_or_else(|it| json!(it), |it| json!(it));
    let text = "guards: { max_tool_calls_per_step: 2, max_total_cost: 1, tool_allowlist: [a, b, a] }";
    let loaded = request(json!({ "load": PolicySource::from_text(text) }));
    assert_eq!(loaded["profile"]["guards"]["tool_allowlist"], json!(["a", "b"]));
    for (query, field, expected) in [
        (json!({ "tool": "a", "calls_so_far": 1, "cost_so_far": 0.99 }), "allowed", json!(true)),
        (json!({ "tool": "a", "calls_so_far": 2 }), "allowed", json!(false)),
        (json!({ "tool": "a", "cost_so_far": 1 }), "allowed", json!(false)),
        (json!({ "tool": "a", "cost_so_far": -1 }), "code", json!("bad_argument")),
        (json!({ "tool": "" }), "code", json!("validation")),
    ] {
        assert_eq!(request(json!({ "guard": { "policy": loaded["policy"], "query": query } }))[field], expected);
    }
}

#[test]
fn a_guard_that_is_asked_alone_knows_which_tools_write() {
    let mut engine = Engine::new(|| 0);
    let mut request = |body: Value| json!(engine.request(body.to_string().as_bytes()).unwrap());
    let text = "guards: { require_approval_for_writes: true }
tools:
  crm/*: { is_write: true }
  crm/get: { is_write: false }
  save: { writes: path }
  patch: { patches: text }
  editor: [{ when: { command: { eq: view } }, reads: path }, { writes: path }]";
    let policy = request(json!({ "load": PolicySource::from_text(text) }))["policy"].take();
    for (tool, allowed) in
        [("crm/update", false), ("save", false), ("patch", false), ("crm/get", true), ("editor", true)]
    {
        let answer = request(json!({ "guard": { "policy": policy, "query": { "tool": tool } } }));
        assert_eq!(answer["allowed"], allowed, "{tool}");
    }
}

#[test]
fn approving_another_limit_buys_no_turn_past_the_budget() {
    for other in [
        "guards: { max_total_cost: 1, max_tool_calls_per_step: 1 }",
        "guards: { max_total_cost: 1 }\nlimits: [{ match: tool(lookup), max: 1, then: ask }]",
    ] {
        let mut gate = gate(other);
        lookup(&mut gate, 1);
        lookup(&mut gate, 2);
        assert_eq!(gate.approve(), "allow approved");
        gate.send(json!({ "event": "response", "cost": 1 }));
        let stop = gate.send(json!({ "event": "turn" }));
        assert_eq!(stop["reason"], "Cost limit reached: 1 of 1 is spent. Report what is done so far.");
    }
}
