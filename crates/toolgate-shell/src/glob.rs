//! Wildcards over one path segment or one word.

mod braces;

use std::borrow::Cow;

pub use braces::expand_braces;

/// A pattern for one path segment or word: `*`, `?`, `[a-z]` and `[!x]`.
///
/// A backslash is an ordinary character, as Windows paths need; a literal star is `[*]`.
#[derive(Clone, Debug)]
pub struct Glob(GlobKind);

#[derive(Clone, Debug)]
enum GlobKind {
    /// Nearly every word of a policy is one, and needs no tokens.
    Literal(Box<str>),
    Wild(Box<[Token]>),
}

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Char(char),
    Any,
    Star,
    Class { negated: bool, ranges: Vec<(char, char)> },
}

/// Whether `a` and `A` are different characters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Sensitive,
    Insensitive,
}

/// How a glob from a command line is compared with another.
#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    /// Whether its wildcards match a leading dot.
    pub dots: bool,
    pub case: Case,
}

impl Case {
    fn from_flag(ignore_case: bool) -> Self {
        if ignore_case { Self::Insensitive } else { Self::Sensitive }
    }
}

impl Glob {
    /// Stands for a number that is known only when the line runs. To any matcher it is a name that
    /// ends in a digit, which is true. [`Self::overlaps`] knows it by its doubled range, and lets
    /// its star take only what a number is made of, so that it is never `a.p12`.
    pub(crate) const NUMBER: &str = "*[0-90-9]";

    /// Reads a pattern.
    ///
    /// # Errors
    /// A `[` that is never closed, a range that runs backwards, or a named class.
    pub fn parse(text: &str) -> Result<Self, String> {
        if !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[')) {
            return Ok(Self(GlobKind::Literal(text.into())));
        }
        let mut tokens = Vec::with_capacity(text.len());
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match c {
                '*' if tokens.last() == Some(&Token::Star) => {}
                '*' => tokens.push(Token::Star),
                '?' => tokens.push(Token::Any),
                '[' => tokens.push(class(&mut chars).map_err(|why| format!("in `{text}`, {why}"))?),
                c => tokens.push(Token::Char(c)),
            }
        }
        let literal: Option<String> = tokens.iter().map(Token::as_char).collect();
        match literal {
            Some(text) => Ok(Self(GlobKind::Literal(text.into()))),
            None => Ok(Self(GlobKind::Wild(tokens.into()))),
        }
    }

    /// The pattern that matches only `literal`, even after [`expand_braces`].
    pub fn escape(literal: &str) -> String {
        let mut pattern = String::with_capacity(literal.len());
        for c in literal.chars() {
            match c {
                '*' | '?' | '[' | '{' | '}' => pattern.extend(['[', c, ']']),
                c => pattern.push(c),
            }
        }
        pattern
    }

    /// The one text that this matches, if it has no wildcard.
    #[inline]
    pub fn as_literal(&self) -> Option<&str> {
        if let GlobKind::Literal(text) = &self.0 { Some(text) } else { None }
    }

    /// Whether this matches every name.
    pub fn is_star(&self) -> bool {
        matches!(&self.0, GlobKind::Wild(tokens) if **tokens == [Token::Star])
    }

    /// Whether this matches all of `text`. Wildcards match a leading dot.
    pub fn matches(&self, text: &str, ignore_case: bool) -> bool {
        match &self.0 {
            GlobKind::Wild(tokens) => tokens_match(tokens, text, Case::from_flag(ignore_case)),
            GlobKind::Literal(own) if ignore_case => is_same_in_any_case(own, text),
            GlobKind::Literal(own) => **own == *text,
        }
    }

    /// As [`Self::matches`], where case counts.
    pub(crate) fn matches_same_case(&self, text: &str) -> bool {
        match &self.0 {
            GlobKind::Wild(tokens) => tokens_match(tokens, text, Case::Sensitive),
            GlobKind::Literal(own) => **own == *text,
        }
    }

    /// Whether one name might match both this and a glob from a command line.
    ///
    /// Without `dots`, the wildcards of `shell_glob` do not match a leading dot.
    pub fn overlaps(&self, shell_glob: &Glob, dots: bool, ignore_case: bool) -> bool {
        self.overlaps_under(shell_glob, Comparison { dots, case: Case::from_flag(ignore_case) })
    }

    pub(crate) fn overlaps_under(&self, shell_glob: &Glob, Comparison { dots, case }: Comparison) -> bool {
        let ours = self.tokens();
        let theirs = shell_glob.tokens();
        let hides_dot = !dots && theirs.first() != Some(&Token::Char('.'));
        if hides_dot && ours.first() == Some(&Token::Char('.')) {
            return false;
        }
        // reached[j]: some text takes us to the current token and them to their token j.
        let mut reached = vec![true];
        reached.resize(theirs.len() + 1, false);
        for a in ours.iter().map(Some).chain([None]) {
            let a_is_star = a == Some(&Token::Star);
            let mut from_left = false;
            let mut from_diagonal = false;
            for (j, cell) in reached.iter_mut().enumerate() {
                let b = theirs.get(j);
                let here = *cell || from_left;
                let any_star = a_is_star || b == Some(&Token::Star);
                if a.is_none() && b.is_none() {
                    return here;
                }
                let is_number = theirs.get(j + 1).is_some_and(Token::ends_number);
                let suits = !is_number || a.is_some_and(Token::may_be_in_number);
                *cell = from_diagonal || (here && any_star && suits);
                from_left = here && any_star;
                from_diagonal = here && suits && a.zip(b).is_some_and(|(a, b)| a.shares(b, case));
            }
        }
        false
    }

    /// Whether this, as the filter of a search, picks out the names that `rule` is about.
    ///
    /// A filter only narrows a search, so a chance overlap is not enough: `test_*` is not after
    /// `*.pem`. What one of the two spells out must fit the other, as `secrets.json` fits `*.json`.
    /// `*` and `*.*` have no aim.
    pub fn aims_at(&self, rule: &Glob, ignore_case: bool) -> bool {
        if matches!(&*self.tokens(), [Token::Star] | [Token::Star, Token::Char('.'), Token::Star]) {
            return false;
        }
        let comparison = Comparison { dots: true, case: Case::from_flag(ignore_case) };
        rule.overlaps_under(&self.without_stars(), comparison) || rule.without_stars().overlaps_under(self, comparison)
    }

    fn without_stars(&self) -> Self {
        Self(GlobKind::Wild(self.tokens().iter().filter(|token| **token != Token::Star).cloned().collect()))
    }

    fn tokens(&self) -> Cow<'_, [Token]> {
        match &self.0 {
            GlobKind::Literal(text) => text.chars().map(Token::Char).collect(),
            GlobKind::Wild(tokens) => Cow::Borrowed(tokens),
        }
    }
}

fn tokens_match(tokens: &[Token], text: &str, case: Case) -> bool {
    // Most names fail a pattern such as `*.pem` on their last character, which saves trying the star everywhere.
    if let (Some(last), Some(c)) = (tokens.last(), text.chars().next_back())
        && !last.takes(c, case)
    {
        return false;
    }
    let mut tokens = tokens.iter();
    let mut chars = text.chars();
    // Only the latest star ever needs to give way, so there is no exponential search.
    let mut retry = None;
    loop {
        match tokens.next() {
            Some(Token::Star) if tokens.len() == 0 => return true,
            Some(Token::Star) => retry = Some((tokens.clone(), chars.clone())),
            Some(token) if chars.next().is_some_and(|c| token.takes(c, case)) => {}
            None if chars.as_str().is_empty() => return true,
            _ => {
                let Some((after_star, rest)) = &mut retry else { return false };
                if rest.next().is_none() {
                    return false;
                }
                tokens = after_star.clone();
                chars = rest.clone();
            }
        }
    }
}

fn is_same_in_any_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    let mut theirs = b.chars();
    let begins_alike = a.chars().all(|own| theirs.next().is_some_and(|c| is_same_letter(own, c)));
    begins_alike && theirs.next().is_none()
}

fn is_same_letter(a: char, b: char) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(&b);
    }
    a.to_lowercase().eq(b.to_lowercase())
}

/// Whether `test` holds of `c` in lower or in upper case.
fn in_some_case(c: char, test: &dyn Fn(char) -> bool) -> bool {
    c.to_lowercase().chain(c.to_uppercase()).any(test)
}

impl Token {
    fn as_char(&self) -> Option<char> {
        if let Self::Char(c) = self { Some(*c) } else { None }
    }

    fn ends_number(&self) -> bool {
        matches!(self, Self::Class { negated: false, ranges } if *ranges == [('0', '9'); 2])
    }

    fn may_be_in_number(&self) -> bool {
        "0123456789-.".chars().any(|c| self.takes(c, Case::Sensitive))
    }

    fn takes(&self, c: char, case: Case) -> bool {
        match self {
            Self::Any | Self::Star => true,
            Self::Char(own) => *own == c || (case == Case::Insensitive && is_same_letter(*own, c)),
            Self::Class { negated, ranges } => {
                let holds = |c: char| ranges.iter().any(|&(low, high)| (low..=high).contains(&c));
                let folded = case == Case::Insensitive && in_some_case(c, &holds);
                (holds(c) || folded) != *negated
            }
        }
    }

    /// Whether some character suits both. It errs towards yes.
    fn shares(&self, other: &Self, case: Case) -> bool {
        match (self, other) {
            (Self::Char(c), token) | (token, Self::Char(c)) => {
                let suits = |c: char| token.takes(c, Case::Sensitive);
                suits(*c) || (case == Case::Insensitive && in_some_case(*c, &suits))
            }
            (Self::Class { negated: false, ranges: a }, Self::Class { negated: false, ranges: b }) => {
                case == Case::Insensitive || a.iter().any(|a| b.iter().any(|b| a.0 <= b.1 && b.0 <= a.1))
            }
            _ => true,
        }
    }
}

/// Reads what follows a `[`.
fn class(chars: &mut std::str::Chars<'_>) -> Result<Token, &'static str> {
    const UNCLOSED: &str = "a `[` is never closed; write `[[]` for the character itself";
    let negated = chars.as_str().starts_with(['!', '^']);
    if negated {
        chars.next();
    }
    let mut ranges = Vec::new();
    loop {
        let low = chars.next().ok_or(UNCLOSED)?;
        if low == ']' && !ranges.is_empty() {
            break;
        }
        if low == '[' && chars.as_str().starts_with(':') {
            return Err("named classes are not supported; write a range such as `[a-z]`");
        }
        let is_range = chars.as_str().starts_with('-') && !chars.as_str().starts_with("-]");
        let high = if is_range { chars.nth(1).ok_or(UNCLOSED)? } else { low };
        if high < low {
            return Err("a range runs backwards");
        }
        ranges.push((low, high));
    }
    Ok(match ranges.as_slice() {
        [(low, high)] if low == high && !negated => Token::Char(*low),
        _ => Token::Class { negated, ranges },
    })
}
