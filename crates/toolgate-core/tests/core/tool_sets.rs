//! The shipped descriptions of agents' and servers' tools.

use std::rc::Rc;

use serde_json::{Value, json};
use toolgate_core::protocol::PolicySource;
use toolgate_core::{Policy, Session};

const RULES: &str = "deny: [read(.env), write(vendor/**), fetch(bad.example)]";

/// Each case is `[tool, arguments, code]`, and then the call's facts if it has any.
#[track_caller]
fn check(set: &str, server: Option<&str>, cases: &Value) {
    let policy = Policy::load(&PolicySource::from_text(format!("use: {set}\n{RULES}"))).unwrap();
    let mut session = Session::new(Rc::new(policy));
    session.handle_json(r#"{"event": "start", "workspace": "/work"}"#).unwrap();
    for (id, case) in cases.as_array().unwrap().iter().enumerate() {
        let call = json!({
            "event": "call", "id": id.to_string(), "server": server,
            "tool": case[0], "args": case[1], "facts": case.get(3).unwrap_or(&json!({})),
        });
        let answer = json!(session.handle_json(&call.to_string()).unwrap());
        assert_eq!(answer["code"], case[2], "{case}: {answer}");
    }
}

#[test]
fn claude_code() {
    let cases = json!([
        ["Read", { "file_path": "/work/a.rs" }, "below_threshold"],
        ["Read", { "file_path": "/work/.env" }, "deny_rule"],
        ["Edit", { "file_path": "/work/vendor/a.rs" }, "deny_rule"],
        ["Grep", { "pattern": "x", "glob": "*.rs" }, "below_threshold"],
        ["Grep", { "pattern": "x", "glob": ".env" }, "deny_rule"],
        ["Grep", { "pattern": "x", "glob": "*.{ts,tsx} !.env" }, "below_threshold"],
        ["Glob", { "pattern": "**/*.rs" }, "below_threshold"],
        ["Glob", { "pattern": "/etc/*" }, "risk_threshold"],
        ["WebFetch", { "url": "https://bad.example/a" }, "deny_rule"],
        ["Monitor", { "ws": { "url": "wss://bad.example" } }, "deny_rule"],
        ["TodoWrite", { "todos": [] }, "below_threshold"],
        ["Bash", {}, "invalid_arguments"],
        ["Bash", { "command": "ls", "dangerouslyDisableSandbox": false }, "below_threshold"],
        ["Bash", { "command": "ls", "dangerouslyDisableSandbox": true }, "risk_threshold"],
        ["Bash", { "command": "cat .env", "dangerouslyDisableSandbox": true }, "deny_rule"],
        ["Artifact", { "file_path": "a.html" }, "risk_threshold"],
        ["Artifact", { "file_path": ".env" }, "deny_rule"],
        ["Artifact", { "action": "upload_asset", "file_paths": ["a.png", ".env"] }, "deny_rule"],
        ["Artifact", { "action": "read_asset", "out_dir": "vendor/assets" }, "deny_rule"],
        ["Projects", { "method": "project_write", "path": ".env", "content": "" }, "risk_threshold"],
        ["Projects", { "method": "project_write", "path": "a", "local_path": ".env" }, "deny_rule"],
        ["Workflow", { "script": "" }, "risk_threshold"],
        ["Workflow", { "scriptPath": ".env" }, "deny_rule"],
        ["ExitWorktree", { "action": "remove", "discard_changes": true }, "requires_approval"],
        ["Agent", { "isolation": "worktree" }, "below_threshold"],
        ["Agent", { "isolation": "remote" }, "risk_threshold"],
        ["ReadMcpResourceTool", { "server": "a", "uri": "file:///work/.env" }, "deny_rule"],
        ["ReadMcpResourceTool", { "server": "a", "uri": "note://a/.env" }, "risk_threshold"],
    ]);
    check("claude-code", None, &cases);
}

#[test]
fn codex() {
    let patch = |body| format!("*** Begin Patch\n*** Update File: a.rs\n{body}\n*** End Patch");
    let cases = json!([
        ["apply_patch", { "command": patch("@@\n+x") }, "risk_threshold"],
        ["apply_patch", { "command": patch("*** Move to: vendor/a.rs") }, "deny_rule"],
        ["apply_patch", { "input": patch("*** Delete File: vendor/b.rs") }, "deny_rule"],
        ["view_image", { "path": "a.png" }, "below_threshold"],
        ["read_mcp_resource", { "server": "a", "uri": "file:///work/.env" }, "deny_rule"],
        ["write_stdin", { "chars": "" }, "below_threshold"],
        ["write_stdin", { "chars": "ls\n" }, "risk_threshold"],
    ]);
    check("codex", None, &cases);
}

#[test]
fn gemini_cli() {
    let prompt = json!({ "prompt": "https://good.example/ and https://bad.example/" });
    let cases = json!([
        ["read_many_files", { "include": ["a.rs", ".env"] }, "deny_rule"],
        ["replace", { "file_path": "vendor/a.rs" }, "deny_rule"],
        ["replace", { "file_path": "a.rs" }, "deny_rule", { "paths": ["/work/vendor/a.rs"] }],
        ["read_mcp_resource", { "uri": "file:///work/.env" }, "deny_rule"],
        ["list_directory", {}, "below_threshold"],
        ["web_fetch", prompt, "deny_rule", { "urls": ["https://good.example/", "https://bad.example/"] }],
        ["web_fetch", prompt, "risk_threshold"],
        ["web_fetch", { "url": "https://bad.example/" }, "deny_rule"],
    ]);
    check("gemini-cli", None, &cases);
}

#[test]
fn mcp_filesystem() {
    let cases = json!([
        ["read_text_file", { "path": "/work/a" }, "below_threshold"],
        ["read_multiple_files", { "paths": ["/work/a", "/work/.env"] }, "deny_rule"],
        ["move_file", { "source": "/work/.env", "destination": "/work/a" }, "deny_rule"],
        ["move_file", { "source": "/work/vendor", "destination": "/work/a" }, "deny_rule"],
        ["edit_file", { "path": "/work/.env", "dryRun": true }, "deny_rule"],
    ]);
    check("mcp-filesystem", Some("filesystem"), &cases);
    let namesake = json!([["read_text_file", { "path": "/work/a" }, "risk_threshold"]]);
    check("mcp-filesystem", Some("other"), &namesake);
}
