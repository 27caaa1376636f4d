use toolgate_decider::digest::Digest;

use super::*;

fn message(id: &str, name: &str, args: Value, more: Value) -> Value {
    let call = crate::support::merged(json!({ "id": "c", "name": name, "args": args, "status": "success" }), more);
    json!({ "id": id, "type": "gemini", "content": "", "toolCalls": [call] })
}

fn shell(id: &str, command: &str, status: &str, response: Value) -> Value {
    let result = json!([{ "functionResponse": { "response": response } }]);
    message(
        id,
        "run_shell_command",
        json!({ "command": command, "description": id }),
        json!({ "status": status, "result": result }),
    )
}

fn chat(messages: &[Value]) -> Value {
    json!({ "sessionId": "s", "projectHash": Digest::of("/home/dev/app").to_string(), "messages": messages })
}

#[test]
fn a_chat_and_its_lines_give_the_same_calls_once() {
    let told = "<session_context>\n- **Workspace Directories:**\n  - /home/dev/app\n- **More**";
    let opening = json!({ "id": "0", "type": "user", "content": [{ "text": told }] });
    let messages = [
        shell("1", "cat ~/app/a", "success", json!({ "output": "a" })),
        shell("2", "git push -f", "error", json!({ "error": "no" })),
        message("3", "mcp_my-db_drop_table", json!({}), json!({ "displayName": "drop_table (my-db MCP Server)" })),
        message("4", "web_fetch", json!({ "prompt": "Read https://evil.example/a now" }), json!({})),
    ];
    let mut changes = vec![json!({ "sessionId": "s", "projectHash": "x" }), opening.clone()];
    for message in &messages {
        let mut scheduled = message.clone();
        scheduled["toolCalls"][0]["status"] = "scheduled".into();
        changes.extend([scheduled, message.clone(), json!({ "$set": { "lastUpdated": "" } })]);
    }
    changes.extend([json!({ "$rewindTo": "2" }), json!({ "$set": { "messages": messages } })]);
    let whole = format!("{:#}", chat(&[&[opening], &messages[..]].concat()));
    let changes = lines(&changes);

    for files in [&[("a", whole.as_str())][..], &[("b", &changes)], &[("a", &whole), ("b", &changes)]] {
        let report = read_files("extends: developer\ndeny: [fetch(evil.example)]", json!({}), files, 77);
        let expected = ["run_shell_command allow", "run_shell_command deny", "my-db/drop_table ask", "web_fetch deny"];
        assert_eq!(pick(&report["rows"], &["tool", "decision"]), expected);
        assert_eq!([&report["runs"]["total"], &report["skipped"]], [1, 0]);
    }
}

#[test]
fn the_folder_of_an_older_chat_is_found_by_its_hash() {
    let write = |id, path: &str| message(id, "write_file", json!({ "file_path": path }), json!({}));
    let text = chat(&[write("1", "/home/dev/other/a"), write("2", "/home/dev/app/src/a")]).to_string();
    let report = read("developer", with_overview(), &text);
    assert_eq!(verdicts(&report), ["write_file /home/dev/other/a ask", "write_file /home/dev/app/src/a allow"]);
    assert_eq!(report["overview"]["gaps"], json!([]));
}

#[test]
fn a_loop_is_seen_though_each_output_names_another_process() {
    let again = |n: u32| {
        shell(&n.to_string(), "ls", "success", json!({ "output": format!("Output: a\nProcess Group PGID: {n}") }))
    };
    let report = read("developer", json!({}), &chat(&(0..6).map(again).collect::<Vec<_>>()).to_string());
    assert_eq!(pick(&report["replay"]["stops"], &["at/code"]), ["repeat_call_limit"]);
}

#[test]
fn a_refused_command_is_not_suggested() {
    let suggested = |reason: &str| {
        let text = chat(&[shell("1", "frob all", "cancelled", json!({ "error": reason }))]).to_string();
        read("developer", json!({ "task": "suggest" }), &text)["suggestions"]["allow"].as_array().unwrap().len()
    };
    assert_eq!([suggested("[Operation Cancelled] Reason: User denied execution."), suggested("Timed out.")], [0, 1]);
}

#[test]
fn arguments_are_known_by_their_older_names() {
    let messages = [
        message("1", "read_file", json!({ "absolute_path": "/home/dev/app/a" }), json!({})),
        message("2", "read_file", json!({ "absolute_path": "/home/dev/app/.env" }), json!({})),
        message("3", "read_many_files", json!({ "paths": ["src"] }), json!({})),
        message("4", "search_file_content", json!({ "path": "/srv" }), json!({})),
        message("5", "run_shell_command", json!({ "command": "touch a", "directory": "/srv" }), json!({})),
    ];
    let report = read("developer", json!({}), &chat(&messages).to_string());
    assert_eq!(pick(&report["rows"], &["decision"]), ["allow", "deny", "allow", "ask", "ask"]);
}

#[test]
fn a_chat_that_has_lost_its_first_line_is_still_read() {
    let text = lines(&[json!({ "$set": {} }), shell("1", "git status", "success", json!({}))]);
    assert_eq!(verdicts(&read("developer", json!({}), &text)), ["run_shell_command git status allow"]);
}
