//! A tool, as a call names it.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;
use toolgate_protocol::{ALIAS_FACT, Call};

use crate::text::quote;

#[derive(Clone, Copy, Debug)]
pub struct ToolName<'a> {
    pub server: Option<&'a str>,
    pub name: &'a str,
    /// Another `name` or `server/name` that the host knows it by. Only patterns that tighten heed it.
    alias: Option<&'a str>,
    /// Like nearly every name, it has one reading and no punctuation.
    pub is_plain: bool,
}

impl<'a> ToolName<'a> {
    pub fn new(server: Option<&'a str>, name: &'a str) -> Self {
        Self { server, name, alias: None, is_plain: is_plain(name) }
    }

    pub fn of(call: &'a Call) -> Self {
        let tool = Self::new(call.server.as_deref(), &call.tool);
        match call.facts.get(ALIAS_FACT) {
            Some(Value::String(alias)) => Self { alias: Some(alias), is_plain: false, ..tool },
            _ => tool,
        }
    }

    /// Reads `name` or `server/name`.
    pub fn split(text: &'a str) -> Self {
        match text.rsplit_once('/') {
            Some((server, name)) => Self::new(Some(server), name),
            None => Self::new(None, text),
        }
    }

    /// Reads `server__name` or `mcp__server__name`, as frameworks join the two.
    fn split_at_underscores(text: &'a str) -> Option<Self> {
        let (server, name) = text.rsplit_once("__")?;
        let server = server.strip_prefix("mcp__").or(server.strip_prefix("mcp_")).unwrap_or(server);
        if server.is_empty() || name.is_empty() {
            return None;
        }
        Some(Self::new(Some(server), name))
    }

    /// Whether `test` holds of any server and name that this may stand for, since a host may have joined the two.
    pub fn has_reading(self, mut test: impl FnMut(Self) -> bool) -> bool {
        if self.is_plain { test(self) } else { self.readings().into_iter().any(test) }
    }

    fn readings(self) -> Vec<Self> {
        let joined = Self::split(self.name);
        let mut readings = vec![Self::new(self.server, joined.name)];
        if joined.server.is_some() {
            readings.push(joined);
        }
        readings.extend(Self::split_at_underscores(joined.name));
        readings.extend(self.alias.map(Self::split));
        readings
    }

    /// Visits, once each, the keys under which the patterns that meet this tool are indexed.
    pub fn for_each_index_key(self, visit: &mut dyn FnMut(&str)) {
        if self.is_plain {
            return visit(self.name);
        }
        let mut visited = Vec::new();
        for reading in self.readings() {
            let key = without_punctuation(reading.name);
            if !visited.contains(&key) {
                visit(&key);
                visited.push(key);
            }
        }
    }
}

fn is_plain(name: &str) -> bool {
    let mut previous = 0;
    for &byte in name.as_bytes() {
        let is_single_underscore = byte == b'_' && previous != b'_';
        if !byte.is_ascii_alphanumeric() && !is_single_underscore {
            return false;
        }
        previous = byte;
    }
    true
}

/// Models take few characters in a tool's name, so hosts write `_` for the rest.
pub fn without_punctuation(name: &str) -> Cow<'_, str> {
    let is_rewritten = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    if name.contains(is_rewritten) { name.replace(is_rewritten, "_").into() } else { name.into() }
}

impl fmt::Display for ToolName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(server) = self.server {
            write!(f, "{}/", quote(server))?;
        }
        quote(self.name).fmt(f)
    }
}
