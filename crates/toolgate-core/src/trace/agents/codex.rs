//! Turns Codex's rollout files into events. Each wraps the items of the Responses API, and a sub-agent has a file,
//! and so a run, of its own.
//!
//! Newer models call tools from a script. Its calls are read from its text. Newer releases also log each command
//! that has run, and one that no text accounts for is a further call.

mod items;
mod script;

use std::collections::VecDeque;

use serde_json::Value;
use toolgate_decider::digest::Digest;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Body, Call, CallResult, Event};

use super::seen::Seen;
use super::time::millis;
use super::{Entry, folders, refusal};
use crate::trace::messages::{Dialogue, digest, field, opening_words, text, unless_empty};
use crate::trace::player::push_bounded;

/// No hook is shown these: they tend to a command or a script that is running already.
const UNHOOKED: [&str; 2] = ["write_stdin", "wait"];
/// Further calls of one script count as unread.
const MAX_SCRIPT_CALLS: usize = 200;

/// Whether a record shows its file to be a rollout.
pub fn opens(record: &Value) -> bool {
    let is_timed_item = text(record, &["type"]) == "response_item" && record.get("timestamp").is_some();
    let is_telling = is_timed_item || matches!(text(record, &["type"]), "session_meta" | "turn_context");
    (is_wrapped(record) && is_telling) || is_bare_opening(record)
}

fn is_wrapped(record: &Value) -> bool {
    record.get("type").is_some() && record.get("payload").is_some()
}

/// The first releases began with such a line, and did not wrap their items.
fn is_bare_opening(record: &Value) -> bool {
    let has = |key: &&str| record.get(key).is_some();
    ["id", "timestamp", "instructions"].iter().all(has) && !["type", "output", "input"].iter().any(has)
}

#[derive(Default)]
pub struct Rollout {
    id: String,
    cwd: String,
    /// The sessions that this one was forked from. Their lines come first, beginnings and all.
    ancestors: Vec<String>,
    is_bare: bool,
    has_begun: bool,
    /// It logs each command that has run.
    tells_commands: bool,
    dialogue: Dialogue,
    open: VecDeque<OpenItem>,
    /// The calls that such a command may be: the model's own by their id, and a script's by their command line.
    expected: VecDeque<Digest>,
    entries: Vec<Entry>,
    at: Option<u64>,
}

/// A call of the model's that has no output yet. A script stands for several calls.
struct OpenItem {
    id: Digest,
    /// The result of each, as far as it is known before the output.
    results: Vec<CallResult>,
}

impl Rollout {
    pub fn has(&self, record: &Value) -> bool {
        let is_item = record.get("type").is_some() || record.get("record_type").is_some();
        is_wrapped(record) || is_bare_opening(record) || (self.is_bare && is_item)
    }

    pub(super) fn read(&mut self, file: &str, record: &Value, seen: &mut Seen) -> Result<Vec<Entry>, String> {
        let payload = field(record, &["payload"]);
        self.at = millis(text(record, &["timestamp"])).or(self.at);
        match text(record, &["type"]) {
            _ if is_bare_opening(record) => *self = Self { is_bare: true, at: self.at, ..Self::of(record) },
            "session_meta" if self.ancestors.iter().any(|it| it == text(payload, &["id"])) => {
                self.ancestors.extend(unless_empty(text(payload, &["forked_from_id"])));
            }
            "session_meta" => *self = Self::of(payload),
            "turn_context" => self.cwd = text(payload, &["cwd"]).into(),
            "response_item" => self.item(payload, seen)?,
            "event_msg" => self.ran(field(payload, &["item"]), seen),
            kind if self.is_bare && !kind.is_empty() => self.item(record, seen)?,
            _ => {}
        }
        let mut entries = std::mem::take(&mut self.entries);
        // The run begins as late as it can, so that its folder is known.
        if !self.has_begun && (!self.cwd.is_empty() || !self.open.is_empty()) {
            self.has_begun = true;
            entries.insert(0, Entry::Begin(folders::context(&self.id, &self.cwd, file)));
        } else if !self.has_begun {
            entries.clear();
        }
        Ok(entries)
    }

    fn of(session: &Value) -> Self {
        Self {
            id: text(session, &["id"]).into(),
            cwd: text(session, &["cwd"]).into(),
            ancestors: Vec::from_iter(unless_empty(text(session, &["forked_from_id"]))),
            tells_commands: text(session, &["history_mode"]) == "paginated",
            ..Self::default()
        }
    }

    fn item(&mut self, item: &Value, seen: &mut Seen) -> Result<(), String> {
        // The provider runs a call that has no `call_id`, such as a search.
        let is_hosted = item.get("call_id").is_none();
        for body in self.dialogue.read(item)? {
            match body {
                Body::User if items::is_by_a_person(item) => self.emit(body),
                Body::User if self.cwd.is_empty() => self.cwd = items::told_folder(opening_words(item)).into(),
                Body::Call(call) if !is_hosted => self.call(call, text(item, &["namespace"]), seen),
                Body::Result(result) => self.output(Digest::of(&result.id), field(item, &["output"])),
                _ => {}
            }
        }
        Ok(())
    }

    fn call(&mut self, call: Call, namespace: &str, seen: &mut Seen) {
        let mut item = OpenItem { id: Digest::of(&call.id), results: Vec::new() };
        match call.args.get("input").and_then(Value::as_str) {
            Some(source) if call.tool == "exec" => self.script(&mut item, source, seen),
            _ if UNHOOKED.contains(&call.tool.as_str()) => return,
            _ => {
                push_bounded(&mut self.expected, item.id);
                self.add(&mut item, &items::full_name(namespace, &call.tool), call.args, seen);
            }
        }
        push_bounded(&mut self.open, item);
    }

    fn script(&mut self, item: &mut OpenItem, source: &str, seen: &mut Seen) {
        for (tool, argument) in script::calls(source) {
            let args = match argument {
                _ if UNHOOKED.contains(&tool) => continue,
                Some(Value::Object(args)) if item.results.len() < MAX_SCRIPT_CALLS => args,
                Some(input) if item.results.len() < MAX_SCRIPT_CALLS => Object::from_iter([("input".into(), input)]),
                _ if self.tells_commands && items::is_shell(tool) => continue,
                _ => {
                    self.entries.push(Entry::Unread);
                    continue;
                }
            };
            if let Some(line) = args.get("cmd").or(args.get("command")).filter(|_| items::is_shell(tool)) {
                push_bounded(&mut self.expected, Digest::of(items::command_line(line)));
            }
            self.add(item, tool, args, seen);
        }
    }

    /// Takes the log's word for a command that has run.
    fn ran(&mut self, logged: &Value, seen: &mut Seen) {
        let is_a_call = !matches!(text(logged, &["source"]), "user_shell" | "unified_exec_interaction");
        if text(logged, &["type"]) != "CommandExecution" || !is_a_call {
            return;
        }
        self.tells_commands = true;
        let (id, line) = (Digest::of(text(logged, &["id"])), items::command_line(field(logged, &["command"])));
        let place = |wanted: Digest| self.expected.iter().position(|expected| *expected == wanted);
        if let Some(index) = place(id).or(place(Digest::of(line))) {
            self.expected.remove(index);
            return;
        }
        let mut args = Object::from_iter([("command".into(), line.into())]);
        // A URI that has been encoded is left for the session's own folder.
        let folder = text(logged, &["cwd"]).trim_start_matches("file://");
        if !folder.is_empty() && !folder.contains(['%', ':']) {
            args.insert("workdir".into(), folder.into());
        }
        let mut item = OpenItem { id, results: Vec::new() };
        self.add(&mut item, "shell", args, seen);
        self.end(item, field(logged, &["aggregated_output"]));
    }

    fn add(&mut self, item: &mut OpenItem, tool: &str, args: Object, seen: &mut Seen) {
        let id = format!("{}.{}", item.id.medium_hex(), item.results.len());
        let call = Call { cwd: unless_empty(&self.cwd), ..items::as_hooks_see(Call::new(id, tool, args)) };
        // A hook is not told a command's exit code.
        let unconfirmed = call.tool == "Bash";
        item.results.push(CallResult { id: call.id.clone(), unconfirmed, ..CallResult::default() });

        // Either a fork or its parent may be read first. Other sessions share no calls.
        let is_fork = !self.ancestors.is_empty();
        let is_repeated = (seen.has_met(&call, &[]) && is_fork) || seen.holds(&call, &["in a fork"]);
        if is_fork {
            seen.has_met(&call, &["in a fork"]);
        }
        let event = Event { at: self.at, ..call.into() };
        self.entries.push(if is_repeated { Entry::Repeated(event) } else { Entry::New(event) });
    }

    fn output(&mut self, id: Digest, output: &Value) {
        if let Some(item) = self.open.iter().position(|item| item.id == id).and_then(|index| self.open.remove(index)) {
            self.end(item, output);
        }
    }

    fn end(&mut self, item: OpenItem, output: &Value) {
        let words = items::words_of(output);
        let is_refused = words.lines().next().is_some_and(|first| first.contains("rejected by user"));
        // What comes before the output tells how long it took, so it differs even in a loop.
        let digest = digest(&words.split_once("Output:").map_or(words.as_str(), |(_, output)| output).into());
        for result in item.results {
            let result = CallResult { digest: digest.clone(), ..result };
            if is_refused {
                refusal(result).into_iter().for_each(|body| self.emit(body));
            } else {
                self.emit(Body::Result(result));
            }
        }
    }

    fn emit(&mut self, body: Body) {
        self.entries.push(Entry::New(Event { at: self.at, ..body.into() }));
    }
}
