//! `check`, `test` and `explain`, and the policies that the project ships.

use serde_json::{Value, json};
use toolgate_core::protocol::PolicySource;
use toolgate_core::{Engine, check};

use crate::support::{Gate, layered, with_tools};

fn warnings(source: &PolicySource) -> Vec<String> {
    check(source)
        .unwrap()
        .iter()
        .map(|it| format!("{}:{} {}", it.location.line, it.location.column, it.message))
        .collect()
}

fn run_tests(text: &str) -> Vec<Value> {
    let mut engine = Engine::new(|| 0);
    let mut request = |request: Value| json!(engine.request(request.to_string().as_bytes()).unwrap());
    let policy = request(json!({ "load": PolicySource::from_text(text) }))["policy"].clone();
    request(json!({ "test": { "policy": policy } })).as_array().unwrap().clone()
}

#[test]
fn check_warns_of_what_cannot_take_effect() {
    for (policy, warning) in [
        (
            "allow: [run(git push origin *)]\ndeny: [run(git push)]",
            "1:9 `run(git push origin *)` can never take effect: it is shadowed by the deny rule `run(git push)`",
        ),
        ("allow: [write(src/gen/**)]\nask: [write(src)]", "shadowed by the ask rule `write(src)`"),
        ("ask: [tool(crm/get)]\ndeny: [tool(crm/*)]", "shadowed"),
        ("allow: [fetch(*.a.b.example)]\ndeny: [fetch(*.b.example)]", "shadowed"),
        (
            "allow: [write(src/**)]\nguards: { require_approval_for_writes: true }",
            "`require_approval_for_writes` asks anyway",
        ),
        ("allow: [tool(refund)]\nguards: { tool_allowlist: [lookup] }", "`tool_allowlist` asks anyway"),
        ("guards: { tool_denylist: [bash] }", "asks rather than blocks"),
        ("ask: [{ match: tool(refund), after: untrusted }]", "1:37 the mark `untrusted` is never set"),
        ("allow: [run(bash *)]", "admits anything"),
        ("allow: [tool(bash)]", "admits anything"),
        ("deny: ['run(git push:*)']", "a word with a colon"),
        ("deny: [{ match: tool(bash), unless: [run(ls)] }]", "can never excuse"),
        ("approval: { auto_approve: true, tool_overrides: { refund: false } }", "`auto_approve` comes first"),
        ("workspaces: [$HOME/lib]", "variables are not expanded"),
    ] {
        let found = warnings(&PolicySource::from_text(with_tools(policy)));
        assert!(found.len() == 1 && found[0].contains(warning), "{policy}: {found:?}");
    }
    assert!(warnings(&PolicySource::from_text("deny: [run(rm)]"))[0].contains("no tool is described"));
    assert!(warnings(&PolicySource::from_text("use: secrets"))[0].starts_with("1:6 the rules that `use` brings in"));
    assert!(warnings(&layered(&[("?project", "allow: [tool(a)]")]))[0].contains("not trusted"));
}

#[test]
fn check_warns_of_a_file_that_a_failed_save_has_emptied() {
    for text in ["", " \r\n", "\u{feff}", "# Our rules\n\n  # more", "---\n"] {
        let found = warnings(&layered(&[("user", "extends: auto"), ("project", text)]));
        assert_eq!(found, ["1:1 the file is empty or all comments, so it holds no rules"], "{text:?}");
    }
    assert_eq!(warnings(&PolicySource::from_text("{}")), [""; 0]);
}

#[test]
fn check_is_quiet_about_rules_that_can() {
    for policy in [
        "allow: [run(git *)]\ndeny: [run(git push)]",
        "allow: [run(git push *)]\ndeny: [run(git push --force)]",
        "allow: [write(src/**)]\ndeny: [write(src/gen/**), write(*.lock)]",
        "allow: [read(.env.example)]\ndeny: [{ match: read(.env*), unless: [read(.env.example)] }]",
        "ask: [read(.env)]\ndeny: [read(./.env)]",
        "ask: [tool(get)]\ndeny: [tool(crm/get)]",
        "allow: [fetch(*.example)]\ndeny: [fetch(a.example), 'fetch(http://*)']",
    ] {
        assert_eq!(warnings(&PolicySource::from_text(with_tools(policy))), [""; 0], "{policy}");
    }
}

#[test]
fn a_failed_test_says_where_and_why() {
    let reports = run_tests(
        "deny: [tool(a)]\ntests:\n  - { tool: a, expect: deny }\n  - { tool: a, expect: allow }\n  - { tool: a, expect: deny, code: refused }\n  - steps:\n    - { send: { event: result, id: x } }\n    - { send: { event: turn }, expect: allow }",
    );
    let outcome =
        |report: &Value| format!("{} {:.36}", report["location"]["line"], report["failure"].as_str().unwrap_or("ok"));
    let expected = [
        "3 ok",
        "4 expected decision allow, got deny (U",
        "5 expected code refused, got deny_rule",
        "7 the event is refused: No call `x` is",
    ];
    assert_eq!(reports.iter().map(outcome).collect::<Vec<_>>(), expected);
}

#[test]
fn explain_shows_effects_stages_and_the_rules_line_and_changes_nothing() {
    let gate = Gate::new("extends: cautious\ndeny:\n  - run(git push)");
    let before = gate.session.snapshot();
    let call = json!({ "event": "call", "id": "1", "tool": "bash", "args": { "command": "git push > log" } });
    let explanation = gate.session.explain(call.to_string().parse().unwrap()).unwrap();
    let kinds: Vec<_> = explanation.effects.iter().map(|it| it.kind.to_string()).collect();
    assert!(kinds.starts_with(&["tool".into(), "run".into()]) && kinds.contains(&"write".into()));
    let verdicts: Vec<_> = explanation.stages.iter().map(|it| it.decision.to_string()).collect();
    assert_eq!(verdicts.join(" "), "allow allow allow deny allow allow allow ask");
    assert_eq!(json!(explanation.location), json!({ "file": "policy", "line": 3, "column": 5, "length": 13 }));
    assert_eq!(gate.session.snapshot(), before);
}

#[test]
fn the_example_policies_pass_their_tests_with_no_warning() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../policies")).unwrap();
    let texts: Vec<_> = folder.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(texts.len() >= 4);
    for text in texts {
        let reports = run_tests(&text);
        assert!(reports.len() >= 3 && reports.iter().all(|it| it["failure"].is_null()), "{:#}", json!(reports));
        assert_eq!(warnings(&PolicySource::from_text(text)), [""; 0]);
    }
}
