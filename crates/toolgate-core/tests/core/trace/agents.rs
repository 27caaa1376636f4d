//! The logs that coding agents keep for themselves.

mod claude_code;
mod codex;
mod gemini;

use super::*;

/// Each row as its tool, its call and its verdict.
fn verdicts(report: &Value) -> Vec<String> {
    pick(&report["rows"], &["tool", "summary", "decision"])
}

fn with_overview() -> Value {
    json!({ "extras": { "overview": true, "details": true } })
}

#[test]
fn a_transcript_that_names_its_session_is_no_agents_log() {
    let item = json!({ "type": "function_call", "call_id": "1", "name": "search", "arguments": "{}" });
    let said = json!({ "role": "assistant", "tool_calls": [{ "id": "1", "function": { "name": "search" } }] });
    let text = lines(&[
        json!({ "sessionId": "a", "messages": [item] }),
        json!({ "sessionId": "b", "type": "chat", "messages": [said] }),
    ]);
    assert_eq!(pick(&read("full-auto", json!({}), &text)["rows"], &["tool"]), ["search", "search"]);
}
