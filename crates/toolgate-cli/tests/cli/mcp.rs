//! The proxy's edges, before a server that echoes. `tests/agents` puts it between real ones.
#![cfg(unix)]

use serde_json::json;

use crate::Folder;

#[test]
fn a_line_that_is_not_about_tools_passes_byte_for_byte() {
    let line = "{\"z\": 1.50, \"jsonrpc\":\"2.0\", \"method\":\"x/new\", \"id\": 12345678901234567890123}\n";
    assert_eq!(Folder::new().feed(&["mcp", "manual", "--", "cat"], line).stdout, line);
}

#[test]
fn no_spelling_of_a_call_gets_past() {
    let folder = Folder::new().with("p.yaml", "extends: full-auto\ndeny: [tool(drop)]");
    let lines = [
        r#"{"id":1,"method":"tools\/call","params":{"name":"drop"}}"#,
        r#"[{"id":2,"method":"tools/call","params":{"name":"drop"}}]"#,
        r#"{"id":3,"method":"tools/call","params":{"name":"drop","name":"list"}}"#,
        r#"{"id":4,"method":"tools/call","params":{"name":["drop"]}}"#,
        r#"{"method":"tools/call","params":{"name":"drop"}}"#,
        r#"{"method":"ping"} {"id":5,"method":"tools/call","params":{"name":"drop"}}"#,
    ];
    let replies = folder.feed(&["mcp", "p.yaml", "--", "cat"], lines.join("\n")).json_lines();
    let seen = replies.iter().map(|it| [&it["id"], &it["result"]["isError"], &it["error"]["code"]]);
    let wanted = json!([[1, true, null], [2, true, null], [3, null, -32700], [4, null, -32602], [null, null, -32700]]);
    assert_eq!(json!(Vec::from_iter(seen)), wanted);
}

#[test]
fn what_cannot_be_enforced_is_said_at_the_start() {
    let folder = Folder::new().with("p.yaml", "guards: { max_total_tokens: 9 }");
    let ran = folder.run(&["mcp", "p.yaml", "--", "env", "A=1", "cat"]);
    assert!(ran.stderr.contains("`max_total_tokens` is not enforced") && ran.stderr.contains("`cat/TOOL`"), "{ran:?}");
    assert_eq!((ran.code, &*ran.stdout), (0, ""));
}

#[test]
fn a_bad_policy_starts_no_server_and_a_failed_server_is_reported() {
    let folder = Folder::new().with("p.yaml", "alow: []");
    assert_eq!(folder.run(&["mcp", "p.yaml", "--", "touch", "started"]).code, 2);
    assert!(!folder.path("started").exists());
    assert!(folder.run(&["mcp", "manual", "--", "./absent"]).stderr.contains("cannot be started"));

    let (input, _open) = std::io::pipe().unwrap();
    let ended = folder.command(&["mcp", "manual", "--", "sh", "-c", "exit 3"]).stdin(input).output().unwrap();
    assert!(ended.status.code() == Some(2) && String::from_utf8_lossy(&ended.stderr).contains("status: 3"));
}
