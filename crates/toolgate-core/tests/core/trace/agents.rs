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
