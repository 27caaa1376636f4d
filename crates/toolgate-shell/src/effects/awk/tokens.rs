//! From the text of an `awk` program to its tokens.

use crate::text::NUMBER;

/// Words after which a `/` begins a regular expression.
const KEYWORDS: [&str; 9] = ["print", "printf", "return", "case", "in", "else", "do", "exit", "getline"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    Regex,
    /// `||`, which is no pipe.
    Or,
    Symbol(char),
}

/// `None` if versions of awk may disagree on where a string or a regular expression is.
pub(super) fn tokens(program: &str) -> Option<Vec<Token<'_>>> {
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
