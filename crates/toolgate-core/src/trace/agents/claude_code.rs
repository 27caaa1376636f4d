//! Turns Claude Code's session files into events. Each line wraps an Anthropic message, and a
//! sidechain, in the session's file, in its rows of progress or in a file of its own, is a sub-agent.

use std::borrow::Cow;
use std::collections::VecDeque;

use serde_json::{Value, json};
use toolgate_protocol::coding_agents::{CLAUDE_NOTIFICATIONS, CLAUDE_SHELLS};
use toolgate_protocol::{Body, Call, CallResult, Event, Spawn};

use super::seen::Seen;
use super::time::millis;
use super::{Entry, folders, refusal, with_server};
use crate::trace::messages::{Dialogue, conversation, field, list, opening_words, text, unless_empty};

/// How the result of a call begins when a person refused it at the prompt. Newer releases also say so in a key.
const REFUSED: &str = "The user doesn't want to proceed with this tool use";
/// How many of the latest lines of sidechains a new line's parent is looked for among.
const MAX_LINKS: usize = 256;
/// Sidechains that are followed at once. Their ends are not marked.
const MAX_CHILDREN: usize = 1024;

/// The line, if it holds a message. A sub-agent's progress comes as the line that its own file would have.
pub fn message(record: &Value) -> Option<Cow<'_, Value>> {
    let data = field(record, &["data"]);
    if text(data, &["type"]) != "agent_progress" {
        return is_message(record).then_some(Cow::Borrowed(record));
    }
    let inner = field(data, &["message"]);
    let agent = unless_empty(text(data, &["agentId"])).or(unless_empty(text(record, &["parentToolUseID"])));
    let mut line = json!({ "isSidechain": true, "agentId": agent }).as_object()?.clone();
    for key in ["sessionId", "cwd", "timestamp", "uuid"] {
        line.insert(key.into(), field(record, &[key]).clone());
    }
    line.extend(inner.as_object()?.clone());
    is_message(inner).then(|| Cow::Owned(line.into()))
}

fn is_message(record: &Value) -> bool {
    matches!(text(record, &["type"]), "user" | "assistant") && field(record, &["message"]).is_object()
}

/// Many files hold nothing else.
pub fn is_bookkeeping(record: &Value) -> bool {
    let is_of_a_session = ["sessionId", "leafUuid", "snapshot"].iter().any(|key| record.get(key).is_some());
    let kind = text(record, &["type"]);
    let is_of_a_transcript = kind.contains("_call") || record.get("role").is_some() || conversation(record).is_some();
    is_of_a_session && !kind.is_empty() && !is_of_a_transcript
}

pub fn session(record: &Value) -> Option<&str> {
    field(record, &["sessionId", "session_id"]).as_str().filter(|id| !id.is_empty())
}

/// A session's root and its sidechains.
#[derive(Default)]
pub struct Family {
    pub id: String,
    has_begun: bool,
    root: Dialogue,
    /// The file in which the root last spoke.
    root_file: String,
    children: VecDeque<(String, Dialogue)>,
    /// Lines of sidechains that name no agent, each with the agent that it was given to.
    links: VecDeque<(String, String)>,
    /// The person's prompt that the latest sidechain served.
    prompt: String,
}

impl Family {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    pub(super) fn read(&mut self, file: &str, record: &Value, seen: &mut Seen) -> Result<Vec<Entry>, String> {
        let events = self.events(file, record)?;
        let mut entries = Vec::new();
        if !std::mem::replace(&mut self.has_begun, true) {
            entries.push(Entry::Begin(folders::context(&self.id, text(record, &["cwd"]), file)));
        }
        // A fork keeps the time of each line that it copies, and a line with neither mark cannot be told from another.
        let mark = text(record, &["timestamp", "uuid"]);
        let at = millis(text(record, &["timestamp"]));
        for event in events {
            let event = Event { at, ..event };
            match &event.body {
                // A sub-agent's call is in its parent's progress, and in its own file.
                Body::Call(call) if event.agent.is_some() && seen.has_met(call, &["sub-agent of", &self.id]) => {}
                Body::Call(call) if !mark.is_empty() && seen.has_met(call, &[mark]) => {
                    entries.push(Entry::Repeated(event));
                }
                _ => entries.push(Entry::New(event)),
            }
        }
        Ok(entries)
    }

    fn events(&mut self, file: &str, record: &Value) -> Result<Vec<Event>, String> {
        let (mut events, agent) = (Vec::new(), self.agent(record));
        let mut message = field(record, &["message"]).clone();
        // The line's type is the role, and some writers leave the second out.
        if let Value::Object(message) = &mut message {
            message.insert("role".into(), text(record, &["type"]).into());
        }
        let dialogue = match &agent {
            Some(name) => self.child(name, file, record, &mut events),
            None => {
                self.root_file = file.into();
                Some(&mut self.root)
            }
        };
        // Claude Code writes its own errors as if a model had said them.
        let dialogue = if text(&message, &["model"]) == "<synthetic>" { None } else { dialogue };
        let own = |body| Event { agent: agent.clone(), ..Event::from(body) };
        for body in dialogue.map_or(Ok(Vec::new()), |it| it.read(&message))? {
            match body {
                Body::User if agent.is_some() || !is_by_a_person(record, &message) => {}
                Body::User => {
                    self.end_children(0, &mut events);
                    events.push(own(body));
                }
                Body::Call(call) => events.push(own(Body::Call(as_hooks_see(call, record)))),
                Body::Result(result) if was_refused(record, &result) => events.extend(refusal(result).map(own)),
                Body::Result(result) => {
                    // Its own rules or a hook kept such a call from running.
                    let cancelled = result.failed && record.get("toolDenialKind").is_some();
                    events.push(own(Body::Result(CallResult { cancelled, ..result })));
                }
                body => events.push(own(body)),
            }
        }
        Ok(events)
    }

    /// The sub-agent whose line this is. Older releases tell only by the line that it follows.
    fn agent(&mut self, record: &Value) -> Option<String> {
        if *field(record, &["isSidechain"]) != true {
            return unless_empty(text(record, &["parent_tool_use_id"]));
        }
        if let Some(name) = unless_empty(text(record, &["agentId"])) {
            return Some(name);
        }
        let (uuid, parent) = (text(record, &["uuid"]), text(record, &["parentUuid"]));
        let is_prompt = text(record, &["type"]) == "user"
            && list(field(record, &["message"]), "content").iter().all(|it| it.get("tool_use_id").is_none());
        let followed = self.links.iter().rfind(|(line, _)| !parent.is_empty() && line == parent);
        let latest = if is_prompt { None } else { self.links.back() };
        let name = match followed.or(latest) {
            Some((_, name)) => name.clone(),
            None => format!("sidechain {uuid}"),
        };
        self.links.push_back((uuid.into(), name.clone()));
        self.links.drain(..self.links.len().saturating_sub(MAX_LINKS));
        Some(name)
    }

    fn child(&mut self, name: &str, file: &str, record: &Value, events: &mut Vec<Event>) -> Option<&mut Dialogue> {
        if self.children.iter().all(|(known, _)| known != name) {
            // Files of their own are out of order, so only those for one prompt count as one step's.
            let prompt = text(record, &["promptId"]);
            if file != self.root_file && (prompt.is_empty() || prompt != self.prompt) {
                self.end_children(0, events);
                events.push(Body::Step.into());
            }
            self.prompt = prompt.into();
            self.end_children(MAX_CHILDREN, events);
            self.children.push_back((name.into(), Dialogue::default()));
            events.push(Spawn { child: name.into(), ..Spawn::default() }.into());
        }
        self.children.iter_mut().rfind(|(known, _)| known == name).map(|(_, dialogue)| dialogue)
    }

    fn end_children(&mut self, kept: usize, events: &mut Vec<Event>) {
        for (name, _) in self.children.drain(..self.children.len().saturating_sub(kept)) {
            events.push(Event::from(Body::Exit).for_agent(name));
        }
    }
}

fn is_by_a_person(record: &Value, message: &Value) -> bool {
    let is_injected = ["isMeta", "isCompactSummary"].iter().any(|key| *field(record, &[key]) == true);
    !is_injected && !CLAUDE_NOTIFICATIONS.iter().any(|opening| opening_words(message).starts_with(opening))
}

/// A shell's `description` is a caption for the user, so it does not tell one call from another.
fn as_hooks_see(mut call: Call, record: &Value) -> Call {
    if CLAUDE_SHELLS.contains(&call.tool.as_str()) {
        call.args.remove("description");
    }
    with_server(Call { cwd: unless_empty(text(record, &["cwd"])), ..call })
}

fn was_refused(record: &Value, result: &CallResult) -> bool {
    let says_so =
        |block: &Value| text(block, &["tool_use_id"]) == result.id && opening_words(block).starts_with(REFUSED);
    let blocks = list(field(record, &["message"]), "content");
    text(record, &["toolDenialKind"]) == "user-rejected" || (result.failed && blocks.iter().any(says_so))
}
