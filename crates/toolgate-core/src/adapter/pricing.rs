//! Tells which model a reply is to be priced as.

/// A policy's prices go by the name that the host uses, unless a fallback or a router had another model answer.
pub fn model(asked: Option<String>, answered: Option<String>) -> Option<String> {
    let (Some(ours), Some(theirs)) = (&asked, &answered) else { return asked.or(answered) };
    let (ours, theirs) = (without_snapshot(ours), without_snapshot(theirs));
    // Either may begin with a provider or a region.
    if ours.ends_with(theirs) || theirs.ends_with(ours) { asked } else { answered }
}

/// Takes off what a provider adds to a name, or takes for its latest. In these shapes, `9` is any digit.
fn without_snapshot(name: &str) -> &str {
    const REVISIONS: [&str; 3] = ["-v9:9", "-v9:99", "-v99:9"];
    const DATES: [&str; 5] = ["9999-99-99", "99999999", "9999", "999", "latest"];
    let name = REVISIONS.iter().find_map(|shape| strip_shape(name, shape)).unwrap_or(name);
    DATES.iter().find_map(|shape| strip_shape(name, shape)?.strip_suffix(['-', '@'])).unwrap_or(name)
}

fn strip_shape<'a>(name: &'a str, shape: &str) -> Option<&'a str> {
    let (start, end) = name.split_at_checked(name.len().checked_sub(shape.len())?)?;
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
    end.bytes().zip(shape.bytes()).all(fits).then_some(start)
}
