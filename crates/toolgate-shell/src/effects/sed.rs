//! `sed`, whose scripts can read, write and run things.

use std::borrow::Cow;

use super::{Job, is_scannable, unknown};
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg, NUMBER};
use crate::{AccessKind, Nature, path};

enum Effect<'a> {
    Read(&'a str),
    Write(&'a str),
    Run(&'a str),
}

impl Job<'_, '_> {
    #[inline(never)]
    pub(super) fn sed(&mut self) {
        let call = self.call;
        let mut operand_script = None;
        let mut operands = call.args();
        if !call.has_role(Role::First) {
            // BSD's `-i` takes its suffix as a separate word.
            let first = operands.next();
            let is_suffix = self.in_place && first.is_some_and(|first| first.is(""));
            operand_script = if is_suffix { operands.next() } else { first };
        }
        let mut scripts = call.values("-e").chain(operand_script);
        if let Some(first) = scripts.next() {
            let mut text = Cow::Borrowed(&*first.text);
            for script in scripts {
                text += "\n";
                text += &*script.text;
            }
            self.sed_script(&text, first);
        }
        self.bsd_script();
        let suffix = call.value("-i").map(|suffix| &*suffix.text);
        for file in operands {
            self.read(file);
            if self.in_place {
                self.touch(AccessKind::Write, file);
            }
            match suffix {
                Some(suffix) if suffix.contains(['*', '/', text::STAR]) => {
                    self.touch(AccessKind::Write, &unknown(file))
                }
                Some(suffix) if suffix.len() <= path::MAX_NAME => {
                    self.touch(AccessKind::Write, &file.with(&format!("{}{suffix}", file.text)))
                }
                _ => {}
            }
        }
    }

    /// `text` is all its scripts together, of which `first` is the first.
    fn sed_script(&mut self, text: &str, first: &Arg) {
        if is_scannable(text)
            && let Some(effects) = (Script { rest: text }).effects()
        {
            for effect in &effects {
                self.sed_effect(effect, first);
            }
            return;
        }
        self.raise(Nature::Program);
        if text::is_many(&first.text) {
            self.mention(first);
        }
    }

    /// To BSD's `sed`, the word after a bare `-i` is a suffix, and the next one the script.
    fn bsd_script(&mut self) {
        let call = self.call;
        let is_bare = call.flag("-i").is_some_and(|flag| flag.value.is_none()) && !call.has_role(Role::First);
        let mut args = call.args();
        let (Some(suffix), Some(script), Some(_)) = (args.next(), args.next(), args.next()) else { return };
        // The name `web/a.js` reads as a `w` command too.
        let is_meant = |file: &str| {
            !file.starts_with(char::is_alphanumeric) || file.has_text("..") || script.text.contains([' ', '\t'])
        };
        if is_bare && !suffix.is("") && is_scannable(&script.text) {
            for effect in (Script { rest: &script.text }).effects().iter().flatten() {
                if matches!(effect, Effect::Write(file) if is_meant(file)) {
                    self.sed_effect(effect, script);
                }
            }
        }
    }

    fn sed_effect(&mut self, effect: &Effect<'_>, script: &Arg) {
        match *effect {
            Effect::Read(file) => self.touch(AccessKind::Read, &script.with(file)),
            Effect::Write(file) => self.touch(AccessKind::Write, &script.with(file)),
            // With no command of its own, `e` runs the text being edited.
            Effect::Run("") => self.helper(&unknown(script)),
            Effect::Run(line) => self.helper(&script.with(line)),
        }
    }
}

/// What stands between two delimiters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Delimited {
    Regex,
    Text,
}

struct Script<'a> {
    rest: &'a str,
}

impl<'a> Script<'a> {
    /// `None` if the script is not understood.
    fn effects(mut self) -> Option<Vec<Effect<'a>>> {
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
