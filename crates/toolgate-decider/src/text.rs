//! Other people's text, made safe to quote.

use std::borrow::Cow;

use toolgate_protocol::text::is_hidden;

/// Enough of a command or a path to know it by.
const QUOTE_CHARS: usize = 160;

/// Text as it is quoted in a reason or an error.
pub fn quote(text: &str) -> Cow<'_, str> {
    visible(text, QUOTE_CHARS)
}

/// Text with control, direction-changing and invisible characters spelled out, cut to a length.
pub fn visible(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.len() <= max_chars && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut shown = String::new();
    let mut chars = text.chars();
    for c in chars.by_ref().take(max_chars) {
        match c {
            '\n' => shown.push_str("\\n"),
            c if is_hidden(c) => shown.extend(c.escape_unicode()),
            c => shown.push(c),
        }
    }
    match chars.count() {
        0 => shown.into(),
        rest => format!("{shown}... ({rest} more characters)").into(),
    }
}

/// Joins pieces of text. The reasons of most decisions are made so, since `format!` is slow.
#[inline(never)]
pub fn join(pieces: &[&str]) -> String {
    pieces.concat()
}

/// Whether two names are the same on a volume that may ignore case.
pub fn same_name(a: &str, b: &str, ignore_case: bool) -> bool {
    a == b || (ignore_case && a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase)))
}
