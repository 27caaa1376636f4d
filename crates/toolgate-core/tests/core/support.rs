//! A session that speaks JSON, so that tests read like the protocol.

use std::rc::Rc;

use serde_json::{Value, json};
use toolgate_core::protocol::{Layer, PolicySource};
use toolgate_core::{Policy, Session};

/// The tools that [`Gate::new`] describes.
const TOOLS: &str = "
tools:
  bash: { runs: command }
  read: { reads: path }
  write: { writes: path }
  web: { fetches: url }
  lookup: { risk: low }
  search: { risk: low, cost: 0.1 }
  refund: { risk: high }
";

/// A source with these layers. One whose name begins with `?` is not trusted.
pub fn layered(layers: &[(&str, &str)]) -> PolicySource {
    PolicySource {
        layers: layers
            .iter()
            .map(|(name, _)| Layer { name: (*name).into(), untrusted: name.starts_with('?') })
            .collect(),
        files: layers.iter().map(|&(name, text)| (name.into(), text.into())).collect(),
    }
}

pub fn with_tools(policy: &str) -> String {
    format!("{policy}{TOOLS}")
}

pub struct Gate {
    pub policy: Rc<Policy>,
    pub session: Session,
    calls: u32,
}

impl Gate {
    /// A session in `/ws` under `policy` and the usual tools.
    #[track_caller]
    pub fn new(policy: &str) -> Self {
        Self::from(&PolicySource::from_text(with_tools(policy)))
    }

    #[track_caller]
    pub fn from(source: &PolicySource) -> Self {
        let policy = Rc::new(Policy::load(source).unwrap_or_else(|error| panic!("{error}")));
        Self { session: Session::new(policy.clone()), policy, calls: 0 }.context(json!({}))
    }

    /// Starts again with these fields of the context changed.
    pub fn context(mut self, fields: Value) -> Self {
        let start = merged(json!({ "event": "start", "workspace": "/ws", "home": "/home/dev" }), fields);
        assert_eq!(self.send(start)["ok"], true);
        self
    }

    /// Goes on from a snapshot, as a stored session does at each event.
    pub fn reopen(&mut self) {
        self.session = Session::restore(self.policy.clone(), &self.session.snapshot()).unwrap();
    }

    /// Goes on from a snapshot under another policy.
    pub fn deploy(&mut self, policy: &str) {
        self.policy = Self::new(policy).policy;
        self.reopen();
    }

    pub fn send(&mut self, event: Value) -> Value {
        match self.session.handle_json(&event.to_string()) {
            Ok(answer) => json!(answer),
            Err(error) => json!({ "error": error }),
        }
    }

    /// Sends an event, and gives the gist of its answer: `deny deny_rule`, `ok` or `error unknown_call`.
    pub fn gist(&mut self, event: Value) -> String {
        gist(&self.send(event))
    }

    /// Sends a call with a fresh id and these further fields.
    pub fn call(&mut self, tool: &str, args: Value, fields: Value) -> Value {
        self.calls += 1;
        self.send(merged(json!({ "event": "call", "id": self.last(), "tool": tool, "args": args }), fields))
    }

    pub fn tool(&mut self, tool: &str, args: Value) -> String {
        gist(&self.call(tool, args, json!({})))
    }

    pub fn bash(&mut self, command: &str) -> String {
        self.tool("bash", json!({ "command": command }))
    }

    /// The id of the latest call.
    pub fn last(&self) -> String {
        format!("c{}", self.calls)
    }

    /// Sends a `result` or a `resolve` for the latest call.
    pub fn follow(&mut self, event: &str, fields: Value) -> Value {
        self.send(merged(json!({ "event": event, "id": self.last() }), fields))
    }

    pub fn succeed(&mut self) {
        assert_eq!(self.follow("result", json!({}))["ok"], true);
    }

    pub fn approve(&mut self) -> String {
        gist(&self.follow("resolve", json!({ "approve": true })))
    }

    /// Checks the verdict on each value of a tool's one argument.
    #[track_caller]
    pub fn expect(&mut self, tool: &str, verdict: &str, values: &[&str]) {
        let argument = match tool {
            "bash" => "command",
            "web" => "url",
            _ => "path",
        };
        let answers = values.iter().map(|value| (value, self.call(tool, json!({ argument: value }), json!({}))));
        let wrong: Vec<_> = answers
            .filter(|(_, it)| it["decision"] != verdict)
            .map(|(value, it)| format!("{value}: {} {}", it["decision"], it["reason"]))
            .collect();
        assert!(wrong.is_empty(), "expected {verdict} for:\n{}", wrong.join("\n"));
    }
}

pub fn gist(answer: &Value) -> String {
    match (answer["decision"].as_str(), answer["error"]["code"].as_str()) {
        (Some(verdict), _) => format!("{verdict} {}", answer["code"].as_str().unwrap()),
        (_, Some(code)) => format!("error {code}"),
        _ => "ok".into(),
    }
}

pub fn merged(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}
