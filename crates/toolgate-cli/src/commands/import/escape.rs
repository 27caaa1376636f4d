//! Text that has to stand for itself in a glob or a regular expression.

pub const ANY_TEXT: &str = r"[\s\S]*";

/// A glob in which each of `special` stands for itself.
pub fn literal(text: &str, special: &str) -> String {
    text.chars().map(|c| if special.contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

/// A regular expression for a text in which only `*` is special.
pub fn regex(text: &str) -> String {
    let piece = |c| match c {
        '*' => ANY_TEXT.into(),
        c if r"\.+?()|[]{}^$".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(piece).collect()
}
