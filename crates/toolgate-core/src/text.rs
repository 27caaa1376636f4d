//! Other people's text, made safe to quote.

use std::fmt::{self, Write};

use toolgate_protocol::text::is_hidden;

/// Enough of a command or a path to know it by.
const QUOTE_CHARS: usize = 160;

/// Text with control, direction-changing and invisible characters spelled out, cut to a length.
pub struct Visible<'a>(pub &'a str, pub usize);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(text, most) = *self;
        if text.len() <= most && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return f.write_str(text);
        }
        let mut chars = text.chars();
        for c in chars.by_ref().take(most) {
            match c {
                '\n' => f.write_str("\\n")?,
                c if is_hidden(c) => write!(f, "\\u{{{:x}}}", u32::from(c))?,
                c => f.write_char(c)?,
            }
        }
        match chars.count() {
            0 => Ok(()),
            rest => write!(f, "... ({rest} more characters)"),
        }
    }
}

/// Text as it is quoted in a reason or an error.
pub fn quote(text: &str) -> Visible<'_> {
    Visible(text, QUOTE_CHARS)
}

/// Whether two names are the same on a volume that may ignore case.
pub fn same_name(a: &str, b: &str, ignore_case: bool) -> bool {
    a == b || (ignore_case && a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase)))
}
