//! `awk`, which only reads its operands unless its program redirects or runs something.

mod tokens;

use super::CommandAnalyser;
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg};
use crate::{AccessKind, Nature, syntax};
use tokens::{Token, tokens};

impl CommandAnalyser<'_, '_> {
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
                    self.raise_nature(Nature::Program);
                    self.mention(program);
                }
                None => self.raise_nature(Nature::Program),
            }
        }
        for file in operands {
            let is_assignment = file.text.split_once_byte(b'=').is_some_and(|(name, _)| syntax::is_name(name));
            // To gawk, these names are network connections.
            if file.text.starts_with("/inet") {
                self.raise_nature(Nature::Program);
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
                self.raise_nature(Nature::Program);
            }
            previous = token;
        }
    }

    fn awk_runs(&mut self, line: Option<&str>, program: &Arg) {
        match line {
            Some(line) => {
                self.run_helper(&program.with(&line.replace_text("\\\"", "\"").replace_text("\\", text::ANY)))
            }
            None => self.run_helper(&super::unknown(program)),
        }
    }
}

/// Whether the string before `index` is not the end of a longer one.
fn starts_expression(tokens: &[Token<'_>], index: usize) -> bool {
    matches!(tokens.get(index.wrapping_sub(2)), Some(Token::Symbol('(' | '{' | ';' | '\n')))
}
