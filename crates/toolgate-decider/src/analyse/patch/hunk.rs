//! Where a diff's hunks begin and end. A line inside one is content, whatever it looks like.

use std::str::Lines;

/// Whether `patch` may take a line for the start of a hunk: unified, with context, plain, or for `ed`.
pub fn may_begin_at(line: &str) -> bool {
    let mut command = line.trim_end();
    if command.starts_with(|c: char| c.is_ascii_digit()) {
        command = command.trim_matches(|c: char| c.is_ascii_digit() || c == ',');
    }
    line.starts_with("@@ -") || line.starts_with("********") || matches!(command, "a" | "c" | "d" | "i" | "s/.//")
}

/// The lines after the unified hunk that `lines` begin with, if it holds just as many as it says.
///
/// A model often miscounts, and the tools that forgive it find a header by the `@@` that follows.
pub fn skip(mut lines: Lines<'_>) -> Option<Lines<'_>> {
    let (mut old, mut new) = counts(lines.next()?)?;
    let mut last = "";
    while old > 0 || new > 0 {
        last = lines.next()?;
        let (of_old, of_new) = match last.chars().next() {
            None | Some(' ') => (1, 1),
            Some('-') => (1, 0),
            Some('+') => (0, 1),
            Some('\\') => (0, 0),
            Some(_) => return None,
        };
        (old, new) = (old.checked_sub(of_old)?, new.checked_sub(of_new)?);
    }
    let may_end_in_header = last.starts_with("+++ ") && lines.clone().next().is_some_and(|it| it.starts_with("@@"));
    if may_end_in_header { None } else { Some(lines) }
}

/// The lines of the old and of the new text in `@@ -3,7 +3,8 @@`. A count that is left out is 1.
fn counts(line: &str) -> Option<(usize, usize)> {
    let (ranges, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = ranges.split_once(" +")?;
    let count = |range: &str| range.split_once(',').map_or(Some(1), |(_, count)| count.parse().ok());
    count(old).zip(count(new))
}
