//! Words: quotes, escapes and substitutions.

use super::cursor::{WORD_ENDS, ends_word, in_name, is_name};
use super::{List, Parsed, Parser, Part, Parts, Quoting, Unreadable, Word};
use crate::search::ByteSet;
use crate::text;

/// What begins a quote, an escape or an expansion.
pub(super) const SPECIAL: &[u8] = b"\\'\"$`";

static ENDS_PLAIN_TEXT: ByteSet = text::NOT_PLAIN.and(WORD_ENDS).and(SPECIAL);
static ENDS_BARE_TEXT: ByteSet = ByteSet::of(WORD_ENDS).and(SPECIAL);
static ENDS_QUOTED_TEXT: ByteSet = ByteSet::of(b"$`\\\"");
static ENDS_DOCUMENT_TEXT: ByteSet = ByteSet::of(b"$`\\");

/// `name=` or `name+=`, as in `declare name=(a b)`.
fn opens_value(text: &str) -> bool {
    text.strip_suffix('=').is_some_and(|name| is_name(name.trim_end_matches('+')))
}

impl<'a> Parser<'a> {
    /// Reads the whole text as words, with no operator between them.
    pub fn words(&mut self) -> Parsed<Vec<Word<'a>>> {
        let mut words = Vec::new();
        self.skip_spaces();
        while self.peek().is_some() {
            words.push(self.word()?);
            self.skip_spaces();
        }
        Ok(words)
    }

    /// Reads the whole text as the body of a here-document that expands.
    pub fn document(&mut self) -> Parsed<Vec<Part<'a>>> {
        self.quoted_parts(None)
    }

    pub(super) fn sees_word(&self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.sees_process()
    }

    #[inline]
    fn sees_process(&self) -> bool {
        matches!(self.peek(), Some(b'<' | b'>')) && self.peek_at(1) == Some(b'(')
    }

    pub(super) fn word(&mut self) -> Parsed<Word<'a>> {
        let start = self.at;
        // Most words are nothing but plain text.
        self.skip_until(&ENDS_PLAIN_TEXT);
        if self.at > start && matches!(self.peek(), None | Some(b' ' | b'\n' | b';')) {
            self.count_node()?;
            let parts = Parts::One([Part::Bare(self.since(start))]);
            return Ok(Word { parts, span: start..self.at, is_known_plain: true });
        }
        self.at = start;
        let parts = self.word_parts()?;
        if parts.is_empty() { Err(Unreadable) } else { Ok(Word::new(parts, start..self.at)) }
    }

    pub(super) fn word_parts(&mut self) -> Parsed<Parts<'a>> {
        let mut parts = Parts::new();
        loop {
            let before_group = match parts.last() {
                Some(Part::Bare(text)) if self.sees("(") => text.bytes().last(),
                _ => None,
            };
            let part = match before_group {
                Some(b'?' | b'*' | b'+' | b'@' | b'!') => self.extended_glob()?,
                Some(b'=') if matches!(&*parts, [Part::Bare(name)] if opens_value(name)) => self.array()?,
                _ if self.eat("\\\n") => continue,
                _ if self.sees_word() => self.unquoted_part(&ENDS_BARE_TEXT)?,
                _ => return Ok(parts),
            };
            parts = parts.with(part);
        }
    }

    /// Reads one part, of at least one byte. Bare text runs until one of `ends`.
    pub(super) fn unquoted_part(&mut self, ends: &ByteSet) -> Parsed<Part<'a>> {
        self.count_node()?;
        if self.sees_process() {
            let reads_pipe = self.take_char() == ">";
            return Ok(Part::Process { list: self.substitution()?, reads_pipe });
        }
        let start = self.at;
        match self.take_char() {
            "" => Err(Unreadable),
            "\\" if self.peek().is_none() => Ok(Part::Quoted("\\".into())),
            "\\" if self.eat("\n") => Ok(Part::Bare("")),
            "\\" => Ok(Part::Quoted(self.take_char().into())),
            "'" => {
                let text = self.take_until(b'\'');
                self.expect("'")?;
                Ok(Part::Quoted(text.into()))
            }
            "\"" => self.quoted_parts(Some(b'"')).map(Part::DoubleQuoted),
            "`" => self.backquoted(Quoting::Unquoted),
            "$" if self.eat("'") => self.ansi_quoted(),
            "$" if self.eat("\"") => self.quoted_parts(Some(b'"')).map(Part::DoubleQuoted),
            "$" => self.dollar(Quoting::Unquoted),
            _ => {
                self.skip_until(ends);
                Ok(Part::Bare(self.since(start)))
            }
        }
    }

    /// Reads up to and over `closer`, or to the end of the text.
    pub(super) fn quoted_parts(&mut self, closer: Option<u8>) -> Parsed<Vec<Part<'a>>> {
        let mut parts = Vec::with_capacity(1);
        while self.peek() != closer {
            self.count_node()?;
            let start = self.at;
            parts.push(match self.take_char() {
                "" => return Err(Unreadable),
                "$" => self.dollar(Quoting::Quoted)?,
                "`" if closer.is_some() => self.backquoted(Quoting::Quoted)?,
                "`" => self.backquoted(Quoting::Unquoted)?,
                "\\" if self.eat("\n") => continue,
                "\\" if matches!(self.peek(), Some(b'$' | b'`' | b'\\')) || self.peek() == closer => {
                    Part::Quoted(self.take_char().into())
                }
                _ => {
                    self.skip_until(if closer.is_some() { &ENDS_QUOTED_TEXT } else { &ENDS_DOCUMENT_TEXT });
                    Part::Quoted(self.since(start).into())
                }
            });
        }
        self.take_char();
        Ok(parts)
    }

    /// Reads what follows a `$`.
    pub(super) fn dollar(&mut self, quoting: Quoting) -> Parsed<Part<'a>> {
        if let Some(parts) = self.double_parentheses()? {
            return Ok(Part::Arithmetic(parts));
        }
        let part = match self.peek() {
            Some(b'(') => return self.substitution().map(Part::Substitution),
            Some(b'{') => return self.parameter(quoting),
            Some(b'[') => {
                self.at += 1;
                self.needs_bash = true;
                return self.subscript().map(Part::Arithmetic);
            }
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => {
                return Ok(Part::Variable(self.take_char()));
            }
            Some(byte) if in_name(byte) => Part::Variable(self.take_while(in_name)),
            _ if quoting == Quoting::Quoted => Part::Quoted("$".into()),
            _ => Part::Bare("$"),
        };
        // Bash joins continued lines first, so the expansion may go on after the break.
        let goes_on = |next| !matches!(part, Part::Variable(_)) || in_name(next) || next == b'\\';
        if self.sees("\\\n") && self.peek_at(2).is_some_and(goes_on) {
            return Err(Unreadable);
        }
        Ok(part)
    }

    fn substitution(&mut self) -> Parsed<List<'a>> {
        self.expect("(")?;
        let outer = std::mem::take(&mut self.pending);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let list = self.list()?;
        self.expect(")")?;
        self.in_substitution = was_inside;
        let unfinished = std::mem::replace(&mut self.pending, outer);
        if unfinished.is_empty() { Ok(list) } else { Err(Unreadable) }
    }

    pub(super) fn backquoted(&mut self, quoting: Quoting) -> Parsed<Part<'a>> {
        let mut script = String::new();
        loop {
            script.push_str(self.take_while(|byte| !matches!(byte, b'`' | b'\\')));
            if self.eat("`") {
                return Ok(Part::Backquoted(script));
            }
            self.expect("\\")?;
            match self.take_char() {
                "\n" => {}
                c @ ("$" | "`" | "\\") => script.push_str(c),
                "\"" if quoting == Quoting::Quoted => script.push('"'),
                c => script.extend(["\\", c]),
            }
        }
    }

    /// Reads what follows `$'`.
    fn ansi_quoted(&mut self) -> Parsed<Part<'a>> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|byte| !matches!(byte, b'\'' | b'\\')));
            if self.eat("'") {
                // A NUL ends the string.
                text.truncate(text.find('\0').unwrap_or(text.len()));
                return Ok(Part::Quoted(text.into()));
            }
            self.expect("\\")?;
            if self.peek().is_some_and(|byte| matches!(byte, b'0'..=b'7')) {
                text.push(self.character_code(8, 3));
                continue;
            }
            match self.take_char() {
                "a" => text.push('\x07'),
                "b" => text.push('\x08'),
                "e" | "E" => text.push('\x1b'),
                "f" => text.push('\x0c'),
                "n" => text.push('\n'),
                "r" => text.push('\r'),
                "t" => text.push('\t'),
                "v" => text.push('\x0b'),
                "x" => text.push(self.character_code(16, 2)),
                "u" => text.push(self.character_code(16, 4)),
                "U" => text.push(self.character_code(16, 8)),
                "c" => return Err(Unreadable),
                c @ ("\\" | "'" | "\"" | "?") => {
                    self.needs_bash |= c == "'";
                    text.push_str(c);
                }
                c => text.extend(["\\", c]),
            }
        }
    }

    /// Outside ASCII the meaning of a code depends on the locale.
    fn character_code(&mut self, radix: u32, max_digits: usize) -> char {
        let start = self.at;
        self.at += self.rest().chars().take(max_digits).take_while(|c| c.is_digit(radix)).count();
        let code = u8::from_str_radix(self.since(start), radix).ok();
        code.filter(u8::is_ascii).map_or(text::UNKNOWN, char::from)
    }

    pub(super) fn array(&mut self) -> Parsed<Part<'a>> {
        self.expect("(")?;
        self.descend()?;
        let mut words = Vec::new();
        self.skip_lines()?;
        while !self.eat(")") {
            words.push(self.word()?);
            self.skip_lines()?;
        }
        self.ascend();
        // With more text after it, it is a string and the word goes on.
        if self.sees_word() { Err(Unreadable) } else { Ok(Part::Array(words)) }
    }

    fn extended_glob(&mut self) -> Parsed<Part<'a>> {
        let mut parts = Vec::new();
        self.parenthesised(&mut parts)?;
        Ok(Part::ExtendedGlob(parts))
    }

    /// The right side of `=~`, in which `|` and whatever is in parentheses are ordinary text.
    pub(super) fn regex(&mut self) -> Parsed<Word<'a>> {
        let start = self.at;
        let mut parts = Vec::new();
        loop {
            if self.sees("(") {
                self.parenthesised(&mut parts)?;
            } else if self.sees_word() {
                parts.push(self.unquoted_part(&ENDS_BARE_TEXT)?);
            } else if !self.eat("|") {
                let word = Word::new(Parts::Many(parts), start..self.at);
                return if self.at == start { Err(Unreadable) } else { Ok(word) };
            }
        }
    }

    fn parenthesised(&mut self, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        self.expect("(")?;
        self.descend()?;
        while !self.eat(")") {
            if self.sees("(") {
                self.parenthesised(parts)?;
            } else {
                parts.push(self.unquoted_part(&ENDS_BARE_TEXT)?);
            }
        }
        self.ascend();
        Ok(())
    }
}
