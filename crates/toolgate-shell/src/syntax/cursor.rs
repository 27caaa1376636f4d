//! The parser's position, and the limits that bound it.

use super::heredoc::PendingHeredoc;
use super::{Parsed, Unreadable};
use crate::search::{ByteSet, Search};

/// How deeply syntax, wrappers and scripts may nest, all counted together.
pub(crate) const MAX_DEPTH: usize = 64;
/// Commands and pieces of words in one analysis, which bounds the size of the trees.
pub(crate) const MAX_NODES: usize = 100_000;
/// `((` may open arithmetic or two subshells. Only this may be read twice, and only so often.
const MAX_RETRIES: usize = 8;
/// Every reserved word is shorter.
const MAX_KEYWORD: usize = 10;

/// What ends a word, where it is not quoted.
pub(super) const WORD_ENDS: &[u8] = b" \t\n;&|()<>";

static ENDS_WORD: ByteSet = ByteSet::of(WORD_ENDS);

pub(crate) struct Parser<'a> {
    source: &'a str,
    pub(super) at: usize,
    depth: usize,
    retries: usize,
    pub(super) pending: Vec<PendingHeredoc<'a>>,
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

    #[inline(always)]
    pub(super) fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    #[inline(always)]
    pub(super) fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.source.as_bytes().get(self.at + ahead).copied()
    }

    /// The first byte nearly always settles it. Inlined, that is one comparison with a constant.
    #[inline(always)]
    pub(super) fn sees(&self, text: &str) -> bool {
        self.peek().as_ref() == text.as_bytes().first() && (text.len() == 1 || self.sees_all_of(text))
    }

    #[inline(never)]
    fn sees_all_of(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(ahead, byte)| self.peek_at(ahead) == Some(byte))
    }

    fn bytes_left(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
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
        self.at += self.bytes_left().iter().take_while(|&&byte| keep(byte)).count();
        self.since(start)
    }

    /// Moves to the next byte of `ends`, or to the end of the text. The set must hold every byte
    /// outside ASCII or none, so that characters stay whole.
    pub(super) fn skip_until(&mut self, ends: &ByteSet) {
        self.at += ends.count_before(self.bytes_left());
    }

    /// The text before the next `end`, or all that is left.
    pub(super) fn take_until(&mut self, end: u8) -> &'a str {
        let rest = self.rest();
        let taken = rest.find_byte(end).and_then(|length| rest.get(..length)).unwrap_or(rest);
        self.at += taken.len();
        taken
    }

    pub(super) fn take_char(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        self.since(start)
    }

    pub(super) fn skip_spaces(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.peek_at(1) == Some(b'\n') => self.at += 2,
                _ => return,
            }
        }
    }

    /// Skips spaces and a comment.
    pub(super) fn skip_blanks(&mut self) {
        self.skip_spaces();
        if self.peek() == Some(b'#') {
            self.take_until(b'\n');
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
        let bytes = self.bytes_left();
        let length = ENDS_WORD.count_before(bytes.get(..MAX_KEYWORD).unwrap_or(bytes));
        self.source.get(self.at..self.at + length).unwrap_or_default()
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.peek_at(keyword.len()).is_none_or(ends_word) && self.eat(keyword)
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

#[inline]
pub(super) fn ends_word(byte: u8) -> bool {
    ENDS_WORD.has(byte)
}

pub(super) fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `text` can name a variable.
pub(crate) fn is_name(text: &str) -> bool {
    text.bytes().all(in_name) && text.starts_with(|c: char| !c.is_ascii_digit())
}
