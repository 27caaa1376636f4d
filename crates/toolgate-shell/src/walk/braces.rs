//! Bash's brace expansion, over a word whose unquoted braces and commas are marked.

use crate::search::Search;
use crate::text::{self, CLOSE, COMMA, NUMBER, OPEN, QUOTES};

const MAX_WORDS: usize = 256;
/// A longer run of numbers is not spelled out.
const MAX_SEQUENCE: u64 = 64;
/// These two bound the work on one word.
const MAX_LENGTH: usize = 4096;
const MAX_STEPS: usize = 1024;

/// The words that `word` becomes, or `None` past a limit.
pub(crate) fn expand(word: &str) -> Option<Vec<String>> {
    if word.len() > MAX_LENGTH {
        let may_expand = text::has_mark(word, COMMA) || word.has_text("..");
        return if may_expand { None } else { Some(vec![word.to_owned()]) };
    }
    let mut done = Vec::new();
    let mut waiting = vec![word.to_owned()];
    for _ in 0..MAX_STEPS {
        let Some(word) = waiting.pop() else { return Some(done) };
        match first_group(&word) {
            Some(group) => {
                let before = word.get(..group.open)?;
                let after = word.get(group.close + CLOSE.len_utf8()..)?;
                for item in group.items?.iter().rev() {
                    waiting.push([before, item, after].concat());
                }
            }
            None => done.push(word),
        }
        if done.len() + waiting.len() > MAX_WORDS {
            return None;
        }
    }
    None
}

/// Turns the marks that expansion left back into text.
pub(crate) fn restore(mut word: &str) -> String {
    let mut restored = String::with_capacity(word.len());
    while let Some((before, mark, after)) = text::split_at_mark(word) {
        restored.push_str(before);
        match mark {
            OPEN => restored.push('{'),
            COMMA => restored.push(','),
            CLOSE => restored.push('}'),
            QUOTES => {}
            other => restored.push(other),
        }
        word = after;
    }
    restored + word
}

/// A pair of braces that expands.
struct Group {
    /// The places of the two braces.
    open: usize,
    close: usize,
    /// `None` if they are not known.
    items: Option<Vec<String>>,
}

/// The leftmost group.
fn first_group(word: &str) -> Option<Group> {
    // For each open brace, its place and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Group> = None;
    let width = OPEN.len_utf8();
    for (at, c) in word.char_indices() {
        match (c, open.last_mut()) {
            (OPEN, _) => open.push(vec![at]),
            (COMMA, Some(cuts)) => cuts.push(at),
            (CLOSE, Some(_)) => {
                let cuts = open.pop()?;
                let start = *cuts.first()?;
                if first.as_ref().is_some_and(|found| found.open < start) {
                    continue;
                }
                let ends = cuts.iter().skip(1).chain([&at]);
                let items: Vec<&str> =
                    cuts.iter().zip(ends).filter_map(|(from, to)| word.get(from + width..*to)).collect();
                let items = match items.as_slice() {
                    [only] if is_sequence(only) => sequence(only),
                    // Bash reads on past this brace if a comma follows: `{a},b}`.
                    [_] if open.is_empty() && closes_again(word.get(at + width..)?) => None,
                    [_] => continue,
                    _ => Some(items.into_iter().map(String::from).collect()),
                };
                first = Some(Group { open: start, close: at, items });
            }
            _ => {}
        }
    }
    first
}

fn closes_again(rest: &str) -> bool {
    text::has_mark(rest, COMMA) && rest.matches(CLOSE).count() > rest.matches(OPEN).count()
}

fn is_sequence(text: &str) -> bool {
    let is_end = |end: &&str| end.parse::<i64>().is_ok() || end.len() == 1;
    let ends = sequence_ends(text);
    (2..=3).contains(&ends.len()) && ends.iter().all(is_end)
}

fn sequence_ends(text: &str) -> Vec<&str> {
    let mut ends = Vec::new();
    let mut rest = text;
    while let Some((end, after)) = rest.split_once_text("..") {
        ends.push(end);
        rest = after;
    }
    ends.push(rest);
    ends
}

/// The items of `1..9`, `01..20..2` or `a..f`.
fn sequence(text: &str) -> Option<Vec<String>> {
    let (from, to, step) = match *sequence_ends(text) {
        [from, to] => (from, to, 1),
        [from, to, step] => (from, to, step.parse::<i64>().ok()?.unsigned_abs().max(1)),
        _ => return None,
    };
    let mut items = Vec::new();
    if let (Ok(first), Ok(last)) = (from.parse::<i64>(), to.parse::<i64>()) {
        if first.abs_diff(last) / step >= MAX_SEQUENCE {
            // Two of them, so that it still counts as several words.
            return Some(vec![NUMBER.into(), NUMBER.into()]);
        }
        let is_padded = |end: &str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
        let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()) } else { 0 };
        for number in count(first, last, step) {
            items.push(format!("{number:0width$}"));
        }
        return Some(items);
    }
    for code in count(from.bytes().next()?.into(), to.bytes().next()?.into(), step) {
        // Between `Z` and `a` lie a backslash and a backquote.
        let letter = u8::try_from(code).ok().filter(u8::is_ascii_alphabetic)?;
        items.push(char::from(letter).into());
    }
    Some(items)
}

/// Counts up or down from `first`, as far as `last`.
fn count(first: i64, last: i64, step: u64) -> impl Iterator<Item = i64> {
    (0..=first.abs_diff(last) / step).map(move |steps| {
        if first <= last {
            first.wrapping_add_unsigned(steps * step)
        } else {
            first.wrapping_sub_unsigned(steps * step)
        }
    })
}
