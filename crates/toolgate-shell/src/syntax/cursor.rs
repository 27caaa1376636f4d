//! The parser's position, and the limits that bound it.

use super::heredoc::Pending;
use super::{Parsed, Unreadable};

/// How deeply syntax, wrappers and scripts may nest, all counted together.
pub(crate) const MAX_DEPTH: usize = 64;
/// Commands and pieces of words in one analysis, which bounds the size of the trees.
pub(crate) const MAX_NODES: usize = 100_000;
/// `((` may open arithmetic or two subshells. Only this may be read twice, and only so often.
const MAX_RETRIES: usize = 8;

pub(crate) struct Parser<'a> {
    source: &'a str,
    pub(super) at: usize,
    depth: usize,
    retries: usize,
    pub(super) pending: Vec<Pending<'a>>,
    pub(super) in_substitution: bool,
    pub nodes_left: usize,
    /// Whether it met syntax that a plain POSIX shell would read as other commands.
    pub needs_bash: bool,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, depth: usize, nodes_left: usize) -> Self {
        Self {
            source,
            at: 0,
            depth,
            retries: 0,
            pending: Vec::new(),
            in_substitution: false,
            nodes_left,
            needs_bash: false,
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.source.get(self.at..).unwrap_or_default()
    }

    pub(super) fn since(&self, start: usize) -> &'a str {
        self.source.get(start..self.at).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    pub(super) fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.source.as_bytes().get(self.at + ahead).copied()
    }

    pub(super) fn sees(&self, text: &str) -> bool {
        // The first byte nearly always settles it.
        self.peek() == text.bytes().next() && self.rest().starts_with(text)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.at += text.len();
        }
        seen
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(Unreadable) }
    }

    /// `keep` must treat all bytes outside ASCII alike, so that characters stay whole.
    pub(super) fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().bytes().take_while(|&byte| keep(byte)).count();
        self.since(start)
    }

    pub(super) fn take_char(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        self.since(start)
    }

    pub(super) fn skip_spaces(&mut self) {
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t'));
            if !self.eat("\\\n") {
                return;
            }
        }
    }

    /// Skips spaces and a comment.
    pub(super) fn skip_blanks(&mut self) {
        self.skip_spaces();
        if self.peek() == Some(b'#') {
            self.take_while(|byte| byte != b'\n');
        }
    }

    /// Skips blank lines, and the here-documents that begin after them.
    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// The next word, if it is short enough to be a reserved one.
    pub(super) fn keyword(&self) -> &'a str {
        let length = self.rest().bytes().take(10).take_while(|&byte| !ends_word(byte)).count();
        self.rest().get(..length).unwrap_or_default()
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    pub(super) fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(Unreadable) }
    }

    pub(super) fn count_node(&mut self) -> Parsed<()> {
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or(Unreadable)?;
        Ok(())
    }

    pub(super) fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Unreadable) } else { Ok(()) }
    }

    /// An error ends the parse, so only success needs to come back up.
    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub(super) fn retry_from(&mut self, start: usize) -> Parsed<()> {
        self.at = start;
        self.retries += 1;
        if self.retries > MAX_RETRIES { Err(Unreadable) } else { Ok(()) }
    }
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

pub(super) fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `text` can name a variable.
pub(crate) fn is_name(text: &str) -> bool {
    text.bytes().all(in_name) && text.starts_with(|c: char| !c.is_ascii_digit())
}
