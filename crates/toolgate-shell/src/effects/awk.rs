//! `awk`, which only reads its operands unless its program redirects or runs something.

use super::Job;
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg, NUMBER};
use crate::{AccessKind, Nature, syntax};

/// Words after which a `/` begins a regular expression.
const KEYWORDS: [&str; 9] = ["print", "printf", "return", "case", "in", "else", "do", "exit", "getline"];

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    Regex,
    /// `||`, which is no pipe.
    Or,
    Symbol(char),
}

impl Job<'_, '_> {
    #[inline(never)]
    pub(super) fn awk(&mut self) {
        let call = self.call;
        let mut operands = call.args();
        let program = if call.has_role(Role::First) { None } else { operands.next() };
        for program in program.into_iter().chain(call.values("-e")) {
            let tokens = if super::is_scannable(&program.text) { tokens(&program.text) } else { None };
            match tokens {
                Some(tokens) => self.awk_program(&tokens, program),
                None if text::is_many(&program.text) => {
                    self.raise(Nature::Program);
                    self.mention(program);
                }
                None => self.raise(Nature::Program),
            }
        }
        for file in operands {
            let is_assignment = file.text.split_once_byte(b'=').is_some_and(|(name, _)| syntax::is_name(name));
            // To gawk, these names are network connections.
            if file.text.starts_with("/inet") {
                self.raise(Nature::Program);
            }
            if !is_assignment || text::spills(&file.text) {
                self.read(file);
            }
            if !is_assignment && call.value("-i").is_some_and(|library| library.text.starts_with("inplace")) {
                self.touch(AccessKind::Write, file);
            }
        }
    }

    fn awk_program(&mut self, tokens: &[Token<'_>], program: &Arg) {
        use Token::{Symbol, Text, Word};
        // Within a `print` statement: how many parentheses are open.
        let mut printing: Option<usize> = None;
        let mut previous = Symbol(';');
        for (index, &token) in tokens.iter().enumerate() {
            let after = tokens.get(index + 1..).unwrap_or_default();
            let mut reaches_out = false;
            match (token, &mut printing) {
                (Word("print" | "printf"), _) => printing = Some(0),
                (Symbol('('), Some(open)) => *open += 1,
                (Symbol(')'), Some(open)) => *open = open.saturating_sub(1),
                (Symbol(';' | '}'), _) => printing = None,
                (Symbol('\n'), Some(0)) if !matches!(previous, Token::Or | Symbol(',' | '&' | '?' | ':' | '\n')) => {
                    printing = None
                }
                (Symbol('>'), Some(0)) => match after {
                    [Text(stream @ ("/dev/stderr" | "/dev/stdout")), Symbol(';' | '}' | '\n'), ..] => {
                        self.touch(AccessKind::Write, &program.with(stream))
                    }
                    [Symbol('>'), ..] => {}
                    [Text(file), Symbol(';' | '}' | '\n'), ..] if !file.has_byte(b'\\') => {
                        self.touch(AccessKind::Write, &program.with(file));
                        reaches_out = true;
                    }
                    _ => {
                        self.touch(AccessKind::Write, &super::unknown(program));
                        reaches_out = true;
                    }
                },
                (Word("system"), _) => match after {
                    [Symbol('('), Text(line), Symbol(')'), ..] => self.awk_runs(Some(line), program),
                    [Symbol('('), Text(line), ..] => self.awk_runs(Some(&format!("{line}{}", text::UNKNOWN)), program),
                    _ => self.awk_runs(None, program),
                },
                (Symbol('|'), _) => match (previous, after) {
                    (Text(line), [Word("getline"), ..]) if starts_expression(tokens, index) => {
                        self.awk_runs(Some(line), program)
                    }
                    (_, [Text(line), Symbol(';' | '}' | '\n'), ..]) => self.awk_runs(Some(line), program),
                    _ => self.awk_runs(None, program),
                },
                (Word("getline"), _) => {
                    if let [Symbol('<'), Text(file), ..] | [_, Symbol('<'), Text(file), ..] = after {
                        self.touch(AccessKind::Read, &program.with(file));
                    }
                    reaches_out = !matches!(
                        after,
                        [Symbol(';' | '}' | '\n' | ')'), ..] | [Word(_), Symbol(';' | '}' | '\n' | ')'), ..]
                    );
                }
                (Word("ARGV" | "ENVIRON" | "SYMTAB" | "extension") | Symbol('@'), _) => reaches_out = true,
                _ => {}
            }
            if reaches_out {
                self.raise(Nature::Program);
            }
            previous = token;
        }
    }

    fn awk_runs(&mut self, line: Option<&str>, program: &Arg) {
        match line {
            Some(line) => self.helper(&program.with(&line.replace_text("\\\"", "\"").replace_text("\\", text::ANY))),
            None => self.helper(&super::unknown(program)),
        }
    }
}

/// Whether the string before `index` is not the end of a longer one.
fn starts_expression(tokens: &[Token<'_>], index: usize) -> bool {
    matches!(tokens.get(index.wrapping_sub(2)), Some(Token::Symbol('(' | '{' | ';' | '\n')))
}

/// `None` if versions of awk may disagree on where a string or a regular expression is.
fn tokens(program: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = program;
    // For each open parenthesis, whether it holds the condition of a statement.
    let mut conditions = Vec::new();
    let mut closed_condition = false;
    while let Some(c) = rest.chars().next() {
        let after = rest.get(c.len_utf8()..)?;
        let in_word = |c: char| c.is_ascii_alphabetic() || c == '_';
        let (token, next) = match c {
            ' ' | '\t' | '\r' => (None, after),
            '\\' => (None, after.strip_prefix('\n')?),
            '#' => (None, after.trim_start_matches(|c| c != '\n')),
            '"' => {
                let (text, next) = quoted(after, '"')?;
                (Some(Token::Text(text)), next)
            }
            '|' if after.starts_with('|') => (Some(Token::Or), after.get(1..)?),
            '/' => match tokens.as_slice() {
                [.., Token::Symbol(')')] if closed_condition => return None,
                [.., Token::Symbol('+'), Token::Symbol('+')] | [.., Token::Symbol('-'), Token::Symbol('-')] => {
                    return None;
                }
                [.., Token::Word("length" | "getline") | Token::Regex | Token::Symbol('$')] => {
                    return None;
                }
                [.., Token::Word(word)] if !KEYWORDS.contains(word) => (Some(Token::Symbol('/')), after),
                [.., Token::Text(_) | Token::Symbol(')' | ']' | '0'..='9' | '.' | NUMBER)] => {
                    (Some(Token::Symbol('/')), after)
                }
                _ => (Some(Token::Regex), quoted(after, '/')?.1),
            },
            // Digits are symbols, since `1system()` is a number and then a call.
            c if in_word(c) => {
                let (word, next) =
                    rest.split_at(rest.find(|c: char| !in_word(c) && !c.is_ascii_digit()).unwrap_or(rest.len()));
                if matches!(tokens.last(), Some(Token::Symbol('0'..='9' | '.'))) && word.len() > 4 {
                    return None;
                }
                (Some(Token::Word(word)), next)
            }
            c => {
                if c == '(' {
                    conditions.push(matches!(tokens.last(), Some(Token::Word("if" | "while" | "for"))));
                }
                closed_condition = c == ')' && conditions.pop()?;
                (Some(Token::Symbol(c)), after)
            }
        };
        tokens.extend(token);
        rest = next;
    }
    Some(tokens)
}

/// The text up to `closer`, and what follows it.
fn quoted(text: &str, closer: char) -> Option<(&str, &str)> {
    let mut chars = text.char_indices();
    let mut open_brackets = 0_usize;
    loop {
        match chars.next()? {
            (_, '\\') => {
                chars.next()?;
            }
            (_, '\n') => return None,
            // Some versions end a regular expression at a `/` in brackets, and others do not.
            (_, c) if c == closer && open_brackets > 0 => return None,
            (at, c) if c == closer => return Some((text.get(..at)?, text.get(at + 1..)?)),
            (at, '[') if closer == '/' && (open_brackets == 0 || text.get(at..)?.starts_with("[:")) => {
                open_brackets += 1;
                let body = text.get(at + 1..)?;
                // A `]` that comes first is an ordinary character.
                if body.starts_with(']') {
                    chars.next();
                } else if body.starts_with("^]") {
                    chars.nth(1);
                }
            }
            (_, ']') => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
    }
}
