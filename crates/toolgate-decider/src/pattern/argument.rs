//! Dotted paths into a call's arguments, and into what the host knows.

use std::fmt;

use serde_json::Value;
use toolgate_protocol::json::Object;

use super::tool::Wildcard;
use crate::effect::Inputs;
use crate::source::{Fault, Text};
use crate::text::quote;

/// A dotted path into the arguments; or after `$facts.` into the facts, and after `$` into the variables.
///
/// A key with `*` or `{a,b}` stands for each key or item that it matches, and `**` for any depth.
#[derive(Clone, Debug)]
pub struct ArgumentPath {
    text: String,
    source: Source,
    keys: Vec<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Arguments,
    Facts,
    Variables,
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
        let (source, rest) = Source::of(text);
        let dotted = rest.replace("[]", "[*]").replace(']', "").replace('[', ".");
        let key = |key: &str| match key {
            "**" => Key::Deep,
            _ if key.contains('*') || (key.contains('{') && key.contains(',')) => {
                Wildcard::new(key).map_or_else(|_| Key::Name(key.into()), Key::Wild)
            }
            _ => Key::Name(key.into()),
        };
        Self { text: text.into(), source, keys: dotted.split('.').map(key).collect() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The one value at a path that has no wildcard.
    pub fn get<'a>(&self, inputs: Inputs<'a>) -> Option<&'a Value> {
        match self.find(inputs).as_slice() {
            [Found::Value(value)] => Some(value),
            _ => None,
        }
    }

    /// The value of a path that [`is_one_variable`](Self::is_one_variable).
    pub fn get_variable<'a>(&self, vars: &'a Object) -> Option<&'a Value> {
        self.get(Inputs { args: vars, facts: vars, vars })
    }

    /// Changes all that lies at the path in an object, and all in which a tool might find something at it.
    pub fn change_each(&self, object: &mut Object, change: &mut dyn FnMut(&mut Value)) {
        if self.keys.len() > 1
            && let Some(value) = object.get_mut(&self.text)
        {
            change(value);
        }
        change_in_object(object, &self.keys, change);
    }

    /// All that lies at the path. Where nothing does, that is one `Absent`.
    pub fn find<'a>(&self, inputs: Inputs<'a>) -> Vec<Found<'a>> {
        let object = match self.source {
            Source::Arguments => inputs.args,
            Source::Facts => inputs.facts,
            Source::Variables => inputs.vars,
        };
        let (_, whole) = Source::of(&self.text);
        let mut found = Vec::new();
        match (object.get(whole), self.keys.as_slice()) {
            (Some(value), [Key::Name(_)]) => return vec![Found::Value(value)],
            // Some tools take one key `order.id` for the path.
            (Some(_), _) if whole.contains('.') => found.push(Found::Unknown),
            (Some(value), _) if !whole.contains('*') => return vec![Found::Value(value)],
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

    pub fn is_one_variable(&self) -> bool {
        let is_name = |key: &Key| matches!(key, Key::Name(name) if !name.is_empty());
        let begins_as_a_name = self.text.chars().nth(1).is_some_and(|c| c.is_alphabetic() || c == '_');
        self.source == Source::Variables && begins_as_a_name && self.keys.iter().all(is_name)
    }

    pub fn is_fact(&self) -> bool {
        self.source == Source::Facts
    }

    /// An argument may simply be absent, but a missing variable or fact leaves a test open.
    pub fn is_from_host(&self) -> bool {
        self.source != Source::Arguments
    }
}

impl Source {
    /// The source that a path begins with, and the rest of it.
    fn of(path: &str) -> (Self, &str) {
        let Some(variable) = path.strip_prefix('$') else { return (Self::Arguments, path) };
        match variable.strip_prefix("facts.") {
            Some(fact) => (Self::Facts, fact),
            None => (Self::Variables, variable),
        }
    }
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

fn change_in_value(value: &mut Value, keys: &[Key], change: &mut dyn FnMut(&mut Value)) {
    match (value, keys) {
        (value, [] | [Key::Deep]) => change(value),
        (Value::Object(object), _) => change_in_object(object, keys, change),
        (Value::Array(items), [key, rest @ ..]) => {
            for (index, item) in items.iter_mut().enumerate() {
                let is_named = key.matches(&index.to_string());
                change_in_value(item, if is_named { rest } else { keys }, change);
            }
        }
        // A tool may parse JSON out of a text.
        (value, _) if value.as_str().is_some_and(|text| text.trim_start().starts_with(['{', '['])) => change(value),
        _ => {}
    }
}

fn change_in_object(object: &mut Object, keys: &[Key], change: &mut dyn FnMut(&mut Value)) {
    let [key, rest @ ..] = keys else { return };
    let is_deep = matches!(key, Key::Deep);
    if is_deep {
        change_in_object(object, rest, change);
    }
    for (name, value) in object {
        if is_deep {
            change_in_value(value, keys, change);
        } else if key.matches(name) {
            change_in_value(value, rest, change);
        }
    }
}

impl Key {
    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Name(own) => own == name,
            Self::Wild(glob) => glob.matches(name),
            Self::Deep => false,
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
