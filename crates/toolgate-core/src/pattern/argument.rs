//! Dotted paths into a call's arguments, and into what the host knows.

use std::fmt;

use serde_json::Value;
use toolgate_protocol::json::Object;

use super::Wildcard;
use crate::policy::document::Text;
use crate::policy::files::Fault;
use crate::text::quote;

/// What conditions can read.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub args: &'a Object,
    pub facts: &'a Object,
    pub vars: &'a Object,
}

/// A dotted path into the arguments; or after `$facts.` into the facts, and after `$` into the variables.
///
/// A key with `*` or `{a,b}` stands for each key or item that it matches, and `**` for any depth.
#[derive(Clone, Debug)]
pub struct ArgumentPath {
    text: String,
    keys: Vec<Key>,
}

#[derive(Clone, Debug)]
enum Key {
    Name(String),
    Wild(Wildcard),
    Deep,
}

/// What lies at a path.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Value(&'a Value),
    Absent,
    /// A tool may find something all the same: in each item of a list, or in a string that it parses.
    Unknown,
}

impl ArgumentPath {
    pub fn parse(text: &Text) -> Result<Self, Fault> {
        let fault = |why: &str| Fault::new(text.span, format!("`{}` {why}", quote(&text.value)));
        if text.value.trim_start_matches('$').split('.').any(str::is_empty) {
            return Err(fault("is not a dotted path such as `order.id`"));
        }
        let path = Self::new(&text.value);
        if path.keys.iter().filter(|key| matches!(key, Key::Deep)).count() > 1 {
            return Err(fault("has more than one `**`"));
        }
        Ok(path)
    }

    /// `items[0]` and `items[]` are read as `items.0` and `items.*`.
    pub fn new(text: &str) -> Self {
        let dotted = without_source(text).replace("[]", "[*]").replace(']', "").replace('[', ".");
        let key = |key: &str| match key {
            "**" => Key::Deep,
            _ if key.contains('*') || (key.contains('{') && key.contains(',')) => {
                Wildcard::new(key).map_or_else(|_| Key::Name(key.into()), Key::Wild)
            }
            _ => Key::Name(key.into()),
        };
        Self { text: text.into(), keys: dotted.split('.').map(key).collect() }
    }

    /// The one value at a path that has no wildcard.
    pub fn get<'a>(&self, inputs: Inputs<'a>) -> Option<&'a Value> {
        match self.find(inputs).as_slice() {
            [Found::Value(value)] => Some(value),
            _ => None,
        }
    }

    /// All that lies at the path. Where nothing does, that is one `Absent`.
    pub fn find<'a>(&self, inputs: Inputs<'a>) -> Vec<Found<'a>> {
        let object = if self.is_fact() {
            inputs.facts
        } else if self.is_from_host() {
            inputs.vars
        } else {
            inputs.args
        };
        let whole = without_source(&self.text);
        let mut found = Vec::new();
        match object.get(whole) {
            // Some tools take one key `order.id` for the path.
            Some(_) if whole.contains('.') => found.push(Found::Unknown),
            Some(value) if !whole.contains('*') => return vec![Found::Value(value)],
            _ => {}
        }
        find_in_object(object, &self.keys, &mut found);
        if found.is_empty() {
            found.push(Found::Absent);
        }
        found
    }

    /// Whether it ends in a wildcard, and so finds values of every type.
    pub fn is_open_ended(&self) -> bool {
        !matches!(self.keys.last(), Some(Key::Name(_)))
    }

    pub fn is_fact(&self) -> bool {
        self.text.starts_with("$facts.")
    }

    /// An argument may simply be absent, but a missing variable or fact leaves a test open.
    pub fn is_from_host(&self) -> bool {
        self.text.starts_with('$')
    }
}

fn without_source(text: &str) -> &str {
    text.strip_prefix("$facts.").or(text.strip_prefix('$')).unwrap_or(text)
}

fn find_in_value<'a>(value: &'a Value, keys: &[Key], found: &mut Vec<Found<'a>>) {
    match (value, keys) {
        (_, []) => found.push(Found::Value(value)),
        (Value::Object(object), _) => find_in_object(object, keys, found),
        (Value::Array(items), [Key::Deep, ..]) => items.iter().for_each(|item| find_in_value(item, keys, found)),
        (Value::Array(items), [Key::Wild(glob), rest @ ..]) if glob.is_star() => {
            items.iter().for_each(|item| find_in_value(item, rest, found));
        }
        (Value::Array(items), [Key::Name(name), rest @ ..]) if name.parse::<usize>().is_ok() => {
            match name.parse().ok().and_then(|index: usize| items.get(index)) {
                Some(item) => find_in_value(item, rest, found),
                None => found.push(Found::Absent),
            }
        }
        (_, [Key::Deep]) => found.push(Found::Value(value)),
        (_, [Key::Deep, ..]) => {}
        (Value::Array(_) | Value::String(_), _) => found.push(Found::Unknown),
        _ => found.push(Found::Absent),
    }
}

fn find_in_object<'a>(object: &'a Object, keys: &[Key], found: &mut Vec<Found<'a>>) {
    match keys {
        [] => {}
        [Key::Name(name), rest @ ..] => match object.get(name) {
            Some(value) => find_in_value(value, rest, found),
            None => found.push(Found::Absent),
        },
        [Key::Wild(glob), rest @ ..] => {
            for (_, value) in object.iter().filter(|(name, _)| glob.matches(name)) {
                find_in_value(value, rest, found);
            }
        }
        [Key::Deep, rest @ ..] => {
            // Most depths lack the key, and that is no absence.
            let mut here = Vec::new();
            find_in_object(object, rest, &mut here);
            found.extend(here.into_iter().filter(|it| !matches!(it, Found::Absent)));
            object.values().for_each(|value| find_in_value(value, keys, found));
        }
    }
}

impl PartialEq for ArgumentPath {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for ArgumentPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
