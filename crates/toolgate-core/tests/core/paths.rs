//! The ways to a file that a rule has to see: other readings, links, globs, checkouts and patches.

mod checkouts;
mod globs;
mod links;
mod patches;
mod patterns;
mod readings;
mod searches;
mod windows;

use serde_json::{Value, json};

use crate::support::Gate;

/// The verdict on a command, where the host has found these links.
fn bash_with_links(gate: &mut Gate, command: &str, links: &Value) -> Value {
    gate.call("bash", json!({ "command": command }), json!({ "links": links }))["decision"].take()
}

/// The verdict on a call of `read` or `write`, where the host has found these links.
fn file_with_links(gate: &mut Gate, tool: &str, path: &str, links: &Value) -> Value {
    gate.call(tool, json!({ "path": path }), json!({ "links": links }))["decision"].take()
}
