//! Redirects.

use super::cursor::{in_name, is_name};
use super::{Operator, Parsed, Parser, Part, Redirect, Word};

impl<'a> Parser<'a> {
    /// Reads the descriptor and the symbol that begin a redirect, if one comes next.
    #[inline]
    pub(super) fn redirect_start(&mut self) -> Option<(&'a str, &'static str)> {
        if matches!(self.peek()?, b'<' | b'>' | b'&' | b'{' | b'0'..=b'9') {
            self.descriptor_and_symbol()
        } else {
            None
        }
    }

    #[inline(never)]
    fn descriptor_and_symbol(&mut self) -> Option<(&'a str, &'static str)> {
        let start = self.at;
        if !self.eat("{") {
            self.take_while(|byte| byte.is_ascii_digit());
        } else if !(is_name(self.take_while(in_name)) && self.eat("}")) {
            self.at = start;
        }
        let descriptor = self.since(start);
        // A symbol comes before those that it begins with.
        let symbols: &[&str] = match self.peek() {
            _ if self.sees_word() => &[],
            Some(b'<') => &["<<<", "<<-", "<<", "<>", "<&", "<"],
            Some(b'>') => &[">>", ">|", ">&", ">"],
            Some(b'&') if descriptor.is_empty() => &["&>>", "&>"],
            _ => &[],
        };
        for symbol in symbols {
            if self.eat(symbol) {
                return Some((descriptor, symbol));
            }
        }
        self.at = start;
        None
    }

    /// Reads the rest of a redirect.
    pub(super) fn redirect(&mut self, descriptor: &'a str, symbol: &str) -> Parsed<Redirect<'a>> {
        self.skip_blanks();
        // Bash ends the token at this dash, so what follows is the command's next word.
        let word = if symbol.ends_with('&') && self.eat("-") {
            self.count_node()?;
            Word::of(Part::Bare("-"), self.at - 1..self.at)
        } else {
            self.word()?
        };
        let operator = match symbol {
            "<<<" => Operator::HereString,
            "<<" | "<<-" => self.heredoc(&word, symbol)?,
            "<>" => Operator::ReadWrite,
            "<&" => Operator::CopyInput,
            "<" => Operator::Read,
            ">&" => Operator::CopyOutput,
            _ => Operator::Write,
        };
        Ok(Redirect { descriptor, operator, word })
    }
}
