//! The language of `sed`, as far as it reads, writes or runs things.

use crate::search::Search;
use crate::text::NUMBER;

pub(super) enum Effect<'a> {
    Read(&'a str),
    Write(&'a str),
    Run(&'a str),
}

/// What stands between two delimiters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Delimited {
    Regex,
    Text,
}

pub(super) struct ScriptReader<'a> {
    pub rest: &'a str,
}

impl<'a> ScriptReader<'a> {
    /// `None` if the script is not understood.
    pub(super) fn effects(mut self) -> Option<Vec<Effect<'a>>> {
        let mut effects = Vec::new();
        loop {
            self.take(|c| c.is_ascii_whitespace() || c == ';');
            if self.rest.is_empty() {
                return Some(effects);
            }
            self.address()?;
            match self.next()? {
                '{' | '}' | '=' | 'd' | 'D' | 'F' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' => {}
                'l' | 'L' | 'q' | 'Q' => {
                    self.take(|c| c == ' ' || c.is_ascii_digit());
                }
                '#' => {
                    self.line();
                }
                ':' | 'b' | 't' | 'T' | 'v' => {
                    self.take(|c| matches!(c, ' ' | '\t'));
                    self.take(|c| !c.is_ascii_whitespace() && !matches!(c, ';' | '}' | '#'));
                    // Versions disagree on whether this begins a comment.
                    if self.rest.starts_with('#') {
                        return None;
                    }
                }
                'a' | 'i' | 'c' => self.text(),
                'r' | 'R' => effects.push(Effect::Read(self.line())),
                'w' | 'W' => effects.push(Effect::Write(self.line())),
                'e' => effects.push(Effect::Run(self.line())),
                command @ ('s' | 'y') => {
                    let delimiter = self.next()?;
                    let first = if command == 's' { Delimited::Regex } else { Delimited::Text };
                    self.delimited(delimiter, first)?;
                    self.delimited(delimiter, Delimited::Text)?;
                    if self
                        .take(|c| matches!(c, 'g' | 'p' | 'i' | 'I' | 'm' | 'M' | 'e' | ' ' | '\t') || is_digit(c))
                        .has_byte(b'e')
                    {
                        effects.push(Effect::Run(""));
                    }
                }
                _ => return None,
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let c = chars.next()?;
        self.rest = chars.as_str();
        Some(c)
    }

    fn take(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn line(&mut self) -> &'a str {
        self.take(|c| c != '\n').trim_start()
    }

    /// The text of `a`, `i` and `c` runs to a newline that is not escaped.
    fn text(&mut self) {
        while let Some(c) = self.next().filter(|&c| c != '\n') {
            if c == '\\' {
                self.next();
            }
        }
    }

    fn address(&mut self) -> Option<()> {
        loop {
            self.take(|c| is_digit(c) || matches!(c, ' ' | '\t' | '$' | ',' | '~' | '+' | '!'));
            if !self.rest.starts_with(['/', '\\']) {
                return Some(());
            }
            let delimiter = if self.next()? == '/' { '/' } else { self.next()? };
            self.delimited(delimiter, Delimited::Regex)?;
            self.take(|c| matches!(c, 'I' | 'M'));
        }
    }

    fn delimited(&mut self, delimiter: char, content: Delimited) -> Option<()> {
        if !delimiter.is_ascii() || matches!(delimiter, '\\' | '\n' | '[' | ']') {
            return None;
        }
        loop {
            match self.next()? {
                c if c == delimiter => return Some(()),
                '\\' => {
                    self.next()?;
                }
                '[' if content == Delimited::Regex => self.bracket()?,
                _ => {}
            }
        }
    }

    /// A bracket expression hides the delimiter, and a backslash in it is an ordinary character.
    fn bracket(&mut self) -> Option<()> {
        for opening in ['^', ']'] {
            self.rest = self.rest.strip_prefix(opening).unwrap_or(self.rest);
        }
        loop {
            match self.next()? {
                ']' => return Some(()),
                '\n' => return None,
                '[' if self.rest.starts_with([':', '.', '=']) => {
                    let closer = match self.next()? {
                        ':' => ":]",
                        '.' => ".]",
                        _ => "=]",
                    };
                    self.rest = self.rest.split_once_text(closer)?.1;
                }
                _ => {}
            }
        }
    }
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || c == NUMBER
}
