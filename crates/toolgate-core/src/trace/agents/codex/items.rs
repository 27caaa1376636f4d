//! What Codex's items mean, in each of the shapes that its releases have written.

use serde_json::Value;
use toolgate_protocol::Call;
use toolgate_protocol::json::Object;

use crate::trace::agents::with_server;
use crate::trace::messages::{opening_words, text};

/// Codex speaks as the user too: in tags, and to hand over a project's instructions.
pub fn is_by_a_person(message: &Value) -> bool {
    let words = opening_words(message);
    words.starts_with("<image") || !(words.starts_with('<') || words.starts_with("# AGENTS.md"))
}

/// The folder in what Codex tells the model of its surroundings, or else nothing.
pub fn told_folder(words: &str) -> &str {
    let folder = words.split_once("<cwd>").and_then(|(_, rest)| rest.split_once("</cwd>"));
    folder.map_or("", |(folder, _)| folder)
}

pub fn is_shell(tool: &str) -> bool {
    matches!(tool, "exec_command" | "shell" | "shell_command" | "local_shell")
}

/// A hook sees a namespace joined to the name.
pub fn full_name(namespace: &str, name: &str) -> String {
    let joint = if namespace.starts_with("mcp__") && !namespace.ends_with("__") { "__" } else { "" };
    format!("{namespace}{joint}{name}")
}

/// A command is a line, or a shell's arguments that end in one.
pub fn command_line(command: &Value) -> &str {
    command.as_array().and_then(|words| words.last()).unwrap_or(command).as_str().unwrap_or_default()
}

/// A hook knows every shell as `Bash`, and finds a command line or a patch in `command`.
pub fn as_hooks_see(mut call: Call) -> Call {
    if !is_shell(&call.tool) && call.tool != "apply_patch" {
        return with_server(call);
    }
    let mut take = |spellings: &[&str]| spellings.iter().find_map(|key| call.args.remove(*key));
    let command = take(&["cmd", "command", "input"]).unwrap_or_default();
    let workdir = take(&["workdir", "working_directory"]).unwrap_or_default();
    let (tool, command) = match patch_in(&command) {
        Some(patch) => ("apply_patch", patch.into()),
        None if call.tool == "apply_patch" => ("apply_patch", command),
        None => ("Bash", command),
    };
    let mut args = Object::from_iter([("command".into(), command), ("workdir".into(), workdir)]);
    args.retain(|_, value| !value.is_null());
    Call { tool: tool.into(), args, ..call }
}

/// Before it had a tool for patches, Codex took them from a shell's arguments, as they are or in a here-document.
fn patch_in(command: &Value) -> Option<&str> {
    let last = command_line(command);
    if command.as_array()?.first()? == "apply_patch" {
        return Some(last);
    }
    let (opening, rest) = last.trim().split_once('\n')?;
    let (patch, closing) = rest.rsplit_once('\n')?;
    let delimiter = opening.strip_prefix("apply_patch <<")?.trim().trim_matches(['\'', '"']);
    (delimiter == closing && !patch.lines().any(|line| line == delimiter)).then_some(patch)
}

/// An output is text or a list of blocks. The oldest releases wrap it in JSON, beside the time that it took.
pub fn words_of(output: &Value) -> String {
    match output {
        Value::Array(blocks) => Vec::from_iter(blocks.iter().map(|block| text(block, &["text"]))).join("\n"),
        Value::String(words) if words.starts_with(r#"{"output":"#) => {
            words.rsplit_once(r#","metadata":"#).map_or(words.as_str(), |(output, _)| output).into()
        }
        Value::String(words) => words.clone(),
        other => other.to_string(),
    }
}
