//! A rule of the policy that is being drafted.

use std::fmt;

use serde_json::{Value, json};

use super::escape::literal;

#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Allow,
    Ask,
    Deny,
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

#[derive(Default)]
pub struct Rule {
    pub patterns: Vec<String>,
    pub unless: Vec<String>,
    pub when: Option<Value>,
    /// A regular expression for command lines that it also matches.
    pub line: Option<String>,
    /// It is about paths from the working directory, so that an exception can reach it.
    pub is_relative: bool,
}

pub enum Outcome {
    /// With how its meaning has changed, if it has.
    Carried(Rule, Option<String>),
    Exception(Rule),
    Dropped(String),
    Inert(String),
}

impl Rule {
    pub fn of(patterns: impl IntoIterator<Item = String>) -> Self {
        Self { patterns: patterns.into_iter().collect(), ..Self::default() }
    }

    pub fn tool(name: &str, when: Option<Value>) -> Self {
        Self { when, ..Self::of([format!("tool({name})")]) }
    }

    pub fn for_line(tool: &str, regex: &str) -> Self {
        Self::tool(&family(tool), Some(json!({ "command": { "matches": regex } })))
    }

    pub fn except(&mut self, exception: &Self) {
        let is_read = |rule: &Self| rule.patterns.iter().any(|pattern| pattern.starts_with("read("));
        if self.is_relative && is_read(self) == is_read(exception) {
            self.unless.extend(exception.patterns.iter().cloned());
        }
    }

    /// Its entries in a policy's list.
    pub fn entries(&self) -> Vec<Value> {
        let mut entries = match (&self.when, self.unless.as_slice()) {
            (Some(when), _) => vec![json!({ "match": self.patterns, "when": when })],
            (None, []) => self.patterns.iter().map(|pattern| json!(pattern)).collect(),
            (None, unless) => vec![json!({ "match": self.patterns, "unless": unless })],
        };
        if let Some(line) = &self.line {
            entries.extend(Self::for_line("Bash", line).entries());
        }
        entries
    }
}

pub fn same(rule: Rule) -> Outcome {
    Outcome::Carried(rule, None)
}

pub fn changed(rule: Rule, how: &str) -> Outcome {
    Outcome::Carried(rule, Some(how.into()))
}

/// The tools that a rule with this name governs.
pub fn family(tool: &str) -> String {
    match tool {
        "Bash" => "{Bash,Monitor}".into(),
        "Read" => "{Read,Grep,Glob,LSP}".into(),
        "Edit" => "{Edit,Write,MultiEdit,NotebookEdit}".into(),
        "Agent" | "Task" => "{Agent,Task}".into(),
        _ => literal(tool, "?[{}"),
    }
}
