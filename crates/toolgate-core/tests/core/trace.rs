//! Reading recorded runs, through the engine's requests as a host sends them.

mod agents;
mod audit;
mod calibrate;
mod coverage;
mod formats;
mod lenient;
mod overview;
mod replacements;
mod replay;
mod stall;
mod suggest;

use serde_json::{Value, json};
use toolgate_core::Engine;
use toolgate_core::protocol::PolicySource;

const SHELL: &str = "tools: { bash: { runs: command } }\n";

/// The report with its `rows`, or the error, when each file is fed in pieces of `piece` characters.
fn read_files(policy: &str, mut options: Value, files: &[(&str, &str)], piece: usize) -> Value {
    let mut engine = Engine::new(|| 0);
    let mut send = |request: Value| {
        let mut reply = Vec::new();
        engine.call(0, request.to_string().as_bytes(), &mut reply);
        serde_json::from_slice::<Value>(&reply).unwrap()
    };
    options["rows"] = true.into();
    let extras = options.as_object_mut().unwrap().remove("extras");
    let policy = PolicySource::from_text(policy);
    let reader = send(match extras {
        Some(extras) => json!({ "open_trace_with": { "policy": policy, "options": options, "extras": extras } }),
        None => json!({ "open_trace": { "policy": policy, "options": options } }),
    });
    if !reader.is_number() {
        return reader;
    }
    let mut rows = Vec::new();
    for (file, text) in files {
        let chars: Vec<char> = text.chars().collect();
        for text in chars.chunks(piece).map(String::from_iter).chain([String::new()]) {
            let feed = json!({ "reader": reader, "file": file, "end": text.is_empty(), "text": text });
            rows.extend(send(json!({ "feed": feed })).as_array().cloned().unwrap_or_default());
        }
    }
    let mut report = send(json!({ "finish": { "reader": reader } }));
    report["rows"] = rows.into();
    report
}

fn read(policy: &str, options: Value, text: &str) -> Value {
    read_files(policy, options, &[("t", text)], 1 << 16)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// These fields of each item, as one text apiece.
fn pick(list: &Value, fields: &[&str]) -> Vec<String> {
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let item = |item: &Value| {
        let present = fields.iter().filter_map(|field| item.pointer(&format!("/{field}")));
        present.map(shown).collect::<Vec<_>>().join(" ")
    };
    list.as_array().unwrap_or_else(|| panic!("{list}")).iter().map(item).collect()
}

fn start(id: &str, solved: Option<bool>) -> Value {
    json!({ "event": "start", "id": id, "workspace": "/ws", "labels": { "solved": solved } })
}

fn call(id: &str, command: &str) -> Value {
    json!({ "event": "call", "id": id, "tool": "bash", "args": { "command": command } })
}

/// A run in which each command is called and gives its own text as output.
fn run(id: &str, solved: Option<bool>, commands: &[&str]) -> String {
    let ran = |command: &&str| [call("c", command), json!({ "event": "result", "id": "c", "output": command })];
    lines(&[start(id, solved)].into_iter().chain(commands.iter().flat_map(ran)).collect::<Vec<_>>())
}
