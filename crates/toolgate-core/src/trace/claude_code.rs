//! Turns Claude Code's session files into events. Each line wraps an Anthropic message, and a
//! sidechain, in the session's file or in one of its own, is a sub-agent.

use std::collections::VecDeque;

use serde_json::Value;
use toolgate_protocol::{Body, Call, Context, Event, Platform, Resolve, Spawn};

use super::messages::{Dialogue, field, list, text, unless_empty};

/// How the result of a call begins when a person refused it at the prompt.
const REFUSED: &str = "The user doesn't want to proceed with this tool use";
/// How many of the latest lines of sidechains a new line's parent is looked for among.
const MAX_LINKS: usize = 256;
/// Sidechains that are followed at once. Their ends are not marked.
const MAX_CHILDREN: usize = 1024;

/// The id of the session that this line is a message of, if it is one. It may be empty.
pub fn session(record: &Value) -> Option<&str> {
    let is_message = matches!(text(record, &["type"]), "user" | "assistant");
    (is_message && field(record, &["message"]).is_object()).then(|| text(record, &["sessionId", "session_id"]))
}

/// The files do not name the workspace or home folder, but a session begins in the one, below the other.
pub fn context(id: &str, record: &Value) -> Context {
    let cwd = text(record, &["cwd"]);
    let is_windows = cwd.get(1..2) == Some(":");
    let separator = if is_windows { "\\" } else { "/" };
    let home = match Vec::from_iter(cwd.split(separator).take(3)).as_slice() {
        home @ [_, "home" | "Users", _] => Some(home.join(separator)),
        ["", "root", ..] => Some("/root".into()),
        _ => None,
    };
    let platform = is_windows.then_some(Platform::Windows);
    Context { id: Some(id.into()), workspace: unless_empty(cwd), home, platform, ..Context::default() }
}

/// A session's root and its sidechains.
#[derive(Default)]
pub struct Family {
    pub id: String,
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

    pub fn read(&mut self, file: &str, record: &Value) -> Result<Vec<Event>, String> {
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
        let is_injected = *field(record, &["isMeta", "isCompactSummary"]) == true;
        let own = |body| Event { agent: agent.clone(), ..Event::from(body) };
        for body in dialogue.map_or(Ok(Vec::new()), |it| it.read(&message))? {
            match body {
                Body::User if agent.is_some() || is_injected => {}
                Body::User => {
                    self.end_children(0, &mut events);
                    events.push(own(body));
                }
                Body::Call(call) => events.push(own(Body::Call(located(call, record)))),
                Body::Result(mut result) if was_refused(&message, &result.id) => {
                    let id = Some(result.id.clone());
                    result.cancelled = true;
                    let refusal = Body::Resolve(Resolve { id, approve: false, ..Resolve::default() });
                    events.extend([own(refusal), own(Body::Result(result))]);
                }
                body => events.push(own(body)),
            }
        }
        let at = millis(text(record, &["timestamp"]));
        events.iter_mut().for_each(|event| event.at = at);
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

/// The call with its working directory, and with `mcp__server__tool` taken apart.
fn located(call: Call, record: &Value) -> Call {
    let cwd = unless_empty(text(record, &["cwd"]));
    match call.tool.strip_prefix("mcp__").and_then(|name| name.split_once("__")) {
        Some((server, tool)) => Call { server: Some(server.into()), tool: tool.into(), cwd, ..call },
        None => Call { cwd, ..call },
    }
}

fn was_refused(message: &Value, id: &str) -> bool {
    list(message, "content").iter().any(|block| {
        text(block, &["tool_use_id"]) == id
            && *field(block, &["is_error"]) == true
            && text(block, &["content"]).starts_with(REFUSED)
    })
}

/// Reads a time such as `2026-02-12T16:02:48.183Z`. A date library would add more than this whole file.
fn millis(stamp: &str) -> Option<u64> {
    let number = |from: usize, digits: usize| stamp.get(from..from + digits)?.parse::<u64>().ok();
    let (year, month, day) = (number(0, 4)?, number(5, 2)?, number(8, 2)?);
    // With years that begin in March, the leap day is the last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year.checked_sub(1)?, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    let hours = days.checked_sub(719_469)? * 24 + number(11, 2)?;
    let seconds = (hours * 60 + number(14, 2)?) * 60 + number(17, 2)?;
    Some(seconds * 1000 + number(20, 3).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::millis;

    #[test]
    fn times_agree_with_the_calendar() {
        assert_eq!(millis("1970-01-01T00:00:00Z"), Some(0));
        assert_eq!(millis("2024-02-29T23:59:59.999Z"), Some(1_709_251_199_999));
        assert_eq!(millis("2024-03-01T00:00:00.000Z"), Some(1_709_251_200_000));
        assert_eq!(millis("yesterday"), None);
    }
}
