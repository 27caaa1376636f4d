//! Tells a misspelt tool's name from the name of another tool.

/// Shorter names than this are a letter apart by chance.
const MIN_LETTERS: usize = 4;

/// Whether `written` is `name` but for case, punctuation and a server in front, or is one typing slip away. Names
/// that are commonly meant to differ by one character are left alone: `get_user` and `set_user`, `search` and `search2`.
pub fn is_slip_for(written: &str, name: &str) -> bool {
    let (typed, meant) = (letters(written), letters(name));
    let bare = letters(written.rsplit(['/', '.']).next().unwrap_or_default());
    if !meant.is_empty() && (typed == meant || bare == meant) {
        return true;
    }
    if meant.len() < MIN_LETTERS {
        return false;
    }

    // What is left of each, without the start and the end that they share.
    let (mut wrong, mut right) = (typed.as_slice(), meant.as_slice());
    while let ([a, more_wrong @ ..], [b, more_right @ ..]) = (wrong, right)
        && a == b
    {
        (wrong, right) = (more_wrong, more_right);
    }
    let begin_alike = right.len() < meant.len();
    while let ([more_wrong @ .., a], [more_right @ .., b]) = (wrong, right)
        && a == b
    {
        (wrong, right) = (more_wrong, more_right);
    }

    if wrong.iter().chain(right).all(char::is_ascii_digit) {
        return false;
    }
    match (wrong, right) {
        ([_], []) | ([], [_]) => true,
        ([_], [_]) => begin_alike,
        ([a, b], [c, d]) => (a, b) == (d, c),
        _ => false,
    }
}

fn letters(name: &str) -> Vec<char> {
    name.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}
