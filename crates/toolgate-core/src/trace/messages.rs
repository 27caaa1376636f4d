//! Turns a model API's messages into events: OpenAI chat messages and Responses items, and Anthropic
//! messages. Their fields do not clash, so one reader serves all three.

use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Body, Call, CallResult, Context, FullResponse, FullUsage, Turn};

use toolgate_decider::digest::Hasher;

const UNKNOWN: &str = "It is not an event, a line of an audit log, a message from OpenAI or Anthropic, \
    or a line of the log of Claude Code, Codex or Gemini CLI.";
/// Where an item of the Responses API keeps its arguments, by its kind.
const ARGUMENTS: [&str; 5] = ["arguments", "input", "action", "operation", "actions"];

/// The first of these fields that is there and not null.
pub fn field<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().filter_map(|key| value.get(key)).find(|it| !it.is_null()).unwrap_or(&Value::Null)
}

/// The same, as text, or else nothing.
pub fn text<'a>(value: &'a Value, keys: &[&str]) -> &'a str {
    field(value, keys).as_str().unwrap_or_default()
}

pub fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    field(value, &[key]).as_array().map_or(&[], Vec::as_slice)
}

/// The first text of a message, whose content is text or a list of blocks.
pub fn opening_words(message: &Value) -> &str {
    let in_blocks = || list(message, "content").iter().find_map(|block| block.get("text")?.as_str());
    field(message, &["content"]).as_str().or_else(in_blocks).unwrap_or_default().trim_start()
}

/// What stands for a tool's output.
pub fn digest(output: &Value) -> Option<String> {
    (!output.is_null()).then(|| Hasher::default().value(output).finish().to_string())
}

pub fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

/// A record that holds a whole conversation: a list, a request's body or a line of a data set.
pub fn conversation(record: &Value) -> Option<(Context, Vec<&Value>)> {
    let inner = field(record, &["messages", "input", "items"]);
    let messages = record.as_array().or(inner.as_array())?;
    let mut labels = field(record, &["labels"]).as_object().cloned().unwrap_or_default();
    labels.extend(record.get("solved").map(|solved| ("solved".into(), solved.clone())));
    let context = Context { id: unless_empty(text(record, &["id"])), labels, ..Context::default() };
    let reply = field(record, &["output", "choices"]).is_array().then_some(record);
    Some((context, messages.iter().chain(reply).collect()))
}

/// One agent's side of a conversation.
#[derive(Default)]
pub struct Dialogue {
    /// The id of the model's latest message. Claude Code writes a line for each of its blocks.
    message: String,
    /// The last record was the model's, so an item that follows is of the same turn.
    is_speaking: bool,
    events: Vec<Body>,
}

impl Dialogue {
    pub fn read(&mut self, record: &Value) -> Result<Vec<Body>, String> {
        let read = self.record(record);
        let events = std::mem::take(&mut self.events);
        read.map(|()| events)
    }

    fn record(&mut self, record: &Value) -> Result<(), String> {
        let kind = text(record, &["type"]);
        if let Some(tool) = kind.strip_suffix("_call") {
            return self.item(tool, record);
        }
        match text(record, &["role"]) {
            "assistant" => self.assistant(record, record)?,
            "user" => self.user(record),
            "tool" | "function" => self.result(record),
            "system" | "developer" => {}
            _ if kind.ends_with("_call_output") => self.result(record),
            // Codex wraps each item.
            _ if kind == "response_item" => self.record(field(record, &["payload"]))?,
            _ if let [choice, ..] = list(record, "choices") => {
                self.assistant(field(choice, &["message"]), record)?;
            }
            _ if let items @ [_, ..] = list(record, "output") => {
                self.is_speaking = false;
                self.speak(record, items.iter().any(has_words));
                items.iter().try_for_each(|item| self.record(item))?;
            }
            _ if kind.is_empty() => return Err(UNKNOWN.into()),
            // Reasoning, and the bookkeeping that each new release of a program adds to.
            _ => {}
        }
        Ok(())
    }

    /// Begins a turn, unless this is more of the last one. `reply` holds the usage and the model.
    fn speak(&mut self, reply: &Value, has_words: bool) {
        let (id, usage) = (text(reply, &["id"]), usage(field(reply, &["usage"])));
        let was_speaking = std::mem::replace(&mut self.is_speaking, true);
        if (!id.is_empty() && id == self.message) || (was_speaking && usage.is_none()) {
            return;
        }
        self.message = id.into();
        let input_tokens = usage.as_ref().and_then(|usage| usage.input_tokens);
        self.events.push(Body::Turn(Turn { input_tokens, input_chars: None }));
        // Only whether the model said something bears on a decision.
        let (words, model) = (has_words.then(|| "...".into()), text(reply, &["model"]));
        let mut response = FullResponse::default();
        response.text = words;
        response.model = unless_empty(model);
        response.usage = usage;
        self.events.push(response.into_body());
    }

    fn assistant(&mut self, message: &Value, reply: &Value) -> Result<(), String> {
        let blocks = list(message, "content");
        let is_thought = |block| text(block, &["type"]).ends_with("thinking");
        // The turn waits for the line that says whether there are words.
        if blocks.is_empty() || !blocks.iter().all(is_thought) {
            self.speak(reply, has_words(message));
        }
        for block in blocks {
            match text(block, &["type"]) {
                kind if kind.ends_with("tool_use") => self.call(block, block, "")?,
                kind if kind.ends_with("tool_result") => self.result(block),
                _ => {}
            }
        }
        for call in list(message, "tool_calls") {
            let function = field(call, &["function", "custom"]);
            self.call(call, if function.is_null() { call } else { function }, "")?;
        }
        match field(message, &["function_call"]) {
            Value::Null => Ok(()),
            function => self.call(function, function, ""),
        }
    }

    /// Tool results come as the user's. Words beside them are the host's, not a person's.
    fn user(&mut self, message: &Value) {
        let blocks = list(message, "content").iter();
        blocks.filter(|it| text(it, &["type"]) == "tool_result").for_each(|it| self.result(it));
        if !matches!(self.events.last(), Some(Body::Result(_))) {
            self.is_speaking = false;
            self.events.push(Body::User);
        }
    }

    /// A call of the Responses API. One that the provider ran has no `call_id`, and holds its result.
    fn item(&mut self, tool: &str, item: &Value) -> Result<(), String> {
        self.speak(&Value::Null, false);
        self.call(item, item, tool)?;
        if item.get("call_id").is_none() {
            self.result(item);
            self.is_speaking = true;
        }
        Ok(())
    }

    fn call(&mut self, named: &Value, function: &Value, built_in: &str) -> Result<(), String> {
        let tool = unless_empty(text(function, &["name"])).or(unless_empty(built_in));
        let tool = tool.ok_or("A tool call has no name.")?;
        let mut args = match field(function, &ARGUMENTS) {
            Value::Object(args) => args.clone(),
            Value::Null => Object::new(),
            Value::String(json) if json.is_empty() => Object::new(),
            Value::String(json) if let Ok(Value::Object(args)) = serde_json::from_str(json) => args,
            other => Object::from_iter([("input".into(), other.clone())]),
        };
        // These are lines of a script. As a list they would be taken for one command's words.
        if built_in == "shell"
            && let Some(Value::Array(lines)) = args.remove("commands")
        {
            let lines: Vec<_> = lines.iter().filter_map(Value::as_str).collect();
            args.insert("command".into(), lines.join("\n").into());
        }
        let server = unless_empty(text(function, &["server_name", "server_label"]));
        self.events.push(Body::Call(Call { server, ..Call::new(id(named), tool, args) }));
        Ok(())
    }

    fn result(&mut self, result: &Value) {
        self.is_speaking = false;
        let output = field(result, &["content", "output", "error"]);
        let went_wrong = |part| match field(part, &["outcome"]) {
            Value::Null => false,
            outcome => *field(outcome, &["exit_code"]) != 0,
        };
        let failed = *field(result, &["is_error"]) == true
            || text(result, &["status"]) == "failed"
            || !field(result, &["error"]).is_null()
            || list(result, "output").iter().any(went_wrong);
        let digest = digest(output);
        self.events.push(Body::Result(CallResult { id: id(result), digest, failed, ..CallResult::default() }));
    }
}

/// The oldest form of call has only its name to go by.
fn id(value: &Value) -> String {
    let id = text(value, &["call_id", "tool_call_id", "tool_use_id", "id", "name"]);
    unless_empty(id).unwrap_or_else(|| "call".into())
}

fn has_words(message: &Value) -> bool {
    let says = |value, key| !text(value, &[key]).trim().is_empty();
    text(message, &["role"]) == "assistant"
        && (says(message, "content") || list(message, "content").iter().any(|it| says(it, "text")))
}

fn usage(usage: &Value) -> Option<FullUsage> {
    let count = |keys: &[&str]| field(usage, keys).as_u64();
    let details = field(usage, &["input_tokens_details", "prompt_tokens_details"]);
    // Anthropic counts what a cache held or took apart from the other input.
    let (read, written) = (count(&["cache_read_input_tokens"]), count(&["cache_creation_input_tokens"]));
    let parts = [count(&["input_tokens"]), read, written];
    let input = count(&["prompt_tokens"]).or(parts.into_iter().flatten().reduce(u64::saturating_add));
    let mut tokens = FullUsage::default();
    tokens.input_tokens = Some(input?);
    tokens.output_tokens = count(&["output_tokens", "completion_tokens"]);
    tokens.cached_tokens = read.or(field(details, &["cached_tokens"]).as_u64());
    tokens.cache_write_tokens = written.filter(|&written| written > 0);
    Some(tokens)
}
