//! Finds the calls in a script of Codex's `exec`, such as `await tools.exec_command({ cmd: "ls" })`.
//!
//! Nothing is run. An argument is read if it is made of literals, and of constants that are.

use hashbrown::HashMap;
use serde_json::Value;
use toolgate_protocol::json::Object;

/// Deeper than any tool's arguments go.
const MAX_DEPTH: usize = 16;
/// As far as the end of a list of parameters is looked for.
const MAX_PARAMETER_CHARS: usize = 100;
/// A constant can be doubled by each line, so what they all hold is bounded.
const MAX_COPIED_BYTES: usize = 4 << 20;

/// Each tool that is called, in the order of the text, with its argument if that can be read.
/// Where a script gets at the tools in another way, there is one with no name.
pub fn calls(source: &str) -> Vec<(&str, Option<Value>)> {
    let mut reader = Reader { rest: source, constants: HashMap::new(), copied_bytes: 0, calls: Vec::new() };
    let mut after_operator = true;
    while let Some(next) = reader.peek() {
        match reader.word() {
            Some("tools") => reader.call(),
            Some("const") => reader.constant(),
            Some("let" | "var") => reader.hide_declared(),
            Some(name) if reader.may_be_parameter() => _ = reader.constants.insert(name, None),
            Some(_) => {}
            None if matches!(next, '"' | '\'' | '`') => _ = reader.string(Escapes::Read),
            None if next == '/' && after_operator => reader.regular_expression(),
            None => _ = reader.next(),
        }
        after_operator = "(,=:[!&|?;".contains(next);
    }
    reader.calls
}

#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    Read,
    Kept,
}

struct Reader<'a> {
    rest: &'a str,
    /// A name that is declared again hides the earlier one, whether or not its value is known.
    constants: HashMap<&'a str, Option<Value>>,
    copied_bytes: usize,
    calls: Vec<(&'a str, Option<Value>)>,
}

impl<'a> Reader<'a> {
    fn call(&mut self) {
        let tool = if self.takes(".") { self.word().unwrap_or_default() } else { "" };
        let argument = match self.takes("(") {
            true if self.takes(")") => Some(Object::new().into()),
            true => self.value(0).filter(|_| matches!(self.peek(), Some(')' | ','))),
            false => None,
        };
        self.calls.push((tool, argument));
    }

    fn constant(&mut self) {
        let Some(name) = self.word() else { return self.hide_declared() };
        let is_assigned = self.takes("=");
        if is_assigned && self.peek() == Some('/') {
            self.regular_expression();
        }
        let value = if is_assigned { self.value(0) } else { None };
        let goes_on = self.peek().is_some_and(|next| ".[(?*-/%|&<>=".contains(next));
        self.constants.insert(name, value.filter(|_| !goes_on));
    }

    /// Forgets the name that comes next, or each of those in a pattern such as `[a, b]`.
    fn hide_declared(&mut self) {
        let is_pattern = matches!(self.peek(), Some('[' | '{'));
        let names = if is_pattern { self.take_while(|c| !"]}=".contains(c)) } else { self.word().unwrap_or_default() };
        self.constants.extend(names.split(|c| !is_in_word(c)).map(|name| (name, None)));
    }

    /// Passes over one, since it may hold a quote.
    fn regular_expression(&mut self) {
        self.next();
        while let Some(next) = self.next().filter(|next| !matches!(next, '/' | '\n')) {
            if next == '\\' {
                self.next();
            }
        }
    }

    /// Whether the word before this stands among the parameters of a function.
    fn may_be_parameter(&self) -> bool {
        let is_in_list = |c: &char| c.is_alphanumeric() || "_$,[]{} ".contains(*c);
        let length = self.rest.chars().take(MAX_PARAMETER_CHARS).take_while(is_in_list).map(char::len_utf8).sum();
        let after = self.rest.split_at(length).1;
        let after = after.strip_prefix(')').map_or(after, str::trim_start);
        after.starts_with("=>") || after.starts_with('{')
    }

    /// A term, or strings that are joined by `+`.
    fn value(&mut self, depth: usize) -> Option<Value> {
        let mut value = self.term(depth)?;
        while self.takes("+") {
            let (Value::String(text), Value::String(more)) = (&mut value, self.term(depth)?) else { return None };
            text.push_str(&more);
        }
        Some(value)
    }

    fn term(&mut self, depth: usize) -> Option<Value> {
        match self.peek()? {
            '{' | '[' if depth == MAX_DEPTH => None,
            '{' => self.object(depth + 1),
            '[' => self.array(depth + 1),
            '"' | '\'' | '`' => self.string(Escapes::Read).map(Value::from),
            _ if self.takes("String.raw") => self.string(Escapes::Kept).map(Value::from),
            '-' | '0'..='9' => {
                self.take_while(|c| c.is_ascii_digit() || "-._e".contains(c)).replace('_', "").parse().ok()
            }
            _ if self.rest.starts_with("tools") => None,
            _ => {
                let name = self.word()?;
                name.parse().ok().or_else(|| self.look_up(name))
            }
        }
    }

    fn object(&mut self, depth: usize) -> Option<Value> {
        let mut object = Object::new();
        self.next();
        while !self.takes("}") {
            let key = if let Some(name) = self.word() { name.into() } else { self.string(Escapes::Read)? };
            let value = if self.takes(":") { self.value(depth)? } else { self.look_up(&key)? };
            object.insert(key, value);
            self.end_item('}')?;
        }
        Some(object.into())
    }

    fn array(&mut self, depth: usize) -> Option<Value> {
        let mut items = Vec::new();
        self.next();
        while !self.takes("]") {
            items.push(self.value(depth)?);
            self.end_item(']')?;
        }
        Some(items.into())
    }

    fn end_item(&mut self, closer: char) -> Option<()> {
        (self.takes(",") || self.peek() == Some(closer)).then_some(())
    }

    /// Only text and numbers are copied, so no value grows deeper than it is written.
    fn look_up(&mut self, name: &str) -> Option<Value> {
        let value = self.constants.get(name)?.as_ref()?;
        self.copied_bytes += value.as_str().map_or(0, str::len);
        (self.copied_bytes <= MAX_COPIED_BYTES && !value.is_array() && !value.is_object()).then(|| value.clone())
    }

    /// Reads to the closing quote even if the text cannot be known, so that what follows is read as code.
    fn string(&mut self, escapes: Escapes) -> Option<String> {
        let quote = self.peek().filter(|next| matches!(next, '"' | '\'' | '`'))?;
        self.next();
        let (mut text, mut is_known, start) = (String::new(), true, self.rest);
        loop {
            match self.next()? {
                next if next == quote && is_known => return Some(text),
                next if next == quote => {
                    // A template may hold a call of its own.
                    if start.split_at(start.len() - self.rest.len()).0.contains("tools.") {
                        self.calls.push(("", None));
                    }
                    return None;
                }
                // This quote was no string's, but perhaps part of a regular expression.
                '\n' if quote != '`' => return None,
                '\\' if escapes == Escapes::Kept => text.extend(['\\', self.next()?]),
                '\\' => text.extend(self.escape()),
                '$' if quote == '`' && self.rest.starts_with('{') => match self.interpolation() {
                    Some(inserted) => text.push_str(&inserted),
                    None => is_known = false,
                },
                next => text.push(next),
            }
        }
    }

    fn interpolation(&mut self) -> Option<String> {
        self.next();
        let name = self.take_while(is_in_word);
        self.rest = self.rest.strip_prefix('}')?;
        Some(match self.look_up(name)? {
            Value::String(text) => text,
            other => other.to_string(),
        })
    }

    /// The character that follows a backslash stands for. A line break stands for none.
    fn escape(&mut self) -> Option<char> {
        let digits = match self.next()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            '\n' => return None,
            'x' => 2,
            'u' => 4,
            other => return Some(other),
        };
        let code = if let Some(braced) = self.rest.strip_prefix('{') {
            self.rest = braced;
            let code = self.take_while(|c| c.is_ascii_hexdigit());
            self.next();
            code
        } else {
            let (code, rest) = self.rest.split_at_checked(digits)?;
            self.rest = rest;
            code
        };
        Some(u32::from_str_radix(code, 16).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn word(&mut self) -> Option<&'a str> {
        self.peek()?;
        let word = self.take_while(is_in_word);
        (!word.is_empty()).then_some(word)
    }

    fn take_while(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn takes(&mut self, token: &str) -> bool {
        self.peek();
        let Some(rest) = self.rest.strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    /// The next character of code, after any space and comments.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return self.rest.chars().next(),
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
