//! What the core answers for hosts and their adapters, so that none has to work it out.

use serde_json::{Value, json};
use toolgate_core::Engine;

use crate::support::Gate;

fn request(request: &Value) -> Value {
    let mut answer = Vec::new();
    Engine::new(|| 0).call(0, request.to_string().as_bytes(), &mut answer);
    serde_json::from_slice(&answer).unwrap()
}

fn ask(query: &Value) -> Value {
    request(&json!({ "adapter": query }))
}

#[test]
fn a_policy_wants_its_files_one_by_one_and_then_none() {
    let disk = json!({ "a/p.yaml": "extends: [developer, b.yaml, gone.yaml]", "a/b.yaml": "deny: [tool(x)]" });
    let (mut source, mut tried) = (json!({ "layers": [{ "name": "a/p.yaml" }], "files": {} }), Vec::new());
    while let Value::String(name) = request(&json!({ "wanted_file": { "source": source, "tried": tried } })) {
        if let Some(text) = disk.get(&name) {
            source["files"][&name] = text.clone();
        }
        tried.push(name);
    }
    assert_eq!(tried, ["a/p.yaml", "a/developer", "a/b.yaml", "a/gone.yaml"]);
}

#[test]
fn a_text_that_came_from_no_file_wants_none_beside_it() {
    let source = json!({ "layers": [{ "name": "policy" }], "files": { "policy": "extends: developer" } });
    assert_eq!(request(&json!({ "wanted_file": { "source": source, "tried": [] } })), Value::Null);
}

#[test]
fn a_write_in_the_gates_own_folder_asks_under_any_policy_and_any_home() {
    let mut gate = Gate::new("extends: full-auto");
    for line in [
        "cp x ~/.local/share/toolgate/compiled/y",
        "echo > /home/other/.local/share/toolgate/bin/toolgate",
        "cd ~/.local/share && rm -r toolgate",
        "cp -r x/toolgate ~/.local/share/",
        "tar xf x -C ~/.local/share",
        "cp x ~/.local/share/toolg*/compiled/y",
        "patcher ~/.local/share/toolgate/compiled/y",
    ] {
        assert_eq!(gate.bash(line), "ask protected", "{line}");
    }
    for line in [
        "cat ~/.local/share/toolgate/bin/toolgate",
        "touch ~/.local/share/toolgates",
        "mkdir -p ~/.local/share",
        "echo > $OUT",
    ] {
        assert_eq!(gate.bash(line), "allow auto_approve", "{line}");
    }
}

#[test]
fn a_tool_is_withheld_if_a_pattern_meets_any_of_its_names() {
    let is_withheld = |server: Value, names: Value| {
        ask(&json!({ "withheld": { "patterns": ["drop_*", "my-db/wipe"], "server": server, "names": names } }))
    };
    assert_eq!(is_withheld(Value::Null, json!(["drop_table"])), true);
    assert_eq!(is_withheld("my_db".into(), json!(["wipe"])), true);
    assert_eq!(is_withheld(Value::Null, json!(["wipe", "my-db/wipe"])), true);
    assert_eq!(is_withheld("other".into(), json!(["wipe"])), false);
}

#[test]
fn a_slip_is_a_misspelling_and_a_sibling_is_not() {
    let meant =
        |name: &str| ask(&json!({ "misspelt": { "name": name, "tools": ["refund", "set_user", "search", "ls"] } }));
    for name in ["refnud", "Refund", "shop/refund", "refunds", "refun", "refand", "re-fund"] {
        assert_eq!(meant(name), "refund", "{name}");
    }
    for name in ["get_user", "search2", "ln", "defund", "refunded", ""] {
        assert_eq!(meant(name), Value::Null, "{name}");
    }
}

#[test]
fn a_reply_is_priced_as_the_model_that_was_asked_unless_another_answered() {
    let priced = |asked: Option<&str>, answered: Option<&str>| {
        ask(&json!({ "priced": { "asked": asked, "answered": answered } }))
    };
    for (asked, answered) in [
        ("gpt-5", "gpt-5-2025-08-07"),
        ("claude-sonnet-latest", "claude-sonnet-20250219"),
        ("us.anthropic.claude-x-20250219-v1:0", "claude-x@20250219"),
        ("gemini-flash", "models/gemini-flash-001"),
    ] {
        assert_eq!(priced(Some(asked), Some(answered)), asked);
    }
    assert_eq!(priced(Some("gpt-5"), Some("gpt-5-mini-2025-08-07")), "gpt-5-mini-2025-08-07");
    assert_eq!(
        [priced(None, Some("é")), priced(Some("é"), Some("éé-é")), priced(None, None)],
        [json!("é"), json!("é"), Value::Null]
    );
}

#[test]
fn a_handoff_is_approved_only_if_nothing_singles_it_out() {
    let approves = |fields: Value| {
        let decision = crate::support::merged(json!({ "decision": "ask", "code": "allowlist", "reason": "" }), fields);
        ask(&json!({ "handoff": { "ask": decision } }))["approve"] == true
    };
    assert!(approves(json!({ "also": [{ "code": "call_limit", "reason": "" }] })));
    assert!(approves(json!({ "code": "risk_threshold", "risk": "low" })));
    assert!(!approves(json!({ "code": "risk_threshold", "risk": "high" })));
    assert!(!approves(json!({ "also": [{ "code": "ask_rule", "reason": "" }] })));
    assert!(!approves(json!({ "role": "manager" })));
}

#[test]
fn a_history_hears_once_of_each_call_that_it_queued() {
    let outcome = |request: &str, id: &str, state: &str| json!({ "request": request, "agent": "root", "id": id, "tool": "t", "state": state, "at": 0, "edited": false, "message": "So." });
    let outcomes = [outcome("a", "1", "replaced"), outcome("b", "1", "done"), outcome("c", "2", "done")];
    let untold =
        |marks: &[&str]| ask(&json!({ "untold": { "marks": marks, "outcomes": outcomes, "outputs": { "b": "7" } } }));
    let news = untold(&["(queued as a)"]);
    assert_eq!(
        Vec::from_iter(news.as_str().unwrap().lines().skip(1)),
        ["(a: replaced) So.", "(b: done) So. The tool's output, as JSON: 7"]
    );
    assert_eq!(untold(&["(queued as a)", "(a: replaced)", "(b: done)"]), Value::Null);
}
