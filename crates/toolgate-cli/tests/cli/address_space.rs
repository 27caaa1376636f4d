//! The command under `ulimit -v`, as a sandbox may set it, on the largest input that it takes.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::Command;

use serde_json::json;
use toolgate::protocol::MAX_EVENT_BYTES;

use crate::hook::{AGENTS, Agent};
use crate::{Folder, Ran};

const POLICY: &str = "extends: full-auto\ndeny: [tool(drop), tool(cat/drop)]";
const MAX_RECORD_BYTES: usize = 64 << 20;

fn feed_in_2_gib(folder: &Folder, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    fs::write(folder.path("input"), input).unwrap();
    let output = Command::new("/bin/sh")
        .args(["-c", "ulimit -v 2097152 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_toolgate")])
        .args(args)
        .current_dir(folder.path(""))
        .env_clear()
        .env("HOME", folder.path("home"))
        .stdin(File::open(folder.path("input")).unwrap())
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().expect(&stderr), stdout, stderr }
}

/// Text that leaves just room for the rest of its event.
fn nearly(bytes: usize) -> String {
    "a".repeat(bytes - (64 << 10))
}

#[test]
fn eval_answers_the_largest_event() {
    let folder = Folder::new().with("p.yaml", POLICY);
    let call = json!({ "event": "call", "id": "1", "tool": "drop", "args": { "text": nearly(MAX_EVENT_BYTES) } });
    let ran = feed_in_2_gib(&folder, &["eval", "p.yaml"], call.to_string());
    assert_eq!(ran.json()["code"], "deny_rule");
}

#[test]
fn each_hook_judges_the_largest_call_by_its_rules() {
    for name in AGENTS {
        let folder = Folder::new().with("work/toolgate.yaml", POLICY);
        let agent = Agent::new(&folder, name, &[]);
        let call = json!({ "tool_name": "drop", "tool_input": { "text": nearly(MAX_EVENT_BYTES) } });
        let ran = feed_in_2_gib(&folder, &agent.args, agent.message("PreToolUse", call));
        // A hook that fails denies too, but names no rule.
        assert!(ran.verdict() == "deny" && ran.stdout.contains("tool(drop)"), "{ran:?}");
    }
}

#[test]
fn a_hook_judges_a_call_that_fills_most_of_the_module() {
    let folder = Folder::new().with("work/toolgate.yaml", POLICY);
    let agent = Agent::new(&folder, "claude", &["--timeout", "10m"]);
    let numbers = vec![0; nearly(MAX_EVENT_BYTES).len() / "0,".len()];
    let call = json!({ "tool_name": "drop", "tool_input": { "numbers": numbers } });
    let ran = feed_in_2_gib(&folder, &agent.args, agent.message("PreToolUse", call));
    assert!(ran.verdict() == "deny" && ran.stdout.contains("tool(drop)"), "{ran:?}");
}

#[test]
fn a_hook_that_runs_out_of_memory_blocks_the_call() {
    let folder = Folder::new().with("work/toolgate.yaml", POLICY);
    let agent = Agent::new(&folder, "claude", &["--timeout", "10m"]);
    // Once parsed, each of these takes hundreds of bytes.
    let objects = format!("[{}0]", r#"{"a":0},"#.repeat(4 << 20));
    let message = agent.message("PreToolUse", json!({ "tool_name": "save", "tool_input": { "rows": "ROWS" } }));
    let ran = feed_in_2_gib(&folder, &agent.args, message.replace("\"ROWS\"", &objects));
    assert_eq!(ran.code, 2, "{ran:?}");
}

#[test]
fn the_proxy_judges_the_largest_call_by_its_rules() {
    let folder = Folder::new().with("p.yaml", POLICY);
    let params = json!({ "name": "drop", "arguments": { "text": nearly(MAX_EVENT_BYTES) } });
    let request = json!({ "id": 1, "method": "tools/call", "params": params });
    let ran = feed_in_2_gib(&folder, &["mcp", "p.yaml", "--", "cat"], request.to_string());
    assert!(ran.stdout.contains("denied by the rule"), "{ran:?}");
}

#[test]
fn a_replay_reads_the_largest_record() {
    let folder = Folder::new().with("p.yaml", POLICY);
    let call = json!({ "id": "1", "type": "function", "function": { "name": "drop", "arguments": "{}" } });
    let messages = json!([
        { "role": "user", "content": nearly(MAX_RECORD_BYTES) },
        { "role": "assistant", "tool_calls": [call] },
    ]);
    let ran = feed_in_2_gib(&folder, &["replay", "p.yaml", "-"], json!({ "messages": messages }).to_string());
    assert!(ran.code == 0 && ran.stdout.contains("deny_rule"), "{ran:?}");
}
