//! Turns Gemini CLI's chats into events. A chat is one object with `messages` or, in newer releases, a line that
//! names it and then a line for each change to a message. A sub-agent has a file, and so a run, of its own.

use serde_json::Value;
use toolgate_decider::digest::Digest;
use toolgate_protocol::coding_agents::{GEMINI_NOTIFICATION, GeminiShellReport, gemini_urls};
use toolgate_protocol::{Body, Call, CallResult, Event};

use super::seen::Seen;
use super::time::millis;
use super::{Entry, folders, refusal};
use crate::trace::messages::{digest, field, list, opening_words, text};

const SHELL: &str = "run_shell_command";
/// The arguments that may hold an absolute path.
const PATHS: [&str; 5] = ["file_path", "absolute_path", "dir_path", "path", "directory"];
/// The arguments that older releases named otherwise: the tool, the name then, and the name now.
const RENAMED: [(&str, &str, &str); 7] = [
    ("read_file", "absolute_path", "file_path"),
    ("read_many_files", "paths", "include"),
    ("list_directory", "path", "dir_path"),
    ("glob", "path", "dir_path"),
    ("search_file_content", "path", "dir_path"),
    ("search_file_content", "include", "include_pattern"),
    (SHELL, "directory", "dir_path"),
];
/// No project lies deeper than this many folders.
const MAX_FOLDERS: usize = 32;

/// Whether a record is a chat, or the line that names one.
pub fn opens(record: &Value) -> bool {
    let is_its_message = |message: &Value| {
        matches!(text(message, &["type"]), "user" | "gemini" | "info" | "warning" | "error")
            && message.get("role").is_none()
            && message.get("message").is_none()
    };
    let is_chat = record.get("projectHash").is_some() || list(record, "messages").first().is_some_and(is_its_message);
    is_chat && record.get("sessionId").is_some()
}

/// Whether a record shows its file to be a chat that has lost its first line.
pub fn goes_on(record: &Value) -> bool {
    text(record, &["type"]) == "gemini" || record.get("$set").is_some()
}

/// Whether a record has the shape of a line in a chat's file.
pub fn has(record: &Value) -> bool {
    let is_message = record.get("id").is_some() && record.get("type").is_some();
    is_message || opens(record) || ["$set", "$patch", "$rewindTo"].iter().any(|key| record.get(key).is_some())
}

#[derive(Default)]
pub struct Chat {
    id: String,
    /// The SHA-256 of the project's folder, which is all that older releases tell of it.
    project_hash: String,
    workspace: Option<String>,
    has_begun: bool,
}

impl Chat {
    pub(super) fn read(&mut self, file: &str, record: &Value, seen: &mut Seen) -> Result<Vec<Entry>, String> {
        let messages = if opens(record) {
            self.id = text(record, &["sessionId"]).into();
            self.project_hash = text(record, &["projectHash"]).into();
            self.workspace = list(record, "directories").first().and_then(Value::as_str).map(String::from);
            list(record, "messages")
        } else if let Some(change) = record.get("$set") {
            list(change, "messages")
        } else {
            std::slice::from_ref(record)
        };
        if self.workspace.is_none() {
            self.workspace = messages.iter().find_map(|message| self.folder_in(message));
        }

        if self.id.is_empty() {
            self.id = file.into();
        }

        let mut entries = Vec::new();
        for message in messages {
            let bodies = self.bodies(message, seen)?;
            // The run begins as late as it can, so that its folder is known.
            if bodies.iter().any(|body| matches!(body, Body::Call(_))) && !self.has_begun {
                self.has_begun = true;
                entries.push(Entry::Begin(folders::context(&self.id, self.workspace.as_deref().unwrap_or(""), file)));
            }
            let at = millis(text(message, &["timestamp"]));
            entries.extend(bodies.into_iter().map(|body| Entry::New(Event { at, ..body.into() })));
        }
        Ok(entries)
    }

    /// The folder that the model is told of first, or else one above a call's path that has the project's hash.
    fn folder_in(&self, message: &Value) -> Option<String> {
        if let Some((_, told)) = opening_words(message).split_once("**Workspace Directories:**") {
            return told.trim_start().strip_prefix("- ")?.lines().next().map(String::from);
        }
        let hash: Digest = self.project_hash.parse().ok()?;
        for call in list(message, "toolCalls") {
            let path = text(field(call, &["args"]), &PATHS);
            let ends = path.match_indices(['/', '\\']).map(|(end, _)| end).take(MAX_FOLDERS).chain([path.len()]);
            if let Some(folder) = ends.filter_map(|end| path.get(..end)).find(|folder| Digest::of(folder) == hash) {
                return Some(folder.into());
            }
        }
        None
    }

    /// What is new in a message. It is written again each time that one of its calls gets further.
    fn bodies(&self, message: &Value, seen: &mut Seen) -> Result<Vec<Body>, String> {
        let words = opening_words(message);
        if text(message, &["type"]) == "user" {
            let is_by_a_person = !words.is_empty() && !words.starts_with(GEMINI_NOTIFICATION);
            return Ok(if is_by_a_person { vec![Body::User] } else { Vec::new() });
        }
        let mut bodies = Vec::new();
        let message_id = text(message, &["id"]);
        for logged in list(message, "toolCalls") {
            let call = call(logged)?;
            if !seen.has_met(&call, &[&self.id, message_id]) {
                bodies.push(Body::Call(call.clone()));
            }
            let has_ended = matches!(text(logged, &["status"]), "success" | "error" | "cancelled");
            if has_ended && !seen.has_met(&call, &[&self.id, message_id, "ended"]) {
                bodies.extend(ending(logged, call.id));
            }
        }
        Ok(bodies)
    }
}

fn call(logged: &Value) -> Result<Call, String> {
    let name = field(logged, &["name"]).as_str().ok_or("A tool call has no name.")?;
    let args = field(logged, &["args"]).as_object().cloned().unwrap_or_default();
    let mut call = Call::new(text(logged, &["id", "name"]), name, args);
    // Only the name that it is shown by tells an MCP tool from its server.
    let shown = text(logged, &["displayName"]).strip_suffix(" MCP Server)");
    if let Some((tool, server)) = shown.and_then(|shown| shown.rsplit_once(" (")) {
        return Ok(Call { tool: tool.into(), server: Some(server.into()), ..call });
    }
    if name == SHELL {
        call.args.remove("description");
    }
    for (_, old, new) in RENAMED.iter().filter(|(tool, ..)| *tool == name) {
        if let Some(value) = call.args.remove(*old) {
            call.args.insert((*new).into(), value);
        }
    }
    let urls = gemini_urls(text(field(logged, &["args"]), &["prompt"]));
    if name == "web_fetch" && !urls.is_empty() {
        call.facts.insert("urls".into(), urls.into());
    }
    Ok(call)
}

fn ending(logged: &Value, id: String) -> Vec<Body> {
    let part = list(logged, "result").first().unwrap_or(&Value::Null);
    let response = field(field(part, &["functionResponse"]), &["response"]);
    let status = text(logged, &["status"]);
    let mut result =
        CallResult { id, failed: status == "error", cancelled: status == "cancelled", ..CallResult::default() };
    if result.cancelled
        && ["User denied", "User did not allow"].iter().any(|it| text(response, &["error"]).contains(it))
    {
        return refusal(result).into();
    }
    if text(logged, &["name"]) == SHELL {
        let report = GeminiShellReport::read(text(response, &["output"]), field(logged, &["args"]));
        result.digest = digest(&report.output);
        result.failed |= report.has_failed;
        result.unconfirmed = report.is_unconfirmed;
    } else {
        result.digest = digest(response);
    }
    vec![Body::Result(result)]
}
