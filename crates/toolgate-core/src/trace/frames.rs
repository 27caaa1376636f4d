//! Cuts text that arrives in pieces into JSON records: lines, the elements of an array, or documents.

use serde::de::IgnoredAny;
use serde_json::Value;
use toolgate_protocol::Error;
use toolgate_protocol::text::without_lone_surrogates;

/// A record is held whole. This is room for a conversation with pictures in it.
const MAX_BYTES: usize = 64 << 20;

pub enum Frame<'a> {
    /// `is_cut` when the file ends inside it.
    Record {
        line: u64,
        text: &'a str,
        is_cut: bool,
    },
    ArrayEnd,
    Fault {
        line: u64,
        cause: &'static str,
    },
}

/// What a file held.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Records,
    Nothing,
}

type Sink<'a> = dyn FnMut(Frame<'_>) -> Result<(), Error> + 'a;

#[derive(Default)]
pub struct Frames {
    /// The line breaks so far.
    breaks: u64,
    /// The last character was a carriage return, which ends a line alone or with a line feed.
    after_return: bool,
    record: Option<Record>,
    /// What earlier pieces held of the record.
    held: String,
    in_array: bool,
    /// A record has fitted on one line, so the file is JSON Lines and a broken one cannot swallow the next.
    by_line: bool,
    has_records: bool,
}

#[derive(Default)]
struct Record {
    line: u64,
    /// It ends with its line, not with its closing bracket.
    is_line: bool,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// It has been reported, and the rest of it is passed over.
    is_too_large: bool,
}

impl Record {
    /// Where it ends in `text`, if it does.
    fn end(&mut self, text: &str) -> Option<usize> {
        if self.is_line {
            return text.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        }
        for (index, byte) in text.bytes().enumerate() {
            let was_escaped = std::mem::take(&mut self.escaped);
            match byte {
                b'\n' if self.in_string => return Some(index),
                _ if was_escaped => {}
                b'"' => self.in_string = !self.in_string,
                b'\\' => self.escaped = self.in_string,
                _ if self.in_string => {}
                // An element of an array need not have brackets.
                b',' | b']' | b'\n' | b'\r' if self.depth == 0 => return Some(index),
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth <= 1 => return Some(index + 1),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}

impl Frames {
    pub fn push(&mut self, mut text: &str, sink: &mut Sink<'_>) -> Result<(), Error> {
        while !text.is_empty() {
            let Some(record) = &mut self.record else {
                text = self.between(text, sink)?;
                continue;
            };
            let (line, end) = (record.line, record.end(text));
            let (part, rest) = text.split_at_checked(end.unwrap_or(text.len())).unwrap_or_default();
            if !record.is_line {
                self.breaks += part.bytes().filter(|&byte| byte == b'\n').count() as u64;
            }
            if self.held.len() + part.len() > MAX_BYTES && !record.is_too_large {
                record.is_too_large = true;
                self.held = String::new();
                sink(Frame::Fault { line, cause: "The record is larger than 64 MiB." })?;
            }
            let is_kept = !record.is_too_large;
            if is_kept {
                self.held.push_str(part);
            }
            text = rest;
            if end.is_some() {
                self.by_line |= !self.in_array && line == self.breaks + 1;
                self.record = None;
                if is_kept {
                    sink(Frame::Record { line, text: self.held.trim_end(), is_cut: false })?;
                }
                self.held.clear();
            }
        }
        Ok(())
    }

    /// Takes one character between records, or begins a record at it.
    fn between<'a>(&mut self, text: &'a str, sink: &mut Sink<'_>) -> Result<&'a str, Error> {
        let mut chars = text.chars();
        let after_return = std::mem::replace(&mut self.after_return, text.starts_with('\r'));
        match (chars.next(), self.in_array) {
            (Some('\n'), _) if after_return => {}
            (Some('\n' | '\r'), _) => self.breaks += 1,
            (Some(' ' | '\t' | '\u{feff}'), _) | (Some(','), true) => {}
            (Some('['), false) if !self.by_line => self.in_array = true,
            (Some(']'), true) => {
                self.in_array = false;
                sink(Frame::ArrayEnd)?;
            }
            (first, in_array) => {
                let is_line = !in_array && (self.by_line || !matches!(first, Some('{' | '[')));
                self.record = Some(Record { line: self.breaks + 1, is_line, ..Record::default() });
                self.has_records = true;
                return Ok(text);
            }
        }
        Ok(chars.as_str())
    }

    /// Ends the file.
    pub fn finish(self, sink: &mut Sink<'_>) -> Result<Contents, Error> {
        if let Some(Record { line, is_too_large: false, .. }) = self.record {
            sink(Frame::Record { line, text: self.held.trim_end(), is_cut: true })?;
        } else if self.in_array {
            sink(Frame::Record { line: self.breaks + 1, text: "[", is_cut: true })?;
        }
        Ok(if self.has_records { Contents::Records } else { Contents::Nothing })
    }
}

/// Why a record is not JSON.
pub struct Broken {
    pub cause: String,
    /// How far below the record's first line the fault is.
    pub lines_down: u64,
    /// It looks like one line whose writer was interrupted.
    pub is_torn: bool,
}

pub fn parse(text: &str, is_cut: bool) -> Result<Value, Broken> {
    let error = match serde_json::from_str(text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    if let Ok(value) = serde_json::from_str(&without_lone_surrogates(text)) {
        return Ok(value);
    }
    let first_line = text.split_once('\n').map(|(first, _)| first.trim_end());
    let is_document = first_line.is_some_and(|first| first.ends_with(['{', '[', ',']));
    Err(Broken {
        cause: format!("It is not JSON: {error} of this record."),
        lines_down: if is_document { (error.line() as u64).saturating_sub(1) } else { 0 },
        is_torn: first_line.is_none() && text.starts_with(['{', '[']) && (is_cut || error.is_eof()),
    })
}

/// The records of a line that two writers have shared, with whatever is left after the last whole one.
pub fn apart(line: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = line;
    while rest.starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let Some(Ok(_)) = values.next() else { break };
        let (part, after) = rest.split_at(values.byte_offset());
        parts.push(part);
        rest = after.trim_start();
    }
    parts.extend(Some(rest).filter(|rest| !rest.is_empty()));
    parts
}

/// Whether a broken record's second line is a record by itself, as no line inside a document is.
pub fn has_swallowed_lines(text: &str) -> bool {
    let second = text.lines().skip(1).find(|line| !line.trim().is_empty());
    second.is_some_and(|line| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok())
}
