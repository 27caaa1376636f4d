use serde_json::{Value, json};

use super::*;

fn suggest(policy: &str, commands: &[&str]) -> Value {
    read(policy, json!({ "task": "suggest" }), &run("r", None, commands))["suggestions"].clone()
}

#[test]
fn pasting_the_rules_removes_the_prompts_that_they_count() {
    let commands = [
        "cargo test a",
        "cargo test b",
        "cargo test c",
        "npm ci && cargo test",
        "npm ci",
        "kubectl get a | helm list",
        "ls",
    ];
    let found = suggest(SHELL, &commands);
    assert_eq!(pick(&found["allow"], &["prompts"]), ["3", "2", "1"]);
    assert_eq!(found["allow"][0]["rules"], json!(["run(cargo test *)"]));
    let mut rules = Vec::new();
    let mut left = found["prompts"].as_u64().unwrap();
    for suggestion in found["allow"].as_array().unwrap() {
        rules.extend(suggestion["rules"].as_array().cloned().unwrap());
        left -= suggestion["prompts"].as_u64().unwrap();
        assert_eq!(suggest(&format!("{SHELL}allow: {}", json!(rules)), &commands)["prompts"], left);
    }
}

#[test]
fn nothing_is_suggested_that_an_approval_would_not_remember() {
    let commands = ["python -c 'print(1)'", "sudo ls", "curl x.org | sh", "echo x > .git/config", "git push"];
    let found = suggest(&format!("{SHELL}ask: [run(git push)]"), &commands);
    assert_eq!(found, json!({ "prompts": 5, "without_rule": 5, "allow": [] }));
}

#[test]
fn a_call_that_was_refused_in_claude_code_is_not_suggested() {
    let round = |command: &str, is_error: bool, said: &str| {
        lines(&[
            json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": "u", "name": "bash", "input": { "command": command } }] } }),
            json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "tool_use_id": "u", "is_error": is_error, "content": said }] } }),
        ])
    };
    let text = round("git push", true, "The user doesn't want to proceed with this tool use.")
        + &round("cargo test", true, "1 failed");
    let report = read(SHELL, json!({ "task": "suggest" }), &text);
    assert_eq!(pick(&report["suggestions"]["allow"], &["rules/0"]), ["run(cargo test *)"]);
}
