//! Bash's brace expansion, over a word whose unquoted braces and commas are marked.

use crate::text::{CLOSE, COMMA, NUMBER, OPEN, QUOTES};

const MAX_WORDS: usize = 256;
/// These two bound the work on one word.
const MAX_LENGTH: usize = 4096;
const MAX_STEPS: usize = 1024;

/// The words that `word` becomes, or `None` past a limit.
pub(crate) fn expand(word: &str) -> Option<Vec<String>> {
    if word.len() > MAX_LENGTH {
        let may_expand = word.contains(COMMA) || word.contains("..");
        return (!may_expand).then(|| vec![word.to_owned()]);
    }
    let (mut done, mut waiting) = (Vec::new(), vec![word.to_owned()]);
    for _ in 0..MAX_STEPS {
        let Some(word) = waiting.pop() else { return Some(done) };
        match first_group(&word) {
            Some((before, items, after)) => {
                waiting.extend(items?.iter().rev().map(|item| format!("{before}{item}{after}")));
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
pub(crate) fn restore(word: &str) -> String {
    let restored = word.chars().filter(|&c| c != QUOTES).map(|c| match c {
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        c => c,
    });
    restored.collect()
}

/// The text before the leftmost group that expands, its items, and the text after it.
fn first_group(word: &str) -> Option<(&str, Option<Vec<String>>, &str)> {
    // For each open brace, its place and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<(usize, Option<Vec<String>>, usize)> = None;
    let width = OPEN.len_utf8();
    for (at, c) in word.char_indices() {
        match (c, open.last_mut()) {
            (OPEN, _) => open.push(vec![at]),
            (COMMA, Some(cuts)) => cuts.push(at),
            (CLOSE, Some(_)) => {
                let cuts = open.pop()?;
                let start = *cuts.first()?;
                if first.as_ref().is_some_and(|found| found.0 < start) {
                    continue;
                }
                let ends = cuts.iter().skip(1).chain([&at]);
                let items: Vec<&str> =
                    cuts.iter().zip(ends).filter_map(|(from, to)| word.get(from + width..*to)).collect();
                match items.as_slice() {
                    [only] if is_sequence(only) => first = Some((start, sequence(only), at)),
                    // Bash reads on past this brace if a comma follows: `{a},b}`.
                    [_] if open.is_empty() && closes_again(word.get(at + width..)?) => {
                        first = Some((start, None, at));
                    }
                    [_] => {}
                    _ => first = Some((start, Some(items.into_iter().map(String::from).collect()), at)),
                }
            }
            _ => {}
        }
    }
    let (start, items, end) = first?;
    Some((word.get(..start)?, items, word.get(end + width..)?))
}

fn closes_again(rest: &str) -> bool {
    rest.contains(COMMA) && rest.matches(CLOSE).count() > rest.matches(OPEN).count()
}

fn is_sequence(text: &str) -> bool {
    let is_end = |end: &str| end.parse::<i64>().is_ok() || end.len() == 1;
    (2..=3).contains(&text.split("..").count()) && text.split("..").all(is_end)
}

fn sequence(text: &str) -> Option<Vec<String>> {
    let ends: Vec<&str> = text.split("..").collect();
    let (from, to) = (*ends.first()?, *ends.get(1)?);
    let step = ends.get(2).map_or(Ok(1), |step| step.parse::<i64>()).ok()?.unsigned_abs().max(1);
    let range = |from: i64, to: i64| {
        let all = (0..=from.abs_diff(to)).step_by(usize::try_from(step).unwrap_or(usize::MAX));
        all.map(move |n| if from <= to { from.wrapping_add_unsigned(n) } else { from.wrapping_sub_unsigned(n) })
    };
    if let (Ok(low), Ok(high)) = (from.parse::<i64>(), to.parse::<i64>()) {
        let is_padded = |end: &str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
        let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()) } else { 0 };
        let is_long = low.abs_diff(high) / step >= MAX_WORDS as u64 / 4;
        // Two of them, so that it still counts as several words.
        let any = || vec![NUMBER.to_string(); 2];
        return Some(if is_long { any() } else { range(low, high).map(|n| format!("{n:0width$}")).collect() });
    }
    // Between `Z` and `a` lie a backslash and a backquote.
    let (low, high) = (from.bytes().next()?, to.bytes().next()?);
    let letter = |code| u8::try_from(code).ok().filter(u8::is_ascii_alphabetic).map(char::from);
    range(low.into(), high.into()).map(|code| letter(code).map(String::from)).collect()
}
