//! Here-documents, whose bodies begin at the next line.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::{Operator, Parsed, Parser, Part, Unreadable, Word};
use crate::search::Search;

/// A here-document whose body is still to come.
pub(super) struct PendingHeredoc<'a> {
    delimiter: Cow<'a, str>,
    strips_tabs: bool,
    expands: bool,
    body: Rc<OnceCell<Cow<'a, str>>>,
}

impl<'a> Parser<'a> {
    pub(super) fn heredoc(&mut self, word: &Word<'a>, symbol: &str) -> Parsed<Operator<'a>> {
        let strips_tabs = symbol == "<<-";
        let mut delimiter = Cow::Borrowed("");
        unquote(&word.parts, &mut delimiter)?;
        let expands = word.parts.iter().all(|part| matches!(part, Part::Bare(_)));
        let body = Rc::new(OnceCell::new());
        self.pending.push(PendingHeredoc { delimiter, strips_tabs, expands, body: Rc::clone(&body) });
        Ok(Operator::Heredoc { expands, body })
    }

    #[inline(never)]
    pub(super) fn heredoc_bodies(&mut self) -> Parsed<()> {
        for pending in std::mem::take(&mut self.pending) {
            let body = self.heredoc_body(&pending)?;
            pending.body.get_or_init(|| body);
        }
        Ok(())
    }

    /// Like bash, this takes the end of the text for a missing delimiter.
    fn heredoc_body(&mut self, pending: &PendingHeredoc<'a>) -> Parsed<Cow<'a, str>> {
        let start = self.at;
        let mut end = start;
        while self.peek().is_some() {
            let line = if pending.expands { self.joined_line() } else { self.line().into() };
            let trimmed = if pending.strips_tabs { line.trim_start_matches('\t') } else { &line };
            if trimmed == pending.delimiter || line == pending.delimiter {
                break;
            }
            // Some versions of bash end the body at `EOF)`, and others do not.
            if self.in_substitution
                && trimmed.strip_prefix(&*pending.delimiter).is_some_and(|after| after.has_byte(b')'))
            {
                return Err(Unreadable);
            }
            end = self.at;
        }
        let body = self.since(start).get(..end - start).unwrap_or_default();
        if !pending.strips_tabs {
            return Ok(body.into());
        }
        Ok(body.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect())
    }

    fn line(&mut self) -> &'a str {
        let line = self.take_until(b'\n');
        self.eat("\n");
        line
    }

    /// A line, with those that a final backslash joins to it.
    fn joined_line(&mut self) -> Cow<'a, str> {
        let mut joined = Cow::Borrowed("");
        loop {
            let line = self.take_until(b'\n');
            let has_newline = self.eat("\n");
            let backslashes = line.bytes().rev().take_while(|&byte| byte == b'\\').count();
            if !has_newline || backslashes % 2 == 0 {
                return joined + line;
            }
            joined += line.strip_suffix('\\').unwrap_or(line);
        }
    }
}

fn unquote<'a>(parts: &[Part<'a>], text: &mut Cow<'a, str>) -> Parsed<()> {
    for part in parts {
        match part {
            Part::Bare(piece) => *text += *piece,
            Part::Quoted(piece) if !crate::text::has_marks(piece) => *text += piece.clone(),
            Part::DoubleQuoted(parts) => unquote(parts, text)?,
            _ => return Err(Unreadable),
        }
    }
    Ok(())
}
