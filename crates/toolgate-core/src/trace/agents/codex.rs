//! Turns Codex's rollout files into events. Each wraps the items of the Responses API, and a sub-agent has a file,
//! and so a run, of its own.

mod script;

use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Body, Call, CallResult, Event};

use super::seen::Seen;
use super::time::millis;
use super::{Entry, folders, refusal, with_server};
use crate::trace::messages::{Dialogue, digest, field, opening_words, text, unless_empty};

const SHELLS: [&str; 4] = ["exec_command", "shell", "shell_command", "local_shell"];
/// No hook is shown these: they tend to a command or a script that is running already.
const UNHOOKED: [&str; 2] = ["write_stdin", "wait"];
/// As many calls as may be without a result at once.
const MAX_OPEN: usize = 256;

/// Whether a record shows its file to be a rollout.
pub fn opens(record: &Value) -> bool {
    let is_timed_item = text(record, &["type"]) == "response_item" && record.get("timestamp").is_some();
    has(record) && (is_timed_item || matches!(text(record, &["type"]), "session_meta" | "turn_context"))
}

/// Whether a record has the shape of a rollout's line.
pub fn has(record: &Value) -> bool {
    record.get("type").is_some() && record.get("payload").is_some()
}

#[derive(Default)]
pub struct Rollout {
    has_begun: bool,
    /// The sessions that this one was forked from. Their lines come first, beginnings and all.
    ancestors: Vec<String>,
    cwd: String,
    dialogue: Dialogue,
    open: Vec<OpenItem>,
    entries: Vec<Entry>,
    at: Option<u64>,
}

/// A call of the model's that has no output yet. A script stands for several calls.
struct OpenItem {
    id: String,
    calls: Vec<Call>,
    /// The script's calls whose arguments it works out as it runs.
    unread: u64,
    /// The log has told what those ran.
    is_told: bool,
}

impl Rollout {
    pub(super) fn read(&mut self, file: &str, record: &Value, seen: &mut Seen) -> Result<Vec<Entry>, String> {
        let payload = field(record, &["payload"]);
        self.at = millis(text(record, &["timestamp"]));
        match text(record, &["type"]) {
            "session_meta" if self.ancestors.iter().any(|it| it == text(payload, &["id"])) => {
                self.ancestors.extend(unless_empty(text(payload, &["forked_from_id"])));
            }
            "session_meta" => self.begin(file, payload),
            "turn_context" if !self.has_begun => self.begin(file, payload),
            "turn_context" => self.cwd = text(payload, &["cwd"]).into(),
            "response_item" => {
                if !self.has_begun {
                    self.begin(file, &Value::Null);
                }
                self.item(payload, seen)?;
            }
            "event_msg" => self.progress(field(payload, &["item"]), seen),
            _ => {}
        }
        Ok(std::mem::take(&mut self.entries))
    }

    fn begin(&mut self, file: &str, payload: &Value) {
        let cwd = text(payload, &["cwd"]);
        *self = Self {
            has_begun: true,
            ancestors: Vec::from_iter(unless_empty(text(payload, &["forked_from_id"]))),
            cwd: cwd.into(),
            entries: vec![Entry::Begin(folders::context(text(payload, &["id"]), cwd, file))],
            ..Self::default()
        };
    }

    fn item(&mut self, item: &Value, seen: &mut Seen) -> Result<(), String> {
        // The provider runs a call that has no `call_id`, such as a search.
        let is_hosted = item.get("call_id").is_none();
        for body in self.dialogue.read(item)? {
            match body {
                Body::User if is_by_a_person(item) => self.entries.push(Entry::New(self.event(body))),
                Body::Call(call) if !is_hosted => self.call(call, text(item, &["namespace"]), seen),
                Body::Result(result) => self.output(&result.id, field(item, &["output"])),
                _ => {}
            }
        }
        Ok(())
    }

    fn call(&mut self, call: Call, namespace: &str, seen: &mut Seen) {
        let mut item = OpenItem { id: call.id.clone(), calls: Vec::new(), unread: 0, is_told: false };
        match call.args.get("input").and_then(Value::as_str) {
            Some(source) if call.tool == "exec" => {
                for (tool, argument) in script::calls(source) {
                    match argument {
                        _ if UNHOOKED.contains(&tool) => {}
                        Some(Value::Object(args)) => self.add(&mut item, tool, args, seen),
                        Some(input) => self.add(&mut item, tool, Object::from_iter([("input".into(), input)]), seen),
                        None => item.unread += 1,
                    }
                }
            }
            _ if UNHOOKED.contains(&call.tool.as_str()) => return,
            _ => {
                let joint = if namespace.starts_with("mcp__") && !namespace.ends_with("__") { "__" } else { "" };
                self.add(&mut item, &format!("{namespace}{joint}{}", call.tool), call.args, seen);
            }
        }
        self.open.drain(..self.open.len().saturating_sub(MAX_OPEN));
        self.open.push(item);
    }

    fn add(&mut self, item: &mut OpenItem, tool: &str, args: Object, seen: &mut Seen) {
        let call = as_hooks_see(Call::new(format!("{}.{}", item.id, item.calls.len()), tool, args));
        let call = Call { cwd: unless_empty(&self.cwd), ..call };
        let is_inherited = seen.has_met(&call, &[]) && !self.ancestors.is_empty();
        let event = self.event(Body::Call(call.clone()));
        self.entries.push(if is_inherited { Entry::Repeated(event) } else { Entry::New(event) });
        item.calls.push(call);
    }

    /// Newer releases also log each command that has run, which tells what a script worked out.
    fn progress(&mut self, ran: &Value, seen: &mut Seen) {
        let line = field(ran, &["command"]).as_array().and_then(|words| words.last());
        let Some(line) = line.filter(|_| text(ran, &["type"]) == "CommandExecution") else { return };
        let is_known = |item: &OpenItem| item.calls.iter().any(|call| call.args.get("command") == Some(line));
        if self.open.iter().any(is_known) {
            return;
        }
        let Some(mut item) = self.open.pop_if(|item| item.unread > 0) else { return };
        let mut args = Object::from_iter([("command".into(), line.clone())]);
        // A URI that has been encoded is left for the session's own folder.
        let folder = text(ran, &["cwd"]).trim_start_matches("file://");
        if !folder.is_empty() && !folder.contains(['%', ':']) {
            args.insert("workdir".into(), folder.into());
        }
        self.add(&mut item, "shell", args, seen);
        item.is_told = true;
        self.open.push(item);
    }

    fn output(&mut self, id: &str, output: &Value) {
        let Some(index) = self.open.iter().position(|item| item.id == id) else { return };
        let OpenItem { calls, unread, is_told, .. } = self.open.remove(index);
        if !is_told {
            self.entries.push(Entry::Unread(unread));
        }
        let words = words_of(output);
        // What comes before the output tells how long it took, so it differs even in a loop.
        let digest = digest(&words.split_once("Output:").map_or(words.as_str(), |(_, output)| output).into());
        for call in calls {
            // A hook is not told a command's exit code.
            let unconfirmed = call.tool == "Bash";
            let result = CallResult { id: call.id, digest: digest.clone(), unconfirmed, ..CallResult::default() };
            let is_refused = words.lines().next().is_some_and(|first| first.contains("rejected by user"));
            let bodies = if is_refused { refusal(result).into() } else { vec![Body::Result(result)] };
            for body in bodies {
                self.entries.push(Entry::New(self.event(body)));
            }
        }
    }

    fn event(&self, body: Body) -> Event {
        Event { at: self.at, ..body.into() }
    }
}

/// Codex speaks as the user too: in tags, and to hand over a project's instructions.
fn is_by_a_person(message: &Value) -> bool {
    let words = opening_words(message);
    words.starts_with("<image") || !(words.starts_with('<') || words.starts_with("# AGENTS.md"))
}

/// A hook knows every shell as `Bash`, and finds a command line or a patch in `command`.
fn as_hooks_see(mut call: Call) -> Call {
    let is_shell = SHELLS.contains(&call.tool.as_str());
    if !is_shell && call.tool != "apply_patch" {
        return with_server(call);
    }
    let mut args = Object::new();
    for (name, spellings) in
        [("command", &["cmd", "command", "input"][..]), ("workdir", &["workdir", "working_directory"])]
    {
        let value = spellings.iter().find_map(|key| call.args.remove(*key)).filter(|value| !value.is_null());
        args.extend(value.map(|value| (name.into(), value)));
    }
    Call { tool: if is_shell { "Bash".into() } else { call.tool }, args, ..call }
}

/// An output is text or a list of blocks. The oldest releases wrap it in JSON, beside the time that it took.
fn words_of(output: &Value) -> String {
    match output {
        Value::Array(blocks) => Vec::from_iter(blocks.iter().map(|block| text(block, &["text"]))).join("\n"),
        Value::String(words) if words.starts_with(r#"{"output":"#) => {
            words.rsplit_once(r#","metadata":"#).map_or(words.as_str(), |(output, _)| output).into()
        }
        Value::String(words) => words.clone(),
        other => other.to_string(),
    }
}
